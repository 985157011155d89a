// A NaN, or a tie between 0.0 and -0.0, shows the order in which a minimum or maximum met its
// values.
// RUN: %same %s
#include <math.h>
#include <stdio.h>

#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
enum { ROWS = 37, COLUMNS = 150, N = ROWS * COLUMNS };
static double x[N], doubled[N], running[N], row_tops[ROWS];

static double larger(double a, double b) { return a >= b ? a : b; }

static void flat(double start) {
  double top = start, least = start, first = start, last = start, called = start, sum = 0;
  float pair = (float)start;
#pragma kpar parallel_reduce(max : top, first, last, called) reduce(min : least) reduce(+ : sum)
  for (int i = 0; i < N; i++) {
    doubled[i] = 2 * x[i];
    top = MAX(top, x[i]);
    if (i % 3) least = MIN(least, -x[i]);
    if (x[i] > first) first = x[i];
    if (x[i] >= last) last = x[i];
    called = larger(called, x[i]);
    sum += 1;
  }
#pragma kpar parallel_reduce(max : pair) collapse(2)
  for (int r = 0; r < ROWS; r++)
    for (int c = 0; c < COLUMNS; c += 2)
      pair = MAX(MAX(pair, (float)x[r * COLUMNS + c]), (float)x[r * COLUMNS + c + 1]);
  printf("%g %g %g %g %g %g %g\n", top, fabs(least), first, last, called, sum, pair);
}

static void teams(double start) {
  double top = start, first = start;
#pragma kpar team reduce(max : top, first)
  for (int r = 0; r < ROWS; r++) {
    double own = start;
    top = MAX(top, -100.0 - r);
#pragma kpar parallel_reduce(max : own, top)
    for (int c = 0; c < COLUMNS; c++) {
      own = MAX(own, x[r * COLUMNS + c]);
      top = MAX(top, x[r * COLUMNS + c]);
      if (x[r * COLUMNS + c] > first) first = x[r * COLUMNS + c];
    }
    row_tops[r] = own;
  }
  printf("%g %g:", top, first);
  for (int r = 0; r < ROWS; r++) printf(" %g", row_tops[r]);
  printf("\n");
}

static void lanes(double start) {
  double top = start;
#pragma kpar team reduce(max : top) team_size(6) vector_length(8)
  for (int r = 0; r < ROWS; r++) {
#pragma kpar parallel_for
    for (int c = 0; c < COLUMNS; c += 15) {
#pragma kpar parallel_for
      for (int k = 0; k < 15; k++) top = MAX(top, x[r * COLUMNS + c + k]);
    }
  }
  printf("%g\n", top);
}

static void scan(double start) {
  double top = start;
#pragma kpar parallel_scan(max : top)
  for (int i = 0; i < N; i++) {
    top = MAX(top, x[i]);
#pragma kpar final
    running[i] = top;
  }
  for (int i = 0; i < N; i += 397) printf("%g ", running[i]);
  printf("%g\n", top);
}

static void run(double start) { flat(start), teams(start), lanes(start), scan(start); }

int main(void) {
  for (int i = 0; i < N; i++) x[i] = -1 - i % 1000 * 0.25 - i;
  run(NAN);
  x[70] = x[N / 2 + 3] = NAN;
  run(5);
  x[N - 1] = NAN;
  run(-0.0);
  for (int i = 0; i < N; i++) x[i] = i % 611 == 40 ? 0.0 : -1;
  x[33] = x[N - 9] = -0.0;
  run(-2);
  x[33] = x[N - 9] = -1, x[1000] = -0.0;
  run(-0.0);
}
