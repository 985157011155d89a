// A sum of negative zeros is -0.0 in every kind of loop and target.
// RUN: %same %s
#include <complex.h>
#include <stdio.h>

enum { N = 5000, BINS = 100 };
static float zero[N], prefix[N], rows[50];

int main(void) {
  float single = -0.0F, scanned = -0.0F, few[2] = {-0.0F, -0.0F};
  double many[BINS];
  double complex both = CMPLX(-0.0, -0.0);
  for (int b = 0; b < BINS; b++) many[b] = -0.0;
#pragma kpar parallel_reduce(+ : single, both)
  for (int i = 0; i < N; i++) {
    single -= zero[i];
    both -= CMPLX(zero[i], zero[i]);
  }
#pragma kpar parallel_reduce(+ : few, many)
  for (int i = 0; i < N; i++) {
    few[i % 2] -= zero[i];
    many[i % BINS] -= zero[i];
  }
#pragma kpar parallel_scan(+ : scanned)
  for (int i = 0; i < N; i++) {
    scanned -= zero[i];
#pragma kpar final
    prefix[i] = scanned;
  }
#pragma kpar team
  for (int r = 0; r < 50; r++) {
    float sum = -0.0F;
#pragma kpar parallel_reduce(+ : sum)
    for (int c = 0; c < 100; c++) sum -= zero[r * 100 + c];
    rows[r] = sum;
  }
  printf("%g %g %g %g %g %g %g\n", single, creal(both), cimag(both), few[1], many[7], prefix[N - 1],
         rows[49]);
}
