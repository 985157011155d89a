// A kernel runs the `parallel for` of a called function in order, as a thread runs a nested region.
// RUN: %same %s -fopenmp --kpar-openmp
// RUN: %kparcc --kpar-openmp --kpar-explain --kpar-emit=cuda %s 2>&1 >/dev/null \
// RUN:   | grep -E ': (stays|runs in order)' | FileCheck %s --implicit-check-not=': '
#include <stdio.h>

enum { N = 200, M = 6 };
static int rows[N][M], out[N];

static int sum_of(const int *values, int count) {
  int sum = 0, k = 1000, square = 7;
#pragma omp parallel for reduction(+ : sum) private(square)
  for (k = 0; k < count; k++) {
    square = values[k] * values[k] % 100;
    sum += square;
  }
  return sum + k + square;
}

static void raise_by(int *values, int count, int amount) {
  int k;
#pragma omp parallel for if (count > 50)
  for (k = 0; k < count; k++) values[k] += amount;
}

static int index_after(int *values, int count) {
  int k = 9;
#pragma omp parallel for if (count > 50)
  for (k = 0; k < count; k++) values[k]++;
  return k;
}

static int flag_or(const int *values, int count, int least) {
#pragma omp parallel for reduction(max : least) if (count > 50)
  for (int k = 0; k < count; k++)
    if (values[k] > 0) least = 1;
  return least;
}

static int teams_asked_for(int *values, int count) {
  int asked = 0;
#pragma omp parallel for num_threads(++asked) if (count > 50)
  for (int k = 0; k < count; k++) values[k]++;
  return asked;
}

static void clear(int *values) {
#pragma omp parallel for
  for (int k = 0; k < M; k++) values[k] = k;
}

int main(void) {
#pragma omp parallel for
  for (int i = 0; i < N; i++) {
    static int steps[] = {3, 1, 4};
    clear(rows[i]);
    raise_by(rows[i], M, i + steps[i % 3]);
    out[i] = sum_of(rows[i], M);
  }
  // CHECK: :[[@LINE+1]]: stays OpenMP: a called function's loop needs OpenMP's threads
#pragma omp parallel for
  for (int i = 0; i < N; i++) out[i] += index_after(rows[i], M);
  // CHECK: :[[@LINE+1]]: stays OpenMP: a called function's loop needs OpenMP's threads
#pragma omp parallel for
  for (int i = 0; i < N; i++) out[i] += flag_or(rows[i], M, 7);
  // CHECK: :[[@LINE+1]]: stays OpenMP: a called function's loop needs OpenMP's threads
#pragma omp parallel for
  for (int i = 0; i < N; i++) out[i] += teams_asked_for(rows[i], M);
    // What is wrong with a caller does not cost the called loop its own kernel.
    // CHECK: :[[@LINE+1]]: {{stays OpenMP|runs in order}}: {{.*}}'out'
#pragma omp parallel for
  for (int i = 0; i < N; i++) raise_by(out, N, 0);
  raise_by(out, N, 5);
  printf("%d %d\n", sum_of(out, N), sum_of(rows[N - 1], M));
}
