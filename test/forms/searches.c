// A search gives the first match, and runs in parallel only if the later elements surely exist.
// RUN: %same %s
// RUN: %gpu-kparcc -w %s -o %t && env KPAR_PROFILE=1 %on-gpu %t 2>&1 | FileCheck %s --check-prefix=GPU
// GPU-DAG: first_in_block@
// GPU-DAG: before_sentinel@
// RUN: %kparcc -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=warning
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 5000, SIDE = 50 };
static int v[N];

static int first_in_array(int wanted) {
  int i;
#pragma kpar parallel_for
  for (i = N - 1; i >= 0; i -= 2) {
    int value = v[i];
    if (value == wanted) {
      printf("found %d\n", value);
      break;
    }
  }
  return i;
}

static int first_in_block(int count) {
  int *squares = malloc(count * sizeof *squares), found = -1;
  for (int i = 0; i < count; i++) squares[i] = i * i % 1000;
#pragma kpar parallel_for
  for (int i = 1; i < count; i++)
    if (squares[i] == 0) {
      found = i;
      break;
    }
  free(squares);
  return found;
}

static int before_sentinel(const int *values, int most) {
#pragma kpar parallel_for
  for (int i = 1; i < most; i++)
    if (values[i] == 0) return i;
  return -1;
}

static int divides(const int *values) {
#pragma kpar parallel_for
  for (int i = 1; i < N; i++)
    // CHECK: :[[@LINE+1]]:{{.*}} warning: this search runs in order
    if (74 / values[i] == 1) return i;
  return -1;
}

static void extremes(double start) {
  double least = start;
  int row = -1, column = -1, value = -1;
#pragma kpar parallel_reduce(minloc : least, row, column, value) collapse(2)
  for (int i = 0; i < SIDE; i++)
    for (int j = 0; j < SIDE; j++) {
      double distance = i == j ? NAN : abs(v[i * SIDE + j] - 50);
      if (distance < least) {
        row = i;
        least = distance;
        column = j;
        value = v[i * SIDE + j];
      }
    }
  printf("%g %d %d %d\n", least, row, column, value);
}

int main(void) {
  for (int i = 0; i < N; i++) v[i] = i * 37 % 997;
  printf("%d\n", first_in_array(42));
  printf("%d\n", first_in_array(-1));
  printf("%d %d %d\n", first_in_block(N), first_in_block(50), divides(v));
  printf("%d %d\n", before_sentinel(v, N), before_sentinel(v, INT_MAX));
  extremes(1e9);
  extremes(0);
  extremes(NAN);
}
