// RUN: %gpu-kparcc -O2 %s -o %t && %moves-at-most 2 %t
#include <stdlib.h>

int main(void) {
  const long first = 300000000, count = 1000;
  double *a = calloc(first + count, sizeof *a);
  for (long i = 0; i < first; i += 1 << 26) a[i] = 1;
#pragma kpar parallel_for
  for (long i = first; i < first + count; i++) a[i] += 2;
  return a[first] != 2 || a[0] != 1;
}
