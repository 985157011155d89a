// RUN: %same %s %S/Inputs/fills_a_row.c
/* A function of another file writes scratch through a pointer in its argument. */
#include <stdio.h>

enum { TEAMS = 4, N = 64 };

struct row {
  double *values;
};

void fill_row(const struct row *row, int at);

int main(void) {
  double out[TEAMS];
#pragma kpar team team_size(N)
  for (int t = 0; t < TEAMS; t++) {
    double work[N];
    struct row row = {work};
#pragma kpar parallel_for
    for (int j = 0; j < N; j++) fill_row(&row, j);
    double last = work[N - 1];
    out[t] = last + t;
  }
  printf("%g\n", out[3]);
  return 0;
}
