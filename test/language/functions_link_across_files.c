// RUN: %same %s %S/Inputs/functions.c
//
// From an archive and from a shared library.
// RUN: %cc %s %S/Inputs/functions.c -o %t.plain && %t.plain > %t.expected
// RUN: %gpu-kparcc -fPIC -c %S/Inputs/functions.c -o %t.o && rm -f %t.a && ar rcs %t.a %t.o
// RUN: %gpu-kparcc %s %t.a -o %t && %on-gpu %t | diff - %t.expected
// RUN: %gpu-kparcc -shared %t.o -o %t.so && %gpu-kparcc %s %t.so -o %t && %on-gpu %t | diff - %t.expected
//
// Without the directive only a GPU build fails, and the linker names the function.
// RUN: %cc -c %S/Inputs/functions.c -o %t.plain.o
// RUN: %kparcc %s %t.plain.o -o %t && %t | diff - %t.expected
// RUN: not %gpu-kparcc %s %t.plain.o -o %t 2>&1 | FileCheck %s
// CHECK: undefined {{.*}}deposit_needs_pragma_kpar_function
#include "Inputs/functions.h"
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  struct grid grid = {1000, calloc(1000, sizeof(long))};
  int amounts[2] = {5, 7};
  long sum = 0;
  for (gain = 1; gain < 4; gain++) {
#pragma kpar parallel_for
    for (int i = 0; i < grid.n; i++) deposit(&grid, i, amounts);
#pragma kpar parallel_reduce(+ : sum)
    for (int i = 0; i < grid.n; i++) sum += ++*cell(grid, i) * weight(i) + gain;
  }
  printf("%ld %ld %ld\n", sum, calls, grid.cells[999]);
  free(grid.cells);
  return 0;
}
