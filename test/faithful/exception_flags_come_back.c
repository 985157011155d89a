// After a loop, fetestexcept asks whether any iteration divided by zero; a late one did.
//
// RUN: %same %s --falls-back='tests exception flags'
#include <fenv.h>
#include <stdio.h>
enum { N = 40000 };
static double den[N], out[N];
__attribute__((noinline)) static void invert(void) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) out[i] = 1.0 / den[i];
}
int main(void) {
  for (int i = 0; i < N; i++) den[i] = N - 5 - i;
  feclearexcept(FE_ALL_EXCEPT);
  invert();
  printf("division by zero: %s, first %.6f\n", fetestexcept(FE_DIVBYZERO) ? "yes" : "no", out[0]);
}
