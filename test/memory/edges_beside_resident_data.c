// RUN: %same %s
/* End pointers, one-based arrays and rows next to other objects, and a return from a region. */
#include <stdio.h>
#include <stdlib.h>
enum { N = 16 };

static __attribute__((noinline)) void from_the_end(double *end, const double *x) {
#pragma kpar parallel_for
  for (int i = 1; i <= N; i++) end[-i] += x[i - 1];
}

static __attribute__((noinline)) void from_one(double *y, const double *x) {
#pragma kpar parallel_for
  for (int i = 1; i <= N; i++) y[i] += x[i];
}

static double last_after_a_step(double *u) {
#pragma kpar data copy(u)
  {
#pragma kpar parallel_for
    for (int i = 0; i < N; i++) u[i] += 1;
    return u[N - 1];
  }
}

int main(void) {
  /* Either array may come first on the stack. */
  double a[N] = {1, [N - 1] = 2}, b[N] = {3, [N - 1] = 4};
#pragma kpar data copy(a)
  from_the_end(b + N, a), from_one(a - 1, b - 1);
#pragma kpar data copy(b)
  from_the_end(a + N, b), from_one(b - 1, a - 1);

  double *before = calloc(N, sizeof *before), (*block)[N] = calloc(N, sizeof *block);
  double(*rows)[N] = block - 1;
#pragma kpar parallel_for
  for (int i = 1; i <= N; i++) rows[i][1] = i;
  printf("%g %g %g %g\n", a[N - 1], b[N - 1], rows[N][1], last_after_a_step(before));
  free(before);
  free(block);
  return 0;
}
