/* One launch, from top to bottom. docs/runtime-design.md tells the same story in words.
 *
 * Any step may decline, up to the moment that the kernel is queued. Generated code then runs the
 * loop itself, and its faults bring the data back. */
#include "launch/launch.h"

#include "coherence/exports.h"
#include "coherence/faults.h"
#include "coherence/mirrors.h"
#include "coherence/residence.h"
#include "core/lock.h"
#include "core/refusal.h"
#include "core/state.h"
#include "dependences/dependences.h"
#include "gpu/reports.h"
#include "launch/steps.h"
#include "objects/heap.h"

/* Finds what the kernel reaches, and moves nothing. */
static void survey(struct kpar_launch_context *context, enum kpar_purpose purpose) {
  context->purpose = purpose;
  kpar_heap_hold();
  kpar_read_arguments(context);
  kpar_walk(context, false);
  kpar_heap_resume();
}

static bool is_independent(const struct kpar_launch *launch) {
  return !launch->collision ||
         kpar_decline(KPAR_KERNEL_UNSUITED, "it must run in order, since %s", launch->collision);
}

/* Some kernels give the host's result only on the host. */
static bool suits_gpu(struct kpar_launch_context *context) {
  if (!is_independent(context->launch)) return false;
  bool in_order = context->launch->kernel->flags & KPAR_KERNEL_IN_ORDER;
  if (in_order || context->kernel->flags & KPAR_MAKES_POINTERS) {
    survey(context, KPAR_TO_INSPECT);
    if (!kpar_needs_gpu(context))
      return kpar_decline(KPAR_KERNEL_UNSUITED, "%s",
                          in_order ? "its iterations must run in order"
                                   : "it makes pointers from integers or bytes");
  }
  return kpar_computes_alike(context->kernel);
}

/* The usual launch of a time loop: nothing is left to place or to copy. */
static bool all_cached(const struct kpar_launch_context *context) {
  return !context->accesses.count && !context->found.opaque;
}

/* The hits are stale if a mirror has made way for a larger one, or if the launch does without. */
static bool find_data(struct kpar_launch_context *context) {
  unsigned long ended = kpar_mirrors_ended;
  kpar_walk(context, !context->kernel->skips_cache);
  if (context->found.unsuited) return false;
  if (all_cached(context)) return true;
  if (context->found.opaque) kpar_check_stored_pointers(context);
  bool mirrored = kpar_find_clusters(context);
  if (!context->found.cached ||
      (mirrored && ended == kpar_mirrors_ended && kpar_cache_hits_hold(context)))
    return true;
  kpar_walk(context, false);
  if (context->found.opaque) kpar_check_stored_pointers(context);
  kpar_find_clusters(context);
  return true;
}

static bool place_and_copy(struct kpar_launch_context *context) {
  if (!kpar_place_clusters(context)) return false;
  kpar_translate_pointers(context);
  return kpar_copy_in(context);
}

static bool find_and_place(struct kpar_launch_context *context) {
  return find_data(context) && (all_cached(context) || place_and_copy(context));
}

/* The device may have room for the rows that a launch uses, if not for all rows of its tables. The
 * kernel tries those again once it has done several times the work of this attempt. */
static bool try_narrower(struct kpar_launch_context *context) {
  enum { PATIENCE = 8 };
  if (context->found.unsuited || context->temporary || !context->found.visits ||
      !context->launch->kernel->ranges || kpar_lacks_room(context))
    return false;
  context->kernel->narrow_until = context->kernel->narrow_work + PATIENCE * context->found.visits;
  kpar_read_arguments(context);
  return find_and_place(context);
}

/* Puts all that the kernel reaches on the device, and the device's pointers in its arguments. */
static bool send_data(struct kpar_launch_context *context) {
  context->purpose = KPAR_TO_SEND;
  kpar_launch_count++;
  kpar_device_age();
  kpar_exports_settle();
  kpar_heap_hold();
  kpar_read_arguments(context);
  if (context->has_paths) kpar_check_paths(context);
  bool sent = find_and_place(context) || try_narrower(context);
  if (sent) kpar_translate_values(context);
  kpar_heap_resume();
  return sent;
}

static struct kpar_data_facts facts_of(const struct kpar_launch_context *context, bool distinct) {
  if (!distinct) return (struct kpar_data_facts){KPAR_MAY_OVERLAP, SIZE_MAX};
  bool by_rows = kpar_wants_rows_apart(context->launch) && kpar_rows_lie_apart(context);
  struct kpar_data_facts facts = {by_rows ? KPAR_ROWS_APART : KPAR_ROOTS_APART, 0};
  if (context->launch->schedule_count)
    KPAR_EACH (footprint, context->footprints) facts.bytes += kpar_length(footprint->at);
  return facts;
}

static bool queue_kernel(struct kpar_launch_context *context, struct kpar_gpu_kernel *code) {
  struct kpar_launch *launch = context->launch;
  bool may_restrict = launch->kernel->distinct_symbol || launch->schedule_count;
  bool distinct = (may_restrict || launch->test) && kpar_roots_are_distinct(context);
  if (launch->test)
    launch->watch = kpar_watch_if_due(launch, distinct ? KPAR_DISTINCT : KPAR_ALIASED);
  if (!is_independent(launch)) return false;
  struct kpar_plan plan;
  kpar_set_globals(context, code);
  struct kpar_gpu_entry *entry = kpar_gpu_plan(code, launch, facts_of(context, distinct), &plan);
  kpar_list_parameters(context, &plan.grid);
  return launch->watch ? kpar_run_watched(context, code, entry, &plan)
                       : kpar_gpu_queue(launch, entry, &plan, &context->parameters);
}

/* Waits only if the host could tell: a kernel that changes nothing but memory of the device runs
 * on after its launch has returned. */
static void fetch_results(struct kpar_launch_context *context) {
  unsigned flags = context->kernel->flags;
  if (context->found.stores) kpar_collect_pointers(context);
  kpar_cache_hand_over(context);
  kpar_hand_over(&context->needs);
  if (!all_cached(context)) kpar_cache_store(context);
  const size_t results = context->parameters.result_words;
  bool waited = !all_cached(context) && kpar_copy_out(context);
  if (!waited && (kpar_checking || context->found.shares || flags & (KPAR_PRINTS | KPAR_STOPS)))
    kpar_gpu_wait();
  else if (!waited && results)
    kpar_gpu_await_results(context->launch->kernel, results);
  if (flags & KPAR_PRINTS) context->output = kpar_reports_take();
  if (results) kpar_store_results(context);
  kpar_exports_settle();
}

static bool run_on_gpu(struct kpar_launch_context *context) {
  KPAR_GPU_ENTER();
  struct kpar_gpu_kernel *code = kpar_gpu_load(context->kernel);
  bool queued = code && send_data(context) && queue_kernel(context, code);
  if (queued) fetch_results(context);
  if (context->temporary) kpar_release_clusters(context);
  return queued && is_independent(context->launch);
}

static void fall_back(struct kpar_launch_context *context) {
  survey(context, KPAR_TO_INSPECT);
  const char *argument = kpar_gpu_only_argument(context);
  if (argument)
    kpar_task_fail("%s; nor can it run on the host, as '%s' leads to GPU memory",
                   kpar_refusal_text(), argument);
  kpar_refusal_report("it runs on the host");
  kpar_gpu_wait();
  context->launch->on_host = 1;
}

/* A kernel that was never meant for the GPU, while kernels have a memory of their own. */
static struct kpar_needs *prepare_host(struct kpar_launch_context *context) {
  bool by_choice = context->launch->kernel->flags & KPAR_KERNEL_ON_HOST;
  survey(context, KPAR_TO_VET);
  if (kpar_on_gpu() || kpar_gpu_left_behind) kpar_vet_host_kernel(context);
  return kpar_on_gpu() || by_choice ? NULL : kpar_note_needs(context);
}

/* A thread may fault while it holds a stream, so a kernel's output waits until the lock is free. */
static void unlock_and_print(struct kpar_launch_context *context) {
  struct kpar_launch *launch = context->launch;
  struct kpar_output output = context->output;
  context->output.count = 0;
  kpar_memory_unlock();
  const char *problem = output.count ? kpar_reports_print(output) : NULL;
  if (!problem) return;
  kpar_memory_lock((struct kpar_task){.launch = launch});
  kpar_task_fail("%s", problem);
}

void kpar_launch_submit(struct kpar_launch *launch, struct kpar_host_run *run) {
  static struct kpar_launch_context storage;
  struct kpar_launch_context *context = &storage;
  kpar_memory_lock((struct kpar_task){.launch = launch});
  context->launch = launch;
  context->kernel = kpar_kernel_state(launch->kernel);
  kpar_residence_decide();
  if (launch->on_host)
    run->needs = prepare_host(context);
  else if (!suits_gpu(context) || !run_on_gpu(context))
    fall_back(context);
  unlock_and_print(context);
}

void kpar_launch_finish(struct kpar_launch *launch, struct kpar_host_run *run) {
  if (!run->needs) return;
  kpar_memory_lock((struct kpar_task){.launch = launch});
  kpar_launch_count++;
  kpar_pretend_launch(run->needs);
  kpar_memory_unlock();
}
