// RUN: %same %s -fopenmp --host-only='its kernels are on(host)'
// RUN: %kparcc -O2 -fopenmp %s -o %t && env OMP_NUM_THREADS=4 %t 2>&1 | not grep kpar:
#include <omp.h>
#include <stdio.h>

enum { N = 4000 };
static int order[N];
static long sums[N], tallies[256];

static void add(long *sum, int value) {
#pragma omp critical
  *sum += value;
}

static void fill(long *row, int first) {
#pragma omp parallel for
  for (int k = 0; k < 100; k++) row[k] += first + k;
}

int main(void) {
  long total = 0;
  for (int i = 0; i < N; i++) order[i] = i * 389 % N;
#pragma kpar parallel_for on(host)
  for (int i = 0; i < N; i++) {
    add(&sums[order[i] % 3], i);
#pragma omp critical
    sums[3 + order[i] % 3] += 1;
    tallies[omp_get_thread_num()] += i;
  }
#pragma kpar parallel_for on(host)
  for (int i = 1; i < 2; i++) fill(&sums[order[i]], i);
  for (int i = 0; i < N; i++) total += (i + 1) * sums[i] + (i < 256 ? tallies[i] : 0);
  printf("%ld\n", total);
}
