/* One run of a kernel, from kpar_begin to kpar_end. */
#include "kernels.h"

#include "backend.h"
#include "error.h"
#include "fallback.h"
#include "life.h"
#include "memory/host_kernels.h"
#include "memory/lock.h"
#include "memory/mirrors.h"
#include "tools/hooks.h"

#include <stdio.h>

/* The words of kpar_launch.state. */
enum { NESTED, SWAP, LOAN };

/* Waking the threads is worth it from this many light iterations on. */
enum { LIGHT_THREADED = 2048 };

static _Thread_local unsigned worker_depth;

void kpar_worker_enter(void) { worker_depth++; }
void kpar_worker_leave(void) { worker_depth--; }
bool kpar_in_worker(void) { return worker_depth > 0; }

__attribute__((cold, noinline)) static void start_for(const struct kpar_launch *launch) {
  char caller[1024];
  snprintf(caller, sizeof caller, "%s:%u: kernel %s", launch->kernel->file, launch->kernel->line,
           launch->name);
  kpar_start(caller);
}

static _Atomic enum { THREADS_UNUSED, THREADS_USED, THREADS_LOST } threads;

void kpar_kernels_after_fork(void) {
  if (threads == THREADS_USED) threads = THREADS_LOST;
}

static inline int worth_threads(const struct kpar_launch *launch) {
  unsigned long fewest = launch->kernel->flags & KPAR_KERNEL_LIGHT ? LIGHT_THREADED : 2;
  if (launch->trips < fewest || kpar_backend->kind == KPAR_BACKEND_SERIAL ||
      launch->kernel->flags & KPAR_KERNEL_IN_ORDER)
    return 0;
  if (threads == THREADS_UNUSED) threads = THREADS_USED;
  return threads == THREADS_USED;
}

__attribute__((noinline)) static int begin_fully(struct kpar_launch *launch) {
  const struct kpar_kernel *kernel = launch->kernel;
  launch->threaded = 0;
  if (worker_depth) return 0;
  if (kpar_phase != KPAR_RUNNING) start_for(launch);
  bool by_choice = kernel->flags & KPAR_KERNEL_ON_HOST;
  launch->on_host = !kpar_on_gpu() || by_choice || !kernel->symbol ||
                    !kernel->reach.module->image || kpar_phase == KPAR_EXITING;
  launch->threaded = launch->on_host && worth_threads(launch);
  kpar_hook_begin_kernel(launch);
  if (!kpar_separate_memory || !launch->trips) return 0;
  return kpar_on_gpu() || (!by_choice && kpar_any_resident);
}

int kpar_begin(struct kpar_launch *launch, struct kpar_kernel *kernel, const char *label,
               unsigned long trips) {
  launch->kernel = kernel;
  launch->name = label && *label ? label : kernel->name;
  launch->trips = trips;
  launch->on_host = 1;
  launch->state[NESTED] = worker_depth;
  launch->state[SWAP] = launch->state[LOAN] = 0;
  if (__builtin_expect(
          kpar_phase != KPAR_RUNNING || worker_depth || kpar_separate_memory || kpar_hooked(), 0))
    return begin_fully(launch);
  launch->threaded = worth_threads(launch);
  return 0;
}

void kpar_submit(struct kpar_launch *launch) {
  if (!launch->on_host) {
    kpar_memory_lock((struct kpar_task){.launch = launch});
    struct kpar_loan *loan = NULL;
    launch->on_host = !kpar_offload(launch, &loan);
    launch->threaded = launch->on_host && worth_threads(launch);
    launch->state[LOAN] = (uintptr_t)loan;
    if (!loan) kpar_memory_unlock();
  } else if (kpar_on_gpu()) {
    kpar_host_kernel_vet(launch);
  } else {
    launch->state[SWAP] = (uintptr_t)kpar_shadows_swap(launch);
  }
}

__attribute__((noinline)) static void end_fully(struct kpar_launch *launch) {
  if (launch->state[SWAP]) kpar_shadows_restore(launch, kpar_pointer(launch->state[SWAP]));
  if (launch->state[LOAN]) {
    kpar_loan_end(kpar_pointer(launch->state[LOAN]));
    kpar_memory_unlock();
  }
  if (!launch->state[NESTED]) kpar_hook_end_kernel(launch);
}

void kpar_end(struct kpar_launch *launch) {
  if (launch->state[SWAP] || launch->state[LOAN] || kpar_hooked()) end_fully(launch);
}

void kpar_kernel_fail(const struct kpar_kernel *kernel, const char *problem) {
  kpar_fail("%s:%u: kernel %s: %s", kernel->file, kernel->line, kernel->name, problem);
}
