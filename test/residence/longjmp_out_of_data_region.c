// RUN: %same %s
/* A failed step leaves a data region by longjmp; the program resets the array and tries again. */
#include <setjmp.h>
#include <stdio.h>
enum { N = 10000 };
static jmp_buf retry;
static long u[N];
static void solve(int attempt) {
  for (int i = 0; i < N; i++) u[i] = attempt;
#pragma kpar data copy(u)
  for (int t = 0; t < 3; t++) {
#pragma kpar parallel_for
    for (int i = 0; i < N; i++) u[i] += i;
    if (attempt == 0 && t == 1) longjmp(retry, 1);
  }
}
int main(void) {
  if (setjmp(retry))
    solve(1);
  else
    solve(0);
  printf("%ld\n", u[N - 1]);
}
