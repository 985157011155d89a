// A kernel stores addresses as integer handles, which the host then compares with its own.
//
// RUN: %same %s --falls-back='stores addresses as integers'
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
int main(void) {
  int n = 5000, good = 0;
  double *x = calloc(n, sizeof *x);
  uintptr_t *handle = malloc(n * sizeof *handle);
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) x[i] = i, handle[i] = (uintptr_t)&x[i];
  for (int i = 0; i < n; i++) good += handle[i] == (uintptr_t)&x[i];
  printf("%d\n", good);
}
