// RUN: %same %s
/* Constants keep their addresses, and members and scalars may be reached under two names. */
#include <stdio.h>
#include <stdlib.h>
static const double table[4] = {1, 2, 3, 4};
static const struct material {
  double density;
} water = {1}, steel = {7};
struct state {
  int n;
  double values[8];
};
static int global;

static double line(const double *c, double x) { return c[0] + x * c[1]; }
static double fitted(double x) {
  static double coefficients[] = {1, 2};
  return line(coefficients, x);
}

int main(void) {
  const double *third = &table[2], *end = table + 4;
  const struct material *materials[2] = {&water, &steel};
  struct state *s = calloc(1, sizeof *s);
  double *values = s->values, out[8];
  int *count = &s->n, *same = &global;
  register int runs = 0;
#pragma kpar parallel_for
  for (int i = 0; i < 8; i++) {
    values[i] = (double)(third - table) + (materials[i % 2] == &steel) + fitted(i);
    for (const double *p = table; p < end; p++) values[i] += *p;
    out[i] = s->values[i];
  }
#pragma kpar team
  {
    *count = 5, *same = 7;
    out[0] = s->n + global;
    runs++;
  }
  printf("%g %g %g %d\n", out[0], out[6], out[7], runs);
  free(s);
  return 0;
}
