// RUN: %same %s
// RUN: %gpu-kparcc -O2 %s -o %t.gpu && %moves-at-most 10 %t.gpu
// A sparse iteration on file-scope arrays of odd sizes, passed by pointer. The host changes small
// file-scope variables between kernels.
#include <stdio.h>

#ifndef N
#define N 60001
#define STEPS 80
#endif
enum { PER_ROW = 5 };

static int rounds;
static int column[N * PER_ROW + 1];
static long value[N * PER_ROW + 1];
static long largest[3];
static long x[N + 3];
static long y[N + 3];
static long total;

static void multiply(const int *columns, const long *values, const long *in, long *out) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) {
    long sum = 0;
    for (int k = i * PER_ROW; k < (i + 1) * PER_ROW; k++) sum += values[k] * in[columns[k]];
    out[i] = sum;
  }
}

static long normalise(const long *in, long *out) {
  long most = 1;
#pragma kpar parallel_reduce(max : most)
  for (int i = 0; i < N; i++)
    if (in[i] > most) most = in[i];
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) out[i] = in[i] * 1000000 / most + i % 7;
  return most;
}

int main(void) {
  for (long k = 0; k < N * PER_ROW; k++) {
    column[k] = (k / PER_ROW + k % PER_ROW * 37) % N;
    value[k] = 1 + k * 13 % 17;
  }
  for (int i = 0; i < N; i++) x[i] = 1000 + i % 11, y[i] = 0;
  for (int t = 0; t < STEPS; t++) {
    multiply(column, value, x, y);
    total += largest[rounds++ % 3] = normalise(y, x);
  }
  unsigned long sum = 0;
  for (int i = 0; i < N; i++) sum = sum * 31 + x[i];
  printf("%d rounds, total %ld, last %ld, sum %lu\n", rounds, total, largest[0], sum);
}
