// RUN: %same %s
// RUN: %gpu-kparcc -O2 %s -o %t.gpu && %moves-at-most 9 %t.gpu
// Two heap arrays are swapped each step; the host reads a clock and prints a residual.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifndef N
#define N 262144
#define STEPS 100
#endif

static long step(const long *u, long *next) {
  long change = 0;
#pragma kpar parallel_reduce(+ : change)
  for (int i = 1; i < N - 1; i++) {
    next[i] = (u[i - 1] + 2 * u[i] + u[i + 1]) / 4;
    change += labs(next[i] - u[i]);
  }
  return change;
}

int main(void) {
  long *u = malloc(N * sizeof *u), *next = malloc(N * sizeof *next);
  for (long i = 0; i < N; i++) u[i] = next[i] = i * 7919 % 100003;
  struct timespec before, after;
  int backwards = 0;
  for (int t = 0; t < STEPS; t++) {
    clock_gettime(CLOCK_MONOTONIC, &before);
    long change = step(u, next);
    clock_gettime(CLOCK_MONOTONIC, &after);
    backwards += after.tv_sec < before.tv_sec;
    long *swap = u;
    u = next;
    next = swap;
    if (t % 20 == 0) printf("step %d changed %ld\n", t, change);
  }
  unsigned long sum = 0;
  for (int i = 0; i < N; i++) sum = sum * 31 + u[i];
  printf("sum %lu, clock went back %d times\n", sum, backwards);
  free(u);
  free(next);
}
