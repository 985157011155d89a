// A thread is cancelled only at its own cancellation points: not while it starts the runtime,
// launches a kernel, or has a fault served.
//
// RUN: %same %s -pthread
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 50000 };
static long seen;

static void step(long *a) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) a[i] += i;
}

static void *work(void *data) {
  long *a = data;
  pthread_cancel(pthread_self());
  step(a);
  seen += a[N / 2];
#pragma kpar fence
  pthread_testcancel();
  return NULL;
}

int main(void) {
  long *a = calloc(N, sizeof *a);
  for (int round = 0; round < 3; round++) {
    pthread_t worker;
    void *result;
    pthread_create(&worker, NULL, work, a);
    pthread_join(worker, &result);
    step(a);
    printf("%d %ld %ld\n", result == PTHREAD_CANCELED, seen, a[N - 1]);
  }
  free(a);
}
