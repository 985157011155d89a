// RUN: %same %s -ffast-math
#include <float.h>
#include <stdio.h>

int main(void) {
  double low = DBL_MAX;
  float high = -FLT_MAX;
#pragma kpar reduce(min : low) reduce(max : high)
  for (int i = 0; i < 10000; i++) {
    low = low < 5 + i % 77 ? low : 5 + i % 77;
    if ((float)(-3 - i % 9) > high) high = (float)(-3 - i % 9);
  }
  printf("%g %g\n", low, high);
  return 0;
}
