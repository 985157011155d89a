/* Marks a thread as being inside the runtime, the allocator or the GPU's driver.
 *
 * A signal handler may use data that only the device has, and fetching it needs locks that the
 * interrupted code may hold. So a signal that arrives meanwhile is held back until the thread
 * leaves. The wrappers of the C library also pass a busy thread's calls straight on. */
#ifndef KPAR_CORE_BUSY_H
#define KPAR_CORE_BUSY_H

#include <stdatomic.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

extern _Thread_local unsigned kpar_busy;

/* Bit n - 1 is set if signal n is pending, and blocked for this reason alone. */
extern _Thread_local volatile uint64_t kpar_held_signals;

void kpar_deliver_signals(void);

/* Round work that makes system calls while it holds a lock: a thread that was cancelled there would
 * never give the lock back. Pairs may nest. */
void kpar_defer_cancellation(void);
void kpar_allow_cancellation(void);

#pragma GCC visibility pop

static inline void kpar_busy_begin(void) {
  kpar_busy++;
  atomic_signal_fence(memory_order_seq_cst);
}

static inline void kpar_busy_end(void) {
  atomic_signal_fence(memory_order_seq_cst);
  kpar_busy--;
  atomic_signal_fence(memory_order_seq_cst);
  if (__builtin_expect(kpar_held_signals != 0, 0) && !kpar_busy) kpar_deliver_signals();
}

#endif
