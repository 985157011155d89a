/* Marks a thread as being inside the runtime. */
#include "core/busy.h"

#include <signal.h>

_Thread_local unsigned kpar_busy;
_Thread_local volatile uint64_t kpar_held_signals;

void kpar_deliver_signals(void) {
  uint64_t held = __atomic_exchange_n(&kpar_held_signals, 0, __ATOMIC_RELAXED);
  sigset_t signals;
  sigemptyset(&signals);
  for (; held; held &= held - 1) sigaddset(&signals, __builtin_ctzll(held) + 1);
  pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
}
