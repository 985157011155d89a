/* What generated code calls to run a kernel, from kpar_begin to kpar_end. A launch on the host with
 * no tool takes a few nanoseconds here, and goes no further. */
#include "api/life.h"
#include "core/backend.h"
#include "dependences/dependences.h"
#include "launch/launch.h"
#include "openmp/threads.h"
#include "support/error.h"
#include "tools/hooks.h"

#include <stdio.h>

/* kpar_launch.state */
struct __attribute__((may_alias)) run {
  bool nested;
  struct kpar_host_run host;
};

_Static_assert(sizeof(struct run) <= sizeof((struct kpar_launch){0}).state, "it fits");

static inline struct run *run_of(struct kpar_launch *launch) { return (struct run *)launch->state; }

/* Waking the threads is worth it from this many light iterations on. */
enum { LIGHT_THREADED = 2048 };

/* The other thread for which this one is working. */
static _Thread_local const struct kpar_caller *joined;

void kpar_worker_enter(struct kpar_caller *caller, unsigned long brief) {
  kpar_worker_depth++;
  if (caller && kpar_thread_join(caller, (union kpar_brief){brief})) joined = caller;
}

void kpar_worker_leave(struct kpar_caller *caller) {
  kpar_worker_depth--;
  if (!caller || joined != caller) return;
  joined = NULL;
  kpar_thread_part(caller);
}

__attribute__((cold, noinline)) static void start_for(const struct kpar_launch *launch) {
  char caller[1024];
  snprintf(caller, sizeof caller, "%s:%u: kernel %s", launch->kernel->file, launch->kernel->line,
           launch->name);
  kpar_start(caller);
}

static inline struct kpar_caller *use_threads(struct kpar_launch *launch) {
  unsigned flags = launch->kernel->flags;
  bool wants = launch->trips >= (flags & KPAR_KERNEL_LIGHT ? LIGHT_THREADED : 2) &&
               kpar_backend->kind != KPAR_BACKEND_SERIAL && !(flags & KPAR_KERNEL_IN_ORDER) &&
               !launch->collision;
  struct kpar_caller *caller = wants ? kpar_threads_begin(flags & KPAR_KERNEL_CALLS_OUT) : NULL;
  if (caller) launch->brief = caller->brief.word;
  return caller;
}

__attribute__((noinline)) static int begin_fully(struct kpar_launch *launch) {
  const struct kpar_kernel *kernel = launch->kernel;
  launch->caller = NULL;
  if (kpar_worker_depth) return 0;
  if (kpar_phase != KPAR_RUNNING) start_for(launch);
  bool by_choice = kernel->flags & KPAR_KERNEL_ON_HOST;
  launch->on_host = !kpar_on_gpu() || by_choice || !kernel->symbol ||
                    !kernel->reach.module->image || kpar_phase == KPAR_EXITING;
  launch->caller = launch->on_host ? use_threads(launch) : NULL;
  kpar_hook_begin_kernel(launch);
  if (!kpar_separate_memory || !launch->trips) return 0;
  return kpar_on_gpu() || kpar_gpu_left_behind || !by_choice;
}

static inline void describe(struct kpar_launch *launch, struct kpar_kernel *kernel,
                            const char *label, unsigned long trips) {
  launch->kernel = kernel;
  launch->name = label && *label ? label : kernel->name;
  launch->trips = trips;
  launch->on_host = 1;
  launch->brief = 0;
  launch->collision = NULL;
  launch->watch = NULL;
  launch->test = NULL;
}

static inline int begin(struct kpar_launch *launch) {
  struct run *run = run_of(launch);
  run->nested = kpar_worker_depth;
  run->host = (struct kpar_host_run){0};
  if (__builtin_expect(kpar_phase != KPAR_RUNNING || kpar_worker_depth || kpar_separate_memory ||
                           kpar_hooked(),
                       0))
    return begin_fully(launch);
  launch->caller = use_threads(launch);
  return 0;
}

int kpar_begin(struct kpar_launch *launch, struct kpar_kernel *kernel, const char *label,
               unsigned long trips) {
  describe(launch, kernel, label, trips);
  return begin(launch);
}

static void drop_threads(struct kpar_launch *launch) {
  if (launch->caller) kpar_threads_end(launch->caller);
  launch->caller = NULL;
}

static void go_in_order(struct kpar_launch *launch, struct kpar_test *test) {
  drop_threads(launch);
  kpar_tell_collision(launch, test);
}

/* One that a kernel launches runs on one thread, and is not watched. So it keeps to the order. */
static void watch_on_host(struct kpar_launch *launch) {
  if (!launch->test || launch->collision) return;
  if (run_of(launch)->nested) {
    launch->collision = "it is not watched";
    return;
  }
  kpar_host_watch_begin(launch);
  /* In order, no iteration follows a pointer that an earlier one has yet to store. */
  if (launch->watch &&
      (launch->test->flags & (KPAR_FOLLOWS_STORES | KPAR_MAY_KNOW_THREAD)) == KPAR_FOLLOWS_STORES)
    drop_threads(launch);
  if (launch->collision) go_in_order(launch, launch->test);
}

int kpar_begin_tested(struct kpar_launch *launch, struct kpar_kernel *kernel, const char *label,
                      unsigned long trips, struct kpar_test *test, const long *values) {
  describe(launch, kernel, label, trips);
  if (trips) kpar_test_launch(launch, test, values);
  int wants_arguments = begin(launch);
  /* A launch that leaves the GPU says so itself. */
  if (launch->collision && launch->on_host) go_in_order(launch, test);
  if (!wants_arguments) watch_on_host(launch);
  return wants_arguments;
}

void kpar_submit(struct kpar_launch *launch) {
  bool planned_for_host = launch->on_host;
  kpar_launch_submit(launch, &run_of(launch)->host);
  if (launch->on_host && !planned_for_host) launch->caller = use_threads(launch);
  if (launch->on_host) watch_on_host(launch);
}

int kpar_run_again(struct kpar_launch *launch) {
  bool undone = kpar_host_watch_end(launch);
  if (launch->collision) go_in_order(launch, launch->test);
  return undone;
}

__attribute__((noinline)) static void end_fully(struct kpar_launch *launch) {
  struct run *run = run_of(launch);
  kpar_launch_finish(launch, &run->host);
  if (!run->nested) kpar_hook_end_kernel(launch);
}

void kpar_end(struct kpar_launch *launch) {
  struct run *run = run_of(launch);
  if (launch->caller) kpar_threads_end(launch->caller);
  if (run->host.needs || kpar_hooked()) end_fully(launch);
}

void kpar_kernel_fail(const struct kpar_kernel *kernel, const char *problem) {
  kpar_fail("%s:%u: kernel %s: %s", kernel->file, kernel->line, kernel->name, problem);
}

void kpar_forbid_jump(const char *file, unsigned line) {
  if (kpar_worker_depth)
    kpar_fail(
        "%s:%u: this longjmp would leave a parallel loop; collect a flag with reduce(||: ...), "
        "and jump after the loop",
        file, line);
}
