// Each iteration gets a copy of a thread's work buffer, however its size and allocator are spelled.
// OpenMP's header is left out, as in many older codes.
// RUN: %same %s -fopenmp --kpar-openmp
// RUN: %kparcc --kpar-openmp --kpar-explain --kpar-emit=cuda %s 2>&1 >/dev/null \
// RUN:   | FileCheck %s --implicit-check-not=': stays' --implicit-check-not='runs in order'
// CHECK-COUNT-5: : kernel
#include <stdio.h>
#include <stdlib.h>

int omp_get_thread_num(void);

enum { N = 200, THREADS = 3 };
static int out[N];

struct problem {
  int groups;
};

static void *checked_malloc(size_t bytes) {
  void *block = malloc(bytes);
  if (!block) abort();
  return block;
}

static int weigh(int *work, int count, int seed) {
  int sum = 0;
  for (int g = 0; g < count; g++) work[g] = seed + g;
  for (int g = 0; g < count; g++) sum += g * work[count - 1 - g];
  return sum;
}

static void sweep(const struct problem *problem, int *slots) {
#pragma omp parallel num_threads(THREADS)
  {
    int length = problem->groups;
    int *plain = malloc(problem->groups * sizeof *plain), *aligned = aligned_alloc(64, 64);
    int *checked = checked_malloc(length * sizeof(int));
    int *slot = slots + omp_get_thread_num() * problem->groups;
    length = 1;
#pragma omp for
    for (int i = 0; i < N; i++) out[i] = weigh(plain, problem->groups, i);
#pragma omp for
    for (int i = 0; i < N; i++) out[i] += weigh(aligned, 16, i);
#pragma omp for
    for (int i = 0; i < N; i++) out[i] += weigh(checked, problem->groups, length);
#pragma omp for schedule(dynamic)
    for (int i = 0; i < N; i++) out[i] += weigh(slot, problem->groups, -i);
    free(plain);
    free(aligned);
    free(checked);
  }
}

int main(void) {
  int slots[THREADS * 9] = {0};
  long sum = 0;
  sweep(&(struct problem){9}, slots);
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < N; i++) sum += (long)out[i] * i;
  printf("%ld\n", sum);
}
