// Serial loops round short `omp for` loops become one kernel, but only if they are independent.
// RUN: %same %s -fopenmp --kpar-openmp
// RUN: %kparcc --kpar-openmp --kpar-explain --kpar-emit=cuda %s 2>%t.explained >/dev/null
// RUN: grep -v '^ ' %t.explained | FileCheck %s --implicit-check-not=:
#include <stdio.h>

enum { SIDE = 12 };
static int n = SIDE - 1, in[SIDE][SIDE][SIDE], out[SIDE][SIDE][SIDE], line[SIDE], last_j[SIDE];

static void independent(void) {
  int i, j, k, t;
  // CHECK: {{.*}}:[[@LINE+1]]: kernel {{.*}}
  for (j = 1; j < n; j++)
    for (k = 1; k < n; k++) {
#pragma omp for
      for (i = 0; i <= n - 1; i++) {
        t = i * j + k;
        line[i] = in[i][j][k] = t * t;
      }
#pragma omp for
      for (i = 1; i < n - 1; i++) out[i][j][k] = line[i - 1] + 2 * line[i + 1];
    }
}

static void dependent(void) {
  int i, j;
  for (j = 1; j < n; j++) {
    // CHECK: {{.*}}:[[@LINE+1]]: kernel {{.*}}
#pragma omp for
    for (i = 0; i < n; i++) out[i][j][1] += out[i][j - 1][1];
  }
  /* Each round reads an element that the one before has left. */
  for (j = 1; j < n; j++) {
    // CHECK: {{.*}}:[[@LINE+1]]: kernel {{.*}}
#pragma omp for
    for (i = 0; i < j; i++) line[i] = in[i][j][2] + 1;
    // CHECK: {{.*}}:[[@LINE+1]]: kernel {{.*}}
#pragma omp for
    for (i = 0; i < n; i++) out[i][j][2] = line[i];
  }
  /* Every thread needs the last value of j. */
  for (j = 0; j < n; j++) {
    // CHECK: {{.*}}:[[@LINE+1]]: kernel {{.*}}
#pragma omp for
    for (i = 0; i < n; i++) out[i][j][3]++;
  }
  // CHECK: {{.*}}:[[@LINE+1]]: kernel {{.*}}
#pragma omp for
  for (i = 0; i < n; i++) last_j[i] = j;
}

int main(void) {
  unsigned long hash = 0;
  // CHECK: {{.*}}:[[@LINE+1]]: kernel {{.*}}
#pragma omp parallel for
  for (int i = 0; i < SIDE; i++) line[i] = 77;
#pragma omp parallel
  {
    independent();
    dependent();
  }
  for (int i = 0; i < SIDE; i++) {
    hash = hash * 31 + (unsigned)(line[i] + last_j[i]);
    for (int k = 0; k < SIDE * SIDE; k++) hash = hash * 31 + (unsigned)out[i][k / SIDE][k % SIDE];
  }
  printf("%lu\n", hash);
}
