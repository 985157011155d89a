/* Marks a thread as being inside the runtime. */
#include "core/busy.h"

#include <pthread.h>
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

static _Thread_local int deferrals, cancel_state;

void kpar_defer_cancellation(void) {
  if (!deferrals++) pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
}

void kpar_allow_cancellation(void) {
  int state = cancel_state;
  if (!--deferrals) pthread_setcancelstate(state, NULL);
}
