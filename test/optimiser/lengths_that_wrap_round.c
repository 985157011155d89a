// RUN: %same %s -ffp-contract=off
#include <stdio.h>
#include <stdlib.h>

enum { N = 20, WIDTH = 40, ROOM = 2 * N * WIDTH };

// The tail of a ring has wrapped round, and its head has not.
static void triangle(double *x, unsigned head, unsigned tail) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++)
    for (int j = i; j < (int)(tail - head); j++) x[i * WIDTH + j] += 1;
}

static void halves(double *x, unsigned head, unsigned tail) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++)
    for (int j = 0; j < (int)(tail - head + i) / 2; j++) x[i * WIDTH + j] += 1;
}

static void wide_halves(double *x, unsigned head, unsigned tail) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++)
    for (int j = i; j < (long)(int)(tail - head) / 2; j++) x[i * WIDTH + j] += 1;
}

// The two pointers overlap, so the host may not use tiles.
static void product(double *to, const double *from, const double *by, unsigned back) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++)
    for (int j = 0; j < WIDTH; j++) {
      double sum = 0;
      for (unsigned k = 1; k < WIDTH; k++) sum += from[i * WIDTH + k + back] * by[k * WIDTH + j];
      to[i * WIDTH + j] = sum / 64;
    }
}

int main(int argc, char **argv) {
  (void)argv;
  double *x = calloc(ROOM, sizeof *x), *by = malloc(ROOM * sizeof *by), total = 0;
  for (int i = 0; i < ROOM; i++) by[i] = i % 3;
  for (int round = 0; round < 2; round++) {
    triangle(x, -argc, WIDTH - argc);
    halves(x, -argc, WIDTH - argc);
    wide_halves(x, -argc, WIDTH - argc);
    product(x, x + 1, by, -argc);
  }
  for (int i = 0; i < ROOM; i++) total += x[i] * i;
  printf("%a\n", total);
  free(x), free(by);
}
