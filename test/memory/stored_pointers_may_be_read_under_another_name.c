// RUN: %same %s
#include <stdio.h>
#include <stdlib.h>

enum { N = 64 };
struct cell {
  double *row;
};

__attribute__((noinline)) static void attach(struct cell *to, const struct cell *from, double *in,
                                             double *out) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) {
    to[i].row = in + i;
    out[i] = from[i].row[0];
  }
}

int main(void) {
  struct cell *cells = calloc(N, sizeof *cells);
  double *in = malloc(N * sizeof *in), out[N];
  for (int i = 0; i < N; i++) in[i] = 3 * i;
  attach(cells, cells, in, out);
  printf("%g %g %d\n", out[1], out[N - 1], cells[5].row == in + 5);
  free(cells);
  free(in);
}
