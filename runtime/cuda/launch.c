/* Runs a kernel on the GPU. The usual path makes one driver call that costs anything. */
#include "cuda/gpu.h"
#include "cuda/programs.h"
#include "cuda/reports.h"
#include "life.h"
#include "memory/frame.h"
#include "memory/lock.h"
#include "memory/transfer.h"
#include "refusal.h"
#include "support/bytes.h"
#include "support/spin.h"
#include "tools/launch_tuning.h"

#include <kpar.h>
#include <stdlib.h>

enum {
  DEFAULT_SHARED_BYTES = 48 << 10, /* a kernel must ask for more */
  STACK_BYTES = 16 << 10,          /* of each thread, once a kernel recurses */
  HEAP_BYTES = 512 << 20,
  RESULT_BYTES = 64 << 10, /* twice what CUDA allows a kernel's parameters */
  RESULT_ALIGNMENT = 64
};

struct entry {
  cu_function function;
  struct kpar_limits limits;
  size_t shared_allowed; /* dynamic */
};

/* kpar_kernel_state.device */
struct loaded {
  unsigned long epoch;
  struct kpar_program *program;
  struct entry general, distinct;
  struct kpar_variable *reporter;
  struct kpar_variable *globals[]; /* in the order of the frame's roots */
};

/* In pinned memory. A launch that uses it waits, so one serves all. */
struct results {
  unsigned long done;
  _Alignas(RESULT_ALIGNMENT) char values[RESULT_BYTES];
};

/* The two pointers of a target's parameters. */
struct target {
  void *in, *out;
};

static struct results *results;
static unsigned *ticket;

static KPAR_LIST(void *) parameters;
static KPAR_LIST(struct target) targets; /* by root */

static bool raise_limit(int limit, size_t bytes, const char *purpose) {
  size_t current;
  kpar_gpu_check(kpar_cu.limit_get(&current, limit), "reading a limit");
  if (current >= bytes) return true;
  kpar_gpu_wait();
  kpar_gpu_trim();
  char cause[256];
  cu_result result = kpar_cu.limit_set(limit, bytes);
  return !result || kpar_decline(KPAR_GPU_UNFIT, "the GPU cannot reserve %s: %s", purpose,
                                 kpar_driver_explain(result, cause, sizeof cause));
}

/* If it fails, the kernels that need the heap find out. */
void kpar_gpu_reserve_heap_early(void) {
  size_t current;
  if (kpar_module_flags() & KPAR_USES_HEAP && !kpar_cu.limit_get(&current, CU_HEAP_LIMIT) &&
      current < HEAP_BYTES)
    kpar_cu.limit_set(CU_HEAP_LIMIT, HEAP_BYTES);
}

static bool reserve_for(unsigned flags) {
  static unsigned resets;
  if (resets != kpar_gpu.resets) results = NULL, ticket = NULL;
  resets = kpar_gpu.resets;
  if (!results) kpar_gpu_reserve_heap_early();
  if (!results) results = kpar_gpu_pinned(sizeof *results);
  if (!ticket && (ticket = kpar_device_allocate(sizeof *ticket, "kpar's own use")))
    kpar_backend->fill(ticket, 0, sizeof *ticket);
  if (!ticket) return false;
  if (flags & KPAR_RECURSES && !raise_limit(CU_STACK_LIMIT, STACK_BYTES, "stack for its recursion"))
    return false;
  return !(flags & KPAR_USES_HEAP) ||
         raise_limit(CU_HEAP_LIMIT, HEAP_BYTES, "a heap for its variable-size arrays");
}

static struct loaded *load(struct kpar_kernel_state *state) {
  struct loaded *loaded = state->device;
  if (loaded && loaded->epoch == kpar_program_epoch) return loaded;
  struct kpar_program *program = reserve_for(state->flags) ? kpar_program_for(state) : NULL;
  if (!program) return NULL;
  size_t count = 0;
  KPAR_EACH (reach, state->reaches) count += (*reach)->global_count;
  free(loaded);
  loaded = state->device = kpar_zeroed(sizeof *loaded + count * sizeof *loaded->globals);
  loaded->program = program;
  loaded->reporter = kpar_program_variable(loaded->program, "kpar_reporter");
  count = 0;
  KPAR_EACH (reach, state->reaches)
    for (unsigned i = 0; i < (*reach)->global_count; i++, count++) {
      const struct kpar_global *global = &(*reach)->globals[i];
      if (global->argument.passed)
        loaded->globals[count] = kpar_program_variable(loaded->program, global->symbol);
    }
  loaded->epoch = kpar_program_epoch;
  return loaded;
}

static unsigned attribute_of(cu_function function, int attribute) {
  int value;
  kpar_gpu_check(kpar_cu.function_attribute(&value, attribute, function), "inspecting its code");
  return (unsigned)value;
}

static struct entry *choose_entry(struct loaded *loaded, const struct kpar_kernel *kernel) {
  struct entry *entry = kpar_frame.distinct ? &loaded->distinct : &loaded->general;
  if (entry->function) return entry;
  const char *symbol = kpar_frame.distinct ? kernel->distinct_symbol : kernel->symbol;
  kpar_gpu_check(kpar_cu.module_function(&entry->function, loaded->program->code, symbol),
                 "finding its code");
  struct kpar_limits *limits = &entry->limits;
  *limits = kpar_gpu.limits;
  limits->static_shared = attribute_of(entry->function, CU_KERNEL_SHARED);
  limits->threads_per_block = attribute_of(entry->function, CU_KERNEL_THREADS);
  limits->registers = attribute_of(entry->function, CU_KERNEL_REGISTERS);
  limits->shared_per_block -= limits->static_shared;
  entry->shared_allowed = DEFAULT_SHARED_BYTES - limits->static_shared;
  return entry;
}

static void set_variables(const struct loaded *loaded, const struct kpar_kernel_state *state) {
  size_t first = state->kernel->argument_count;
  for (size_t i = first; i < kpar_frame.roots.count; i++) {
    const struct kpar_root *root = &kpar_frame.roots.items[i];
    if (root->argument->passed)
      kpar_variable_set(loaded->globals[i - first], kpar_root_value(root), root->bytes);
  }
  if (!loaded->reporter->device) return;
  /* A kernel that may fail unwatched signs its report. */
  bool signs = state->flags & KPAR_MAY_FAIL;
  struct kpar_report_route route = {kpar_reports_channel(state->flags & KPAR_PRINTS),
                                    signs ? state->kernel : NULL};
  if (signs || !loaded->reporter->set) kpar_variable_set(loaded->reporter, &route, sizeof route);
}

static bool is_host_target(const struct kpar_root *root) {
  return root->argument->kind == KPAR_ARGUMENT_TARGET && root->argument->passed &&
         root->touch == KPAR_NO_TOUCH;
}

static struct target place_target(const struct kpar_root *root, size_t *result_bytes) {
  if (!is_host_target(root)) {
    const struct kpar_touch *touch = &kpar_frame.touches.items[root->touch];
    void *device = kpar_pointer(touch->pointer + touch->shift);
    return (struct target){device, device};
  }
  size_t offset = *result_bytes;
  *result_bytes += kpar_round_up(kpar_max(root->bytes, 1), RESULT_ALIGNMENT);
  if (*result_bytes > RESULT_BYTES)
    kpar_task_fail("its targets take more than %d bytes", RESULT_BYTES);
  return (struct target){NULL, results->values + offset};
}

/* Returns whether the host awaits a result. */
static bool list_parameters(struct kpar_launch *launch, struct kpar_grid *grid) {
  size_t result_bytes = 0, count = launch->kernel->argument_count;
  parameters.count = 0;
  KPAR_RESERVE(targets, count);
  KPAR_APPEND(parameters) = grid;
  if (launch->scratch_count) KPAR_APPEND(parameters) = launch->scratch;
  for (size_t i = 0; i < count; i++) {
    const struct kpar_root *root = &kpar_frame.roots.items[i];
    bool target = root->argument->kind == KPAR_ARGUMENT_TARGET;
    if (!root->argument->passed) continue;
    if (target) targets.items[i] = place_target(root, &result_bytes);
    if (target) KPAR_APPEND(parameters) = (void *)&targets.items[i].in;
    KPAR_APPEND(parameters) = kpar_root_value(root);
    if (target) KPAR_APPEND(parameters) = (void *)&targets.items[i].out;
  }
  return result_bytes > 0;
}

static bool queue(struct entry *entry, struct kpar_plan *plan) {
  if (plan->shared_bytes > entry->shared_allowed) {
    entry->shared_allowed = plan->shared_bytes;
    kpar_gpu_check(
        kpar_cu.function_set(entry->function, CU_KERNEL_DYNAMIC_SHARED, (int)plan->shared_bytes),
        "reserving shared memory");
  }
  if (plan->workspace_bytes &&
      !(plan->grid.workspace = kpar_device_allocate(plan->workspace_bytes, "its scratch")))
    return false;
  kpar_hook_begin_device_work();
  if (plan->zeroed_bytes) kpar_backend->fill(plan->grid.workspace, 0, plan->zeroed_bytes);
  cu_result result;
  do
    result = kpar_cu.launch(entry->function, plan->blocks, 1, 1, plan->threads, 1, 1,
                            (unsigned)plan->shared_bytes, kpar_gpu.stream, parameters.items, NULL);
  while (result == CU_OUT_OF_MEMORY && kpar_gpu_trim());
  if (result == CU_OUT_OF_MEMORY)
    return kpar_decline(KPAR_GPU_UNFIT, "out of device memory for its threads' local variables");
  kpar_gpu_check(result, "the launch");
  kpar_hook_end_device_work();
  return true;
}

/* Reading pinned memory sees the result sooner than the driver's own wait. The driver is asked only
 * now and then, in case the kernel has faulted. */
static void poll_results(const struct kpar_kernel *kernel) {
  unsigned long sequence = kpar_gpu_launches;
  enum { SPINS_PER_QUERY = 1 << 12 };
  for (unsigned spins = 1; __atomic_load_n(&results->done, __ATOMIC_ACQUIRE) != sequence; spins++) {
    kpar_relax();
    if (spins % SPINS_PER_QUERY) continue;
    cu_result state = kpar_cu.stream_query(kpar_gpu.stream);
    if (state == CU_NOT_READY) continue;
    kpar_gpu_check(state, "waiting for its result");
    break;
  }
  /* A reduction's result comes last, but a scan's other blocks may still be running. */
  bool finished = kernel->pattern == KPAR_PATTERN_REDUCE;
  kpar_suspects_clear(kpar_suspects_now() - !finished);
  if (finished) kpar_gpu_finished = sequence;
}

static bool must_complete(unsigned flags) {
  return kpar_checking || kpar_frame.shares || flags & (KPAR_PRINTS | KPAR_STOPS);
}

static void finish(const struct kpar_kernel_state *state, bool has_results) {
  unsigned flags = state->flags;
  bool waited = kpar_frame_fetch();
  if (!waited && must_complete(flags))
    kpar_gpu_wait();
  else if (!waited && has_results)
    poll_results(state->kernel);
  if (flags & KPAR_PRINTS && !kpar_reports_print())
    kpar_task_fail("it printed more than fits the GPU's output buffer, and the rest is lost; raise "
                   "KPAR_PRINT_MIB");
  if (has_results)
    KPAR_EACH (root, kpar_frame.roots)
      if (is_host_target(root))
        kpar_raw_copy((void *)root->operand.address,
                      targets.items[root - kpar_frame.roots.items].out, root->bytes);
}

bool kpar_gpu_launch(struct kpar_launch *launch) {
  KPAR_GPU_ENTER();
  struct kpar_kernel_state *state = kpar_kernel_state(launch->kernel);
  struct loaded *loaded = load(state);
  if (!loaded || !kpar_frame_send(launch)) {
    kpar_frame_abandon();
    return false;
  }
  set_variables(loaded, state);
  struct entry *entry = choose_entry(loaded, launch->kernel);

  struct kpar_plan plan;
  kpar_plan_launch(launch, &entry->limits, &plan);
  bool has_results = list_parameters(launch, &plan.grid);

  plan.grid.ticket = ticket;
  plan.grid.done = has_results ? &results->done : NULL;
  plan.grid.sequence = ++kpar_gpu_launches;
  bool queued = queue(entry, &plan);
  if (queued) kpar_suspect_add(launch);
  if (plan.tuning) kpar_tune_launch_end();
  if (plan.grid.workspace) kpar_gpu_release(KPAR_DEVICE, plan.grid.workspace, plan.workspace_bytes);
  if (queued)
    finish(state, has_results);
  else
    kpar_frame_abandon();
  return queued;
}
