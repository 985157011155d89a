// RUN: %same %s
// RUN: %same %s -fopenmp
// RUN: %kparcc %s -o %t && env OMP_NUM_THREADS=3 %t show | FileCheck %s --check-prefix=WITHOUT
// RUN: %kparcc -fopenmp %s -o %t && env OMP_NUM_THREADS=3 %t show | FileCheck %s --check-prefix=WITH
// WITHOUT: own threads 1, kernels run 1
// WITH: own threads 3, kernels run 3
#include <stdio.h>
#ifdef _OPENMP
#include <omp.h>
#else
static int omp_get_thread_num(void) { return 0; }
static int omp_get_num_threads(void) { return 1; }
#endif
enum { N = 30000 };
static int a[N], bins[7];

static long whole_sum(void) {
  long sum = 0;
#pragma kpar parallel_reduce(+ : sum)
  for (int i = 0; i < N; i++) sum += a[i];
  return sum;
}

int main(int argc, char **argv) {
  (void)argv;
  int threads = 0, right = 0;
#pragma omp parallel for
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) a[i] += i % 100;
#pragma kpar parallel_for
#pragma omp parallel for schedule(static)
  for (int i = 0; i < N; i++) {
#pragma omp atomic update
    bins[a[i] % 7]++;
  }
  long expected = whole_sum();
#pragma omp parallel reduction(+ : right)
  {
    if (omp_get_thread_num() == 0) threads = omp_get_num_threads();
    right += whole_sum() == expected;
  }
  if (argc > 1) printf("own threads %d, kernels run %d\n", threads, right);
  printf("%ld %d %d\n", expected, bins[3], right == threads);
  return 0;
}
