// How much of its working space an iteration fills may depend on its data. But what one iteration
// leaves for its neighbours keeps the loop on its threads.
// RUN: %same %s -fopenmp --kpar-openmp
// RUN: %kparcc --kpar-openmp --kpar-explain --kpar-emit=cuda %s 2>&1 >/dev/null \
// RUN:   | grep -E ': (stays|runs in order)' | FileCheck %s --implicit-check-not=': '
#include <stdio.h>
#include <stdlib.h>

enum { N = 300, M = 10, THREADS = 3 };
static int a[N][M], out[N];

static void lists(int length) {
#pragma omp parallel num_threads(THREADS)
  {
    int *near = malloc(length * sizeof *near), *zeroed = calloc(length, sizeof *zeroed), odd[M];
#pragma omp for
    for (int i = 0; i < N; i++) {
      int count = 0, odds = 0;
      for (int k = 0; k < length; k++) {
        if (a[i][k] < 5) near[count++] = k;
        if (a[i][k] % 2) odd[odds++] = k;
      }
      for (int k = 0; k < count; k++) out[i] += k * near[k];
      for (int k = 0; k < odds; k++) out[i] += k * odd[k];
    }
#pragma omp for
    for (int i = 0; i < N; i++) {
      if (a[i][0] < 3) continue;
      for (int k = 0; k < length; k++) zeroed[k] = a[i][k];
      for (int k = 0; k < length; k++) out[i] += k * zeroed[length - 1 - k];
    }
    free(near);
    free(zeroed);
  }
}

static void neighbours(void) {
#pragma omp parallel num_threads(THREADS)
  {
    int *heap = malloc(M * sizeof *heap), row[M], sign;
    // CHECK: :[[@LINE+1]]: stays OpenMP: 'heap' differs between threads
#pragma omp for
    for (int i = 0; i < N; i++) {
      if (i % M == 0)
        for (int k = 0; k < M; k++) heap[k] = a[i][k];
      out[i] += heap[i % M];
    }
    // CHECK: :[[@LINE+1]]: stays OpenMP: each thread has its own 'row'
#pragma omp for
    for (int i = 0; i < N; i++) {
      if (i % M == 0)
        for (int k = 0; k < M; k++) row[k] = a[i][k];
      out[i] += row[i % M];
    }
    // CHECK: :[[@LINE+1]]: stays OpenMP: each thread has its own 'sign'
#pragma omp for
    for (int i = 0; i < N; i++) {
      if (i % M == 0)
        sign = 1;
      else
        sign = -sign;
      out[i] += sign;
    }
    free(heap);
  }
}

// The threads find that their pointers differ, so the loop need not run in order.
static void hidden_buffers(void) {
#pragma omp parallel num_threads(THREADS)
  {
    struct {
      int *values;
    } work = {malloc(M * sizeof(int))};
#pragma omp for schedule(dynamic)
    for (int i = 0; i < N; i++) {
      work.values[a[i][1]] = i;
      out[i] += work.values[a[i][1]];
    }
    free(work.values);
  }
}

int main(void) {
  long sum = 0;
#pragma omp parallel for
  for (int i = 0; i < N; i++)
    for (int k = 0; k < M; k++) a[i][k] = (i * 7 + k * k) % 13 % M;
  lists(M);
  neighbours();
  hidden_buffers();
  for (int i = 0; i < N; i++) sum += (long)out[i] * i;
  printf("%ld\n", sum);
}
