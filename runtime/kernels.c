/* One run of a kernel, from kpar_begin to kpar_end. */
#include "kernels.h"

#include "backend.h"
#include "error.h"
#include "fallback.h"
#include "life.h"
#include "memory/host_kernels.h"
#include "memory/lock.h"
#include "memory/mirrors.h"
#include "openmp/threads.h"
#include "tools/hooks.h"

#include <stdio.h>

/* kpar_launch.state */
struct __attribute__((may_alias)) run {
  bool nested;
  struct kpar_swap *swap;
  struct kpar_loan *loan;
  struct kpar_caller caller; /* if it is threaded */
};

_Static_assert(sizeof(struct run) <= sizeof((struct kpar_launch){0}).state, "it fits");

static inline struct run *run_of(struct kpar_launch *launch) { return (struct run *)launch->state; }

/* Waking the threads is worth it from this many light iterations on. */
enum { LIGHT_THREADED = 2048 };

static _Thread_local unsigned worker_depth;

static _Thread_local const struct kpar_launch *joined;

void kpar_worker_enter(struct kpar_launch *launch) {
  worker_depth++;
  if (!launch->threaded || !kpar_thread_join(&run_of(launch)->caller)) return;
  joined = launch;
  if (run_of(launch)->loan) kpar_memory_share(true);
}

void kpar_worker_leave(struct kpar_launch *launch) {
  worker_depth--;
  if (joined != launch) return;
  joined = NULL;
  if (run_of(launch)->loan) kpar_memory_share(false);
  kpar_thread_part(&run_of(launch)->caller);
}

bool kpar_in_worker(void) { return worker_depth > 0; }

__attribute__((cold, noinline)) static void start_for(const struct kpar_launch *launch) {
  char caller[1024];
  snprintf(caller, sizeof caller, "%s:%u: kernel %s", launch->kernel->file, launch->kernel->line,
           launch->name);
  kpar_start(caller);
}

static inline int use_threads(struct kpar_launch *launch) {
  unsigned flags = launch->kernel->flags;
  return launch->trips >= (flags & KPAR_KERNEL_LIGHT ? LIGHT_THREADED : 2) &&
         kpar_backend->kind != KPAR_BACKEND_SERIAL && !(flags & KPAR_KERNEL_IN_ORDER) &&
         kpar_threads_begin(&run_of(launch)->caller, flags & KPAR_KERNEL_CALLS_OUT);
}

__attribute__((noinline)) static int begin_fully(struct kpar_launch *launch) {
  const struct kpar_kernel *kernel = launch->kernel;
  static atomic_flag told_of_fork = ATOMIC_FLAG_INIT;
  launch->threaded = 0;
  if (worker_depth) return 0;
  if (kpar_phase != KPAR_RUNNING) start_for(launch);
  bool by_choice = kernel->flags & KPAR_KERNEL_ON_HOST;
  launch->on_host = !kpar_on_gpu() || by_choice || !kernel->symbol ||
                    !kernel->reach.module->image || kpar_phase == KPAR_EXITING;
  launch->threaded = launch->on_host && use_threads(launch);
  kpar_hook_begin_kernel(launch);
  if (!kpar_separate_memory || !launch->trips) return 0;
  if (kpar_gpu_left_behind && !by_choice && kernel->symbol &&
      !atomic_flag_test_and_set(&told_of_fork))
    kpar_warn(
        "%s:%u: kernel %s: it runs on the host: the child of a fork cannot use its parent's GPU",
        kernel->file, kernel->line, launch->name);
  return kpar_on_gpu() || kpar_gpu_left_behind || (!by_choice && kpar_any_resident);
}

int kpar_begin(struct kpar_launch *launch, struct kpar_kernel *kernel, const char *label,
               unsigned long trips) {
  launch->kernel = kernel;
  launch->name = label && *label ? label : kernel->name;
  launch->trips = trips;
  launch->on_host = 1;
  struct run *run = run_of(launch);
  run->nested = worker_depth;
  run->swap = NULL;
  run->loan = NULL;
  if (__builtin_expect(
          kpar_phase != KPAR_RUNNING || worker_depth || kpar_separate_memory || kpar_hooked(), 0))
    return begin_fully(launch);
  launch->threaded = use_threads(launch);
  return 0;
}

void kpar_submit(struct kpar_launch *launch) {
  struct run *run = run_of(launch);
  if (!launch->on_host) {
    kpar_memory_lock((struct kpar_task){.launch = launch});
    launch->on_host = !kpar_offload(launch, &run->loan);
    launch->threaded = launch->on_host && use_threads(launch);
    if (!run->loan) kpar_memory_unlock();
    return;
  }
  if (kpar_on_gpu() || kpar_gpu_left_behind) kpar_host_kernel_vet(launch);
  if (!kpar_on_gpu() && kpar_any_resident && !(launch->kernel->flags & KPAR_KERNEL_ON_HOST))
    run->swap = kpar_shadows_swap(launch);
}

__attribute__((noinline)) static void end_fully(struct kpar_launch *launch) {
  struct run *run = run_of(launch);
  if (run->swap) kpar_shadows_restore(launch, run->swap);
  if (run->loan) {
    kpar_loan_end(run->loan);
    kpar_memory_unlock();
  }
  if (!run->nested) kpar_hook_end_kernel(launch);
}

void kpar_end(struct kpar_launch *launch) {
  struct run *run = run_of(launch);
  if (launch->threaded) kpar_threads_end(&run->caller);
  if (run->swap || run->loan || kpar_hooked()) end_fully(launch);
}

void kpar_kernel_fail(const struct kpar_kernel *kernel, const char *problem) {
  kpar_fail("%s:%u: kernel %s: %s", kernel->file, kernel->line, kernel->name, problem);
}
