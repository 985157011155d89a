// RUN: %same %s
/* The launch computes a size in the types that the kernel does. */
#include <stdio.h>

int main(int argc, char **argv) {
  (void)argv;
  unsigned seed = (unsigned)argc;
  double out[4];
#pragma kpar team
  for (int t = 0; t < 4; t++) {
    int count = (int)((seed - 2U) % 100U);
    double work[count];
#pragma kpar parallel_for
    for (int j = 0; j < count; j++) work[j] = j + t;
    out[t] = work[count - 1] + work[0];
  }
  printf("%g\n", out[3]);
  return 0;
}
