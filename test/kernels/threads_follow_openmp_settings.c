// RUN: %kparcc -fopenmp %s -o %t
// RUN: env OMP_NUM_THREADS=3 %t | FileCheck %s --match-full-lines
// RUN: env OMP_NUM_THREADS=3 KPAR_BACKEND=serial %t | FileCheck %s --check-prefix=SERIAL
// CHECK: 3 threads
// CHECK-NEXT: 5 threads
// SERIAL-COUNT-2: 1 threads
#include <omp.h>
#include <pthread.h>
#include <stdio.h>

/* A static schedule gives each thread one run of iterations. */
static void count_threads(void) {
  enum { N = 30000 };
  static pthread_t owners[N];
#pragma kpar parallel_for on(host) schedule(static)
  for (int i = 0; i < N; i++) owners[i] = pthread_self();
  int runs = 1;
  for (int i = 1; i < N; i++) runs += !pthread_equal(owners[i], owners[i - 1]);
  printf("%d threads\n", runs);
}

int main(void) {
  count_threads();
  omp_set_num_threads(5);
  count_threads();
  return 0;
}
