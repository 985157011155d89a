// The macros of <tgmath.h> choose the function that the system's header would, and add no warning.
// RUN: %same %s -std=c11 -Wall -Wextra -Wpedantic -Wshadow -Werror
// RUN: %if clang %{ %kparcc --kpar-cc=%clang -fsyntax-only -Wall -Wextra -Werror %s %}
#include <stdio.h>
#include <tgmath.h>

enum { N = 20 };
#define SIZES(x, y)                                                                                \
  (sizeof sqrt(x) + 3 * sizeof pow(x, y) + 5 * sizeof fabs(x) + 7 * sizeof conj(y) +               \
   11 * sizeof creal(x) + 13 * sizeof carg(y))
#define REAL_SIZES(x, y)                                                                           \
  (SIZES(x, y) + 17 * sizeof fmax(x, y) + 19 * sizeof fma(x, x, y) + 23 * sizeof ldexp(x, 1))

int main(void) {
  static double out[N][6];
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) {
    float f = (float)i + 0.25F;
    double d = i * i;
    char c = (char)i;
    double complex z = d * I;
    int part, once = 0;
    out[i][0] = REAL_SIZES(f, f) + 1e3 * REAL_SIZES(f, i) + 1e6 * REAL_SIZES(c, d);
    out[i][1] = SIZES(f * I, f) + 1e3 * SIZES(f, z) + 1e6 * SIZES(f * I, c);
    out[i][2] = sqrt(f);
    out[i][3] = sqrt(i) + floor(fabs(fmin(-f, sqrt(sqrt(d * d)))));
    out[i][4] = round(fabs(z) + cimag(conj(z)) + cimag(f) + 100 * creal(sqrt(-d + 0 * I) * I));
    out[i][5] = frexp(f, &part) + remquo(d, 7, &part) + lround(f) + fabs(once++);
    out[i][5] += once;
  }
  for (int i = 0; i < N; i++)
    for (int j = 0; j < 6; j++) printf("%a%c", out[i][j], j < 5 ? ' ' : '\n');
  printf("%zu %.0Lf\n", sizeof pow(1.0F, 1.0L), sqrt(16.0L));
  return 0;
}
