// RUN: %same %s
/* A section of a static array in another function covers fewer elements than the kernel uses. */
#include <stdio.h>
__attribute__((noinline)) static void scale(double *v, int n) {
#pragma kpar data copy(v[0 : n - 1])
  {
#pragma kpar parallel_for
    for (int i = 0; i < n; i++) v[i] *= 2;
  }
}
int main(void) {
  double v[3000];
  for (int i = 0; i < 3000; i++) v[i] = i;
  scale(v, 3000);
  printf("%.0f %.0f\n", v[2998], v[2999]);
}
