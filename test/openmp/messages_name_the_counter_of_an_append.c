// A message at run time shows the user's counter, and not the copy that the kernel works on.
// RUN: %gpu-kparcc --kpar-openmp %s -o %t
// RUN: %on-gpu %t 2>&1 | FileCheck %s
// CHECK: writes as 'list[next[i % 2]++]'
#include <stdio.h>

static int list[400];

int main(void) {
  int next[2] = {0, 1};
#pragma omp parallel for
  for (int i = 0; i < 400; i++) {
#pragma omp critical
    list[next[i % 2]++] = i;
  }
  printf("%d\n", next[1]);
}
