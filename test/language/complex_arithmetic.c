// RUN: %same %s
/* Complex arithmetic on small Gaussian integers, so that every result is exact. */
#include <stdio.h>
#include <tgmath.h>
enum { N = 3001 };
struct wave {
  char tag;
  float complex z;
};
static struct wave w[N];
static double complex running[N];
static double complex turn(double complex z, int k) {
  while (k--) z *= I;
  return z;
}
int main(void) {
  double complex sum = 1 + 2 * I, product = 3, run = I, shift = 2 - I;
  long sizes = 0;
#pragma kpar parallel_reduce(+ : sum, sizes) reduce(* : product)
  for (int i = 0; i < N; i++) {
    double complex z = i % 7 + (i % 5 - 2) * I;
    double real = z; /* drops the imaginary part */
    _Bool nonzero = z;
    z = conj(z) * shift / (2 * I) + real + nonzero;
    __imag__ z += 1;
    w[i].z = z;
    sum += turn(z, i % 4) + (z == 1 + I);
    product *= i % 500 == 0 ? 1 + I : I;
    sizes += sizeof sqrt(1.0f) + 10 * sizeof fabs(w[i].z) + 100 * sizeof sqrt(i) +
             1000 * sizeof conj(w[i].z);
  }
#pragma kpar parallel_scan(+ : run)
  for (int i = 0; i < N; i++) {
    run += w[i].z;
#pragma kpar final
    running[i] = run;
  }
  printf("%ld %ld\n", (long)(2 * creal(sum)), (long)(2 * cimag(sum)));
  printf("%ld %ld %ld\n", (long)creal(product), (long)cimag(product), sizes);
  printf("%ld %ld\n", (long)(2 * creal(running[N / 2])), (long)(2 * cimag(run)));
  return 0;
}
