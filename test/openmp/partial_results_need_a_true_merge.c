// A kernel leaves a whole sum with thread 0. So a loop stays if its merge could tell that.
// RUN: %same %s -fopenmp --kpar-openmp
// RUN: %kparcc --kpar-openmp --kpar-explain --kpar-emit=cuda %s 2>&1 >/dev/null \
// RUN:   | grep ': stays' | FileCheck %s --implicit-check-not=': stays'
#include <omp.h>
#include <stdio.h>

enum { N = 300, THREADS = 3 };
static long a[N], results[6], slots[THREADS], kept[THREADS], highest[THREADS];

static void sums(void) {
#pragma omp parallel num_threads(THREADS)
  {
    long count = 0, large = 0, weighed = 0, own = 0;
    // CHECK: :[[@LINE+1]]: stays OpenMP: each thread's part of 'count'
#pragma omp for
    for (int i = 0; i < N; i++) count++;
    if (count > 0) {
#pragma omp atomic
      results[0]++;
    }
    // CHECK: :[[@LINE+1]]: stays OpenMP: each thread's part of 'large'
#pragma omp for
    for (int i = 0; i < N; i++) large += a[i];
    if (large > 10000) {
#pragma omp atomic
      results[1] += large;
    }
    // CHECK: :[[@LINE+1]]: stays OpenMP: each thread's part of 'weighed'
#pragma omp for
    for (int i = 0; i < N; i++) weighed += a[i];
#pragma omp atomic
    results[2] += weighed * omp_get_thread_num();
    // CHECK: :[[@LINE+1]]: stays OpenMP: each thread's part of 'own'
#pragma omp for
    for (int i = 0; i < N; i++) own += a[i];
#pragma omp critical
    kept[omp_get_thread_num()] += own;
    // CHECK: :[[@LINE+1]]: stays OpenMP: each thread's part of 'slots'
#pragma omp for
    for (int i = 0; i < N; i++) slots[omp_get_thread_num()] += a[i];
  }
  for (int thread = 0; thread < THREADS; thread++) results[3] += thread * slots[thread];
}

static void left_out(void) {
  long total = 0, others[THREADS] = {0};
#pragma omp parallel num_threads(THREADS)
  {
    long mine = 0;
    // CHECK: :[[@LINE+1]]: stays OpenMP: each thread's part of 'mine'
#pragma omp for
    for (int i = 0; i < N; i++) mine += a[i];
    if (omp_get_thread_num() != 1) {
#pragma omp atomic
      total += mine;
    }
    // CHECK: :[[@LINE+1]]: stays OpenMP: each thread's part of 'others'
#pragma omp for
    for (int i = 0; i < N; i++) others[omp_get_thread_num()]++;
  }
  for (int thread = 1; thread < THREADS; thread++) total += others[thread];
  printf("%ld\n", total);
}

static void selections(void) {
  long longest = 0;
#pragma omp parallel num_threads(THREADS) reduction(max : longest)
  {
    long found = 0, any = 0, high = 0;
    // CHECK: :[[@LINE+1]]: stays OpenMP: each thread's part of 'found'
#pragma omp for
    for (int i = 0; i < N; i++)
      if (a[i] % 10 == 3) found = 1;
#pragma omp atomic
    results[4] += found;
#pragma omp for
    for (int i = 0; i < N; i++)
      if (a[i] == 250) any = 1;
#pragma omp atomic
    results[5] |= any;
    // CHECK: :[[@LINE+1]]: stays OpenMP: each thread's part of 'high'
#pragma omp for
    for (int i = 0; i < N; i++)
      if (a[i] > high) high = a[i];
#pragma omp critical
    highest[omp_get_thread_num()] = high;
    // CHECK: :[[@LINE+1]]: stays OpenMP: each thread's part of 'longest'
#pragma omp for
    for (int i = 0; i < N; i++) longest++;
  }
  printf("%ld\n", longest);
}

int main(void) {
#pragma omp parallel for
  for (int i = 0; i < N; i++) a[i] = i;
  sums();
  left_out();
  selections();
  for (int i = 0; i < 6; i++) printf("%ld\n", results[i]);
  printf("%ld %ld\n", kept[1], highest[1]);
}
