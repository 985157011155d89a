// Threads launch, use the same pages, call the system and allocate all at once, while a timer's
// handler writes to those pages too. No store is lost, and no call fails.
//
// RUN: %ok %s -pthread --no-racecheck='it loses track of launches while other threads wait'
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#ifndef ROUNDS
#define ROUNDS 60
#endif

enum { THREADS = 4, SLICE = 70001 };
static struct {
  atomic_long ticks;
  struct timespec times[THREADS];
  int slices[THREADS][SLICE];
} *block;
static atomic_long ticks, wrong;

static void on_tick(int number) { block->ticks += number == SIGALRM, ticks++; }

static void add(int *a, int n, const int *by) {
#pragma kpar parallel_for independent
  for (int i = 0; i < n; i++) a[i] += by[i % 3];
}

static void *work(void *number) {
  int *own = block->slices[(long)number], file = fileno(tmpfile());
  for (int round = 1; round <= ROUNDS; round++) {
    int *by = malloc(3 * sizeof *by);
    by[0] = by[1] = by[2] = 1;
    add(own, SLICE, by);
    free(by);
    long bytes = round % 3 ? 100 : SLICE * sizeof *own;
    wrong += clock_gettime(CLOCK_THREAD_CPUTIME_ID, &block->times[(long)number]) != 0;
    wrong += pwrite(file, own, bytes, 0) != bytes;
    memset(own, 0, bytes);
    wrong += pread(file, own, bytes, 0) != bytes;
    for (int i = SLICE - 1; i >= 0; i -= round % 2 ? 5000 : 1) wrong += own[i] != 2 * round - 1;
    add(own, SLICE, (int[]){1, 1, 1});
  }
  return NULL;
}

int main(void) {
  pthread_t threads[THREADS];
  block = calloc(1, sizeof *block);
  signal(SIGALRM, on_tick);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 2000}, {0, 2000}}, NULL);
  for (long i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, work, (void *)i);
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
  setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
  signal(SIGALRM, SIG_IGN);
  puts(wrong || ticks != block->ticks ? "wrong" : "ok");
  return 0;
}
