// Build with -Ofast or -ffast-math: powf of a negative base to a whole power is still a number.
// RUN: %same %s -Ofast
#include <math.h>
#include <stdio.h>
static float x[5000], cube[5000];
int main(void) {
  for (int i = 0; i < 5000; i++) x[i] = i % 9 - 4.5f;
#pragma kpar parallel_for
  for (int i = 0; i < 5000; i++) cube[i] = powf(x[i], 3.0f);
  printf("%.1f %.1f\n", cube[1], cube[8]);
}
