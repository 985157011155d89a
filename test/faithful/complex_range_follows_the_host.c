// Options choose whether complex products and quotients survive infinities and large operands.
//
// RUN: %same %s -fcx-limited-range
// RUN: %same %s -fcx-fortran-rules
#include <complex.h>
#include <math.h>
#include <stdio.h>

static void show(double complex z) {
  if (isnan(creal(z)) && isnan(cimag(z)))
    puts("lost");
  else
    printf("%.6g %.6g\n", creal(z), cimag(z));
}

int main(void) {
  double complex z[] = {CMPLX(1e200, 1e200), CMPLX(INFINITY, NAN), CMPLX(1, 2)};
  double complex w[] = {CMPLX(1e200, 2e200), CMPLX(1, 1), CMPLX(3, -4)}, out[3][3];
#pragma kpar parallel_for
  for (int i = 0; i < 3; i++) {
    out[i][0] = z[i] / w[i];
    out[i][1] = z[i];
    out[i][1] *= w[i ? i : 2];
    out[i][2] = creal(z[2]) / w[i ? i : 2] * 2.0;
  }
  for (int i = 0; i < 3; i++)
    for (int k = 0; k < 3; k++) show(out[i][k]);
}
