/* The lock under which tools run. It guards all of tools/, profiler/ and tuner/. */
#include "tools/lock.h"

#include "core/busy.h"

#include <pthread.h>
#include <time.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t woken = PTHREAD_COND_INITIALIZER;
static _Thread_local unsigned lock_depth;

void kpar_tools_lock(void) {
  kpar_defer_cancellation();
  if (lock_depth++ == 0) pthread_mutex_lock(&mutex);
}

void kpar_tools_unlock(void) {
  if (--lock_depth == 0) pthread_mutex_unlock(&mutex);
  kpar_allow_cancellation();
}

bool kpar_tools_sleep(int seconds) {
  if (lock_depth > 1) return false;
  struct timespec until;
  clock_gettime(CLOCK_REALTIME, &until);
  until.tv_sec += seconds;
  return pthread_cond_timedwait(&woken, &mutex, &until) == 0;
}

void kpar_tools_wake(void) { pthread_cond_broadcast(&woken); }

void kpar_tools_lock_after_fork(void) {
  if (lock_depth == 0) pthread_mutex_init(&mutex, NULL);
}
