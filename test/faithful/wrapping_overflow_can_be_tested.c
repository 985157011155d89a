// With -fwrapv signed overflow wraps round, and a kernel tests for it.
// RUN: %same %s -fwrapv
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
int main(void) {
  int n = 3000, wrapped = 0, *x = malloc(n * sizeof *x);
  for (int i = 0; i < n; i++) x[i] = INT_MAX - i;
#pragma kpar parallel_reduce(+ : wrapped)
  for (int i = 0; i < n; i++) wrapped += x[i] + 1000 < x[i];
  printf("%d\n", wrapped);
}
