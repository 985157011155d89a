// RUN: %same %s -pthread
// While kernels update the first part of a block, one thread counts in the second part and another
// waits in read for the third. After each kernel, four threads read its results at the same moment.
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { N = 100003, COUNTERS = 1500, INBOX = 2000, READERS = 4, STEPS = 40 };
static long *block, turns, received;
static int ends[2];
static atomic_int stop, stale;
static pthread_barrier_t gate;

static void *count(void *unused) {
  for (; !stop; turns++) {
    for (int i = 0; i < COUNTERS; i++) ((volatile long *)block)[N + i]++;
    usleep(50);
  }
  return unused;
}

static void *receive(void *unused) {
  char *inbox = (char *)(block + N + COUNTERS);
  for (long got; (got = read(ends[0], inbox + received, INBOX * sizeof(long) - received)) > 0;)
    received += got;
  return unused;
}

static void *check(void *unused) {
  for (int t = 1; t <= STEPS; t++) {
    pthread_barrier_wait(&gate);
    for (int i = 0; i < N; i += 64)
      if (block[i] != (long)t * (i + 1)) stale++;
    pthread_barrier_wait(&gate);
  }
  return unused;
}

int main(void) {
  long *u = block = calloc(N + COUNTERS + INBOX, sizeof *block), message[INBOX];
  pthread_t threads[READERS + 2];
  if (pipe(ends)) return 1;
  pthread_barrier_init(&gate, NULL, READERS + 1);
  for (int i = 0; i < READERS + 2; i++)
    pthread_create(&threads[i], NULL, i == 0 ? count : i == 1 ? receive : check, NULL);
  for (int i = 0; i < INBOX; i++) message[i] = i;
  for (int t = 1; t <= STEPS; t++) {
#pragma kpar parallel_for
    for (int i = 0; i < N; i++) u[i] += i + 1;
    if (t == STEPS / 2 && write(ends[1], message, sizeof message) != sizeof message) return 1;
    pthread_barrier_wait(&gate);
    pthread_barrier_wait(&gate);
  }
  stop = 1;
  close(ends[1]);
  for (int i = 0; i < READERS + 2; i++) pthread_join(threads[i], NULL);
  long lost = 0, wrong = 0;
  for (int i = 0; i < COUNTERS; i++) lost += u[N + i] != turns;
  for (int i = 0; i < INBOX; i++) wrong += u[N + COUNTERS + i] != i;
  printf("stale reads %d, lost counts %ld, received %ld, wrong %ld\n", stale > 0, lost, received,
         wrong);
}
