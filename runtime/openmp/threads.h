/* Makes OpenMP's threads run a loop as the thread that launched it would. */
#ifndef KPAR_OPENMP_THREADS_H
#define KPAR_OPENMP_THREADS_H

#include <errno.h>
#include <fenv.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>

/* What the workers take from the launching thread, and what they give back. Each thread has one. */
struct kpar_caller {
  /* Workers get this by value, and seldom need the rest, which would cost each a cache miss. */
  union kpar_brief {
    unsigned long word;
    struct {
      unsigned controls;
      short flags;
      bool has_mask;
    };
  } brief;
  femode_t mode;
  sigset_t mask;
  atomic_int raised; /* the floating-point exceptions that the workers add */
  atomic_int error;  /* what one of them has left in errno; or 0 */
};

/* Null if the loop may not use threads. Otherwise kpar_threads_end must follow. A loop that
 * `calls_out` gets the caller's signal mask too. */
struct kpar_caller *kpar_threads_begin(bool calls_out);

static inline void kpar_threads_end(const struct kpar_caller *caller) {
  int raised = atomic_load_explicit(&caller->raised, memory_order_relaxed);
  int error = atomic_load_explicit(&caller->error, memory_order_relaxed);
  if (raised) fesetexcept(raised);
  if (error) errno = error;
}

/* On every thread of the loop. The first returns false on the caller itself. */
bool kpar_thread_join(const struct kpar_caller *caller, union kpar_brief brief);
void kpar_thread_part(struct kpar_caller *caller);

#endif
