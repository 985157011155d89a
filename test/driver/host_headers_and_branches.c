// A translated file sees the host compiler's macros, headers and #if branches, and OpenMP only if
// the user asked for it.
// RUN: %same %s -D_GNU_SOURCE -fconserve-stack
// RUN: %kparcc -fopenmp %s -o %t && %t | grep 'OpenMP 1'

#include <math.h>
#include <omp.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdio.h>
#include <tgmath.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif

#ifdef __clang__
enum { COMPILER = -1 };
#else
enum { COMPILER = __GNUC__ };
#endif

#ifdef _OPENMP
enum { OPENMP = 1 };
#else
enum { OPENMP = 0 };
#endif

int main(void) {
  atomic_int calls = 0;
  double sum = 0;
#pragma kpar parallel_reduce(+ : sum)
  for (int i = 0; i < 4; i++) sum += COMPILER * fabs(-1.0 * i);
  atomic_fetch_add(&calls, 1);
  printf("%g %d, OpenMP %d\n", sum, atomic_load(&calls), OPENMP);
}
