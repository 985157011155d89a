// RUN: %same %s
// RUN: %gpu-kparcc -O2 %s -o %t.gpu && %moves-at-most 20 %t.gpu
// Arrays are carved from one block. Each step the host clears one with memset and saves another
// with memcpy; neither call should move the array over the bus.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef N
#define N 250000
#define STEPS 50
#endif

int main(void) {
  long *block = malloc(3L * N * sizeof *block);
  long *weight = block, *slope = block + N, *previous = block + 2L * N;
  for (long i = 0; i < 3L * N; i++) block[i] = i * 7919 % 10007;
  long moved = 0;
  for (int t = 0; t < STEPS; t++) {
    memset(slope, 0, N * sizeof *slope);
    memcpy(previous, weight, N * sizeof *weight);
#pragma kpar parallel_for
    for (int i = 1; i < N - 1; i++) slope[i] += weight[i - 1] - 2 * weight[i] + weight[i + 1];
#pragma kpar parallel_reduce(+ : moved)
    for (int i = 0; i < N; i++) {
      weight[i] += slope[i] / 4;
      moved += labs(weight[i] - previous[i]);
    }
  }
  unsigned long sum = 0;
  for (long i = 0; i < 3L * N; i++) sum = sum * 31 + block[i];
  printf("moved %ld, sum %lu\n", moved, sum);
  free(block);
}
