/* What the checks for dependences cost: a launch test, and a watched launch.
 *
 * Each kernel stands twice, the second time with `independent`. Run it as it is for the launch test
 * and the cost over many launches, and with KPAR_CHECK=1 KPAR_GUARD=0 for the cost of one watched
 * launch. */
#include <kpar.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define PRAGMA(text) _Pragma(#text)
#define TWICE(name, directive, loop)                                                               \
  static void name##_checked(int n) { PRAGMA(kpar directive) loop }                                \
  static void name##_vouched(int n) { PRAGMA(kpar directive independent) loop }

enum { SIDE = 2048, N = SIDE * SIDE, TINY = 8 };
static double *x, *y, **rows;
static int *order, *same, *start, *colour, *edges;

TWICE(shift, parallel_for, for (int i = 1; i < n; i++) y[i] = x[i - 1] + x[i];)
TWICE(scatter, parallel_for, for (int i = 0; i < n; i++) y[order[i]] += x[i];)
TWICE(in_turn, parallel_for, for (int i = 0; i < n; i++) y[same[i]] = x[i];)
TWICE(coloured, parallel_for, for (int i = 0; i < n; i++) if (colour[i]) y[i / 2] += x[i];)
TWICE(
    red_black, parallel_for collapse(2),
    for (int r = 1; r < n / SIDE - 1; r++) for (int c = 1; c < SIDE - 1; c++) {
      double *at = &y[r * SIDE + c];
      if ((r + c) % 2) *at = (at[-1] + at[1] + at[-SIDE] + at[SIDE]) / 4;
    })
TWICE(row_table, parallel_for collapse(2),
      for (int r = 0; r < n / SIDE; r++) for (int c = 0; c < SIDE; c++)
          rows[r][c] = rows[r][c] / 2 + x[r * SIDE + c];)
TWICE(sparse_rows, parallel_for,
      for (int r = 0; r < n / 8; r++) for (int k = start[r]; k < start[r + 1]; k++)
          y[k] = y[k] / 2 + x[order[k]];)
TWICE(coloured_rows, parallel_for,
      for (int r = 0; r < n / SIDE; r++) if (colour[r]) for (int c = 0; c < SIDE; c++)
          y[r / 2 * SIDE + c] += x[r * SIDE + c];)
TWICE(moved_rows, parallel_for,
      for (int r = 0; r < n / 64; r++) for (int c = 0; c < 64; c++) y[same[r] * 64 + c] +=
      x[r * 64 + c];)
TWICE(
    edge_list, parallel_for, for (int k = 0; k < n / 2; k++) {
      const int edge = edges[k];
      y[same[edge]] += x[edge];
      y[same[edge + 1]] -= x[edge];
    })
TWICE(masked, parallel_for,
      for (int i = 1; i < n - 1; i++) if (colour[i]) y[i] = (y[i - 1] + y[i + 1]) / 2 + x[i];)

static double now(void) {
  struct timespec time;
  kpar_fence();
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* The best of five, after a first launch. */
static double microseconds(void (*kernel)(int), int n, int launches) {
  double best = 1e30;
  kernel(n);
  for (int round = 0; round < 5; round++) {
    double begin = now();
    for (int launch = 0; launch < launches; launch++) kernel(n);
    double each = (now() - begin) / launches * 1e6;
    if (each < best) best = each;
  }
  return best;
}

static void compare(const char *name, void (*checked)(int), void (*vouched)(int), int n,
                    int launches) {
  double plain = microseconds(vouched, n, launches), own = microseconds(checked, n, launches);
  printf("%-12s n = %-8d %10.3f us vouched %10.3f us checked %6.2f times\n", name, n, plain, own,
         own / plain);
}

#define COMPARE(name, n, launches) compare(#name, name##_checked, name##_vouched, n, launches)

/* Each step maps the numbers below N to themselves, one to one. */
static int shuffled(unsigned i) {
  for (int round = 0; round < 3; round++) i = (i ^ i >> 11) * 2654435761U % N;
  return (int)i;
}

static void fill(void) {
#pragma kpar parallel_for independent
  for (int i = 0; i < N; i++) {
    x[i] = y[i] = i % 100;
    order[i] = shuffled(i), same[i] = i, colour[i] = i % 2, edges[i] = 2 * i;
    if (i <= N / 8) start[i] = 8 * i;
    if (i < SIDE) rows[i] = y + (long)i * SIDE;
  }
}

int main(int argc, char **argv) {
  int launches = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 3;
  x = kpar_alloc(KPAR_DEVICE, "x", N * sizeof *x);
  y = kpar_alloc(KPAR_DEVICE, "y", N * sizeof *y);
  rows = kpar_alloc(KPAR_DEVICE, "rows", SIDE * sizeof *rows);
  order = kpar_alloc(KPAR_DEVICE, "order", N * sizeof *order);
  start = kpar_alloc(KPAR_DEVICE, "start", N * sizeof *start);
  same = kpar_alloc(KPAR_DEVICE, "same", N * sizeof *same);
  colour = kpar_alloc(KPAR_DEVICE, "colour", N * sizeof *colour);
  edges = kpar_alloc(KPAR_DEVICE, "edges", N * sizeof *edges);
  fill();
  COMPARE(shift, TINY, 100 * launches);
  COMPARE(scatter, TINY, 100 * launches);
  COMPARE(scatter, N, launches);
  COMPARE(in_turn, N, launches);
  COMPARE(coloured, N, launches);
  COMPARE(coloured_rows, N, launches);
  COMPARE(moved_rows, N, launches);
  COMPARE(edge_list, N, launches);
  COMPARE(masked, N, launches);
  COMPARE(red_black, N, launches);
  COMPARE(row_table, N, launches);
  COMPARE(sparse_rows, N, launches);
}
