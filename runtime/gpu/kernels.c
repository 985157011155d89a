/* The steps of a launch that use the GPU's driver. The usual launch makes one call of it that costs
 * anything. */
#include "gpu/kernels.h"

#include "coherence/exports.h"
#include "coherence/mirrors.h"
#include "core/refusal.h"
#include "gpu/pool.h"
#include "gpu/programs.h"
#include "gpu/reports.h"
#include "gpu/runs.h"
#include "objects/allocations.h"
#include "support/spin.h"
#include "tools/hooks.h"
#include "tools/launch_tuning.h"

#include <kpar.h>
#include <stdlib.h>
#include <string.h>

enum {
  MOST_HELD_PARAMETERS = 32,
  DEFAULT_SHARED_BYTES = 48 << 10, /* a kernel must ask for more */
  STACK_BYTES = 16 << 10           /* of each thread, once a kernel recurses */
};

/* kpar_kernel_state.device */
struct kpar_gpu_kernel {
  const struct kpar_kernel_state *state;
  unsigned long epoch;
  struct kpar_program *program;
  const char *refusal; /* why there is no program; it lies after the globals */
  struct kpar_gpu_entry entries[KPAR_ENTRIES];
  struct kpar_variable *reporter;
  struct kpar_variable *globals[];
};

static unsigned long *results;
static unsigned *ticket; /* by which a kernel's blocks find out which of them is the last */

unsigned long *kpar_gpu_results(void) { return results; }

static bool raise_limit(enum kpar_device_reserve reserve, size_t bytes, const char *purpose) {
  const struct kpar_device *driver = kpar_gpu.driver;
  size_t current;
  kpar_gpu_check(driver->limit(reserve, &current), "reading a limit");
  if (current >= bytes) return true;
  kpar_gpu_wait();
  kpar_gpu_trim();
  char cause[256];
  kpar_status status;
  do status = driver->set_limit(reserve, bytes);
  while (status == driver->out_of_memory && (kpar_gpu_trim() || kpar_mirrors_evict()));
  return !status || kpar_decline(KPAR_GPU_UNFIT, "the GPU cannot reserve %s: %s", purpose,
                                 driver->explain(status, cause, sizeof cause));
}

static bool reserve_for(unsigned flags) {
  static unsigned resets;
  if (resets != kpar_gpu.resets) results = NULL, ticket = NULL;
  resets = kpar_gpu.resets;
  if (!results) kpar_gpu_reserve_heap_early();
  if (!results) results = kpar_gpu_pinned(KPAR_RESULT_WORDS * sizeof *results);
  if (!ticket && (ticket = kpar_device_allocate(sizeof *ticket, "kpar's own use")))
    kpar_backend->fill(ticket, 0, sizeof *ticket);
  if (!ticket) return false;
  if (flags & KPAR_RECURSES &&
      !raise_limit(KPAR_THREAD_STACK, STACK_BYTES, "stack for its recursion"))
    return false;
  return !(flags & KPAR_USES_HEAP) ||
         raise_limit(KPAR_DEVICE_HEAP, KPAR_HEAP_BYTES, "a heap for its variable-size arrays");
}

static void find_variables(struct kpar_gpu_kernel *kernel) {
  struct kpar_variable **next = kernel->globals;
  kernel->reporter = kpar_program_variable(kernel->program, "kpar_reporter");
  KPAR_EACH (reach, kernel->state->reaches)
    for (unsigned i = 0; i < (*reach)->global_count; i++, next++) {
      const struct kpar_global *global = &(*reach)->globals[i];
      if (global->argument.passed) *next = kpar_program_variable(kernel->program, global->symbol);
    }
}

/* Code that the driver has refused is not offered again at every launch. */
static struct kpar_gpu_kernel *prepare(struct kpar_kernel_state *state) {
  struct kpar_program *program = kpar_program_for(state);
  const char *refusal = program ? "" : kpar_refusal_text();
  size_t count = 0;
  KPAR_EACH (reach, state->reaches) count += (*reach)->global_count;
  free(state->device);
  struct kpar_gpu_kernel *kernel = state->device =
      kpar_zeroed(sizeof *kernel + count * sizeof(struct kpar_variable *) + strlen(refusal) + 1);
  kernel->state = state;
  kernel->epoch = kpar_program_epoch();
  kernel->program = program;
  kernel->refusal = memcpy((char *)&kernel->globals[count], refusal, strlen(refusal) + 1);
  if (program) find_variables(kernel);
  return kernel;
}

/* Tells device code where to print. A kernel that may fail unwatched also signs its report. */
static void route_reports(const struct kpar_gpu_kernel *kernel) {
  unsigned flags = kernel->state->flags;
  struct kpar_report_route route = {kpar_reports_channel(flags & KPAR_PRINTS),
                                    flags & KPAR_MAY_FAIL ? kernel->state->kernel : NULL};
  if (route.kernel || !kernel->reporter->set)
    kpar_variable_set(kernel->reporter, &route, sizeof route);
}

struct kpar_gpu_kernel *kpar_gpu_load(struct kpar_kernel_state *state) {
  struct kpar_gpu_kernel *kernel = state->device;
  if (!kernel || kernel->epoch != kpar_program_epoch()) {
    if (!reserve_for(state->flags)) return NULL;
    kernel = prepare(state);
  }
  if (!kernel->program) {
    kpar_decline(KPAR_GPU_UNFIT, "%s", kernel->refusal);
    return NULL;
  }
  if (kernel->reporter->device) route_reports(kernel);
  return kernel;
}

void kpar_gpu_set_global(struct kpar_gpu_kernel *kernel, size_t index, const void *value,
                         size_t bytes) {
  kpar_variable_set(kernel->globals[index], value, bytes);
}

static struct kpar_gpu_entry *find_entry(struct kpar_gpu_kernel *kernel, int kind,
                                         const char *symbol) {
  struct kpar_gpu_entry *entry = &kernel->entries[kind];
  if (entry->function) return entry;
  struct kpar_limits *limits = &entry->limits;
  *limits = kpar_gpu.info.limits;
  kpar_gpu_check(kpar_gpu.driver->function(kernel->program->code, symbol, &entry->function, limits),
                 "finding its code");
  limits->shared_per_block -= limits->static_shared;
  entry->shared_allowed = DEFAULT_SHARED_BYTES - limits->static_shared;
  return entry;
}

static struct kpar_gpu_entry *entry_of(struct kpar_gpu_kernel *kernel, enum kpar_entry_kind kind) {
  const struct kpar_kernel *described = kernel->state->kernel;
  const char *const symbols[] = {described->symbol, described->distinct_symbol,
                                 described->watched_symbol, described->undo_symbol};
  return find_entry(kernel, kind, symbols[kind]);
}

static struct kpar_gpu_entry *plan_as_written(struct kpar_gpu_kernel *kernel,
                                              struct kpar_launch *launch,
                                              struct kpar_data_facts data, struct kpar_plan *plan) {
  bool restricts = launch->kernel->distinct_symbol && data.apartness != KPAR_MAY_OVERLAP;
  struct kpar_gpu_entry *entry =
      entry_of(kernel, restricts ? KPAR_ENTRY_DISTINCT : KPAR_ENTRY_GENERAL);
  kpar_plan_launch(launch, &entry->limits, plan);
  return entry;
}

/* If it can, it takes the plan of a plain launch, so that its sums round alike. */
static struct kpar_gpu_entry *plan_watched(struct kpar_gpu_kernel *kernel,
                                           struct kpar_launch *launch, struct kpar_data_facts data,
                                           struct kpar_plan *plan) {
  struct kpar_gpu_entry *entry = entry_of(kernel, KPAR_ENTRY_WATCHED);
  struct kpar_schedule spread;
  if (kpar_watched_schedule(launch, data, &spread)) {
    kpar_plan_schedule(launch, &spread, &entry->limits, plan);
    return entry;
  }
  plan_as_written(kernel, launch, data, plan);
  if (plan->threads > entry->limits.threads_per_block)
    kpar_plan_launch(launch, &entry->limits, plan);
  return entry;
}

struct kpar_gpu_entry *kpar_gpu_plan(struct kpar_gpu_kernel *kernel, struct kpar_launch *launch,
                                     struct kpar_data_facts data, struct kpar_plan *plan) {
  if (launch->watch) return plan_watched(kernel, launch, data, plan);
  const struct kpar_schedule *schedule = kpar_choose_schedule(launch, data, &kpar_gpu.info.limits);
  if (!schedule) return plan_as_written(kernel, launch, data, plan);
  struct kpar_gpu_entry *entry = find_entry(
      kernel, KPAR_ENTRY_SCHEDULED + (int)(schedule - launch->schedules), schedule->symbol);
  kpar_plan_schedule(launch, schedule, &entry->limits, plan);
  return entry;
}

/* Whether it may wait to be queued with others: it is brief, it cannot fail for want of memory, and
 * neither a tool nor the program's own use of CUDA can tell when it runs. */
static bool may_join_run(const struct kpar_launch *launch, const struct kpar_gpu_entry *entry,
                         const struct kpar_plan *plan) {
  return plan->is_brief && entry->has_run && launch->kernel->pattern == KPAR_PATTERN_FOR &&
         launch->kernel->argument_count < MOST_HELD_PARAMETERS && !launch->scratch_count &&
         !launch->watch && !kpar_hooked() && !plan->tuning && !kpar_gpu.stream_is_known &&
         !kpar_gpu.has_foreign_memory && !kpar_allocations_on_device && !kpar_any_exported;
}

static kpar_status add_to_run(const struct kpar_kernel *kernel, struct kpar_device_call call) {
  size_t sizes[MOST_HELD_PARAMETERS] = {sizeof(struct kpar_grid)}, count = 1;
  for (unsigned i = 0; i < kernel->argument_count; i++)
    if (kernel->arguments[i].passed) sizes[count++] = kernel->arguments[i].size;
  return kpar_runs_add(call, sizes, count);
}

static bool call_driver(const struct kpar_launch *launch, struct kpar_gpu_entry *entry,
                        const struct kpar_plan *plan, void **parameters) {
  const struct kpar_device *driver = kpar_gpu.driver;
  if (plan->shared_bytes > entry->shared_allowed) {
    entry->shared_allowed = plan->shared_bytes;
    kpar_gpu_check(driver->allow_shared(entry->function, plan->shared_bytes),
                   "reserving shared memory");
  }
  kpar_hook_begin_device_work();
  if (plan->zeroed_bytes) kpar_backend->fill(plan->grid.workspace, 0, plan->zeroed_bytes);
  struct kpar_device_call call = {entry->function, plan->blocks, plan->threads, plan->shared_bytes,
                                  parameters};
  kpar_status status;
  do
    status = may_join_run(launch, entry, plan) ? add_to_run(launch->kernel, call)
                                               : driver->launch(&call);
  while (status == driver->out_of_memory && (kpar_gpu_trim() || kpar_mirrors_evict()));
  if (status == driver->out_of_memory)
    return kpar_decline(KPAR_GPU_UNFIT, "out of device memory for its threads' local variables");
  kpar_gpu_check(status, "the launch");
  return entry->has_run = true;
}

bool kpar_gpu_queue(const struct kpar_launch *launch, struct kpar_gpu_entry *entry,
                    struct kpar_plan *plan, const struct kpar_gpu_parameters *parameters) {
  struct kpar_grid *grid = &plan->grid;
  if (plan->workspace_bytes)
    grid->workspace = kpar_device_allocate(plan->workspace_bytes, "its scratch");
  grid->ticket = ticket;
  kpar_gpu.launches++;
  bool queued = (grid->workspace || !plan->workspace_bytes) &&
                call_driver(launch, entry, plan, parameters->list.items);
  if (queued) kpar_suspect_add(launch, &parameters->strays);
  if (queued) kpar_hook_end_device_work();
  if (plan->tuning) kpar_tune_launch_end();
  if (grid->workspace) kpar_gpu_release(KPAR_DEVICE, grid->workspace, plan->workspace_bytes);
  return queued;
}

void kpar_gpu_undo(struct kpar_gpu_kernel *kernel, struct kpar_watch *watch) {
  enum { BLOCKS_EACH = 4, THREADS = 256 };
  const struct kpar_device_call call = {entry_of(kernel, KPAR_ENTRY_UNDO)->function,
                                        BLOCKS_EACH * kpar_gpu.info.limits.multiprocessors, THREADS,
                                        0, (void *[]){(void *)&watch}};
  kpar_gpu.launches++;
  kpar_gpu_check(kpar_gpu.driver->launch(&call), "undoing the launch");
}

static bool have_arrived(size_t words) {
  while (words && __atomic_load_n(&results[words - 1], __ATOMIC_ACQUIRE)) words--;
  return !words;
}

/* Reading pinned memory sees the result sooner than the driver's own wait. The driver is asked only
 * now and then, in case the kernel has faulted. */
void kpar_gpu_await_results(const struct kpar_kernel *kernel, size_t words) {
  unsigned long sequence = kpar_gpu.launches;
  enum { SPINS_PER_QUERY = 1 << 12 };
  for (unsigned spins = 1; !have_arrived(words); spins++) {
    kpar_relax();
    if (spins % SPINS_PER_QUERY) continue;
    kpar_status state = kpar_gpu.driver->query();
    if (state == kpar_gpu.driver->not_ready) continue;
    kpar_gpu_check(state, "waiting for its result");
    break;
  }
  /* A reduction's result comes last, but a scan's other blocks may still be running. */
  bool finished = kernel->pattern == KPAR_PATTERN_REDUCE;
  kpar_suspects_clear(kpar_suspects_now() - !finished);
  if (finished) kpar_gpu_finished = sequence;
}
