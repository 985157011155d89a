// Races that only show through a call, a local pointer or a temporary.
// RUN: %refused %s
#include <string.h>
struct generator { unsigned state; };
static double table[8];
static void fill(double v, double out[5]) { for (int m = 0; m < 5; m++) out[m] = v * m; } // note: written here
static void fill_twice(double v, double *out) { fill(v, out + 1); }
static void fill_table(double v) { for (int m = 0; m < 8; m++) table[m] = v + m; }
static unsigned next(struct generator *g) {
  unsigned x = g->state;
  x ^= x << 13;
  return g->state = x;
}
static void sweep(const double *from, double *to, int n) {
#pragma kpar parallel_for
  for (int i = 1; i < n; i++) to[i] = from[i - 1];
}

void races(double *a, double *b, double *heap, int n) {
  double work[64];
  struct generator generator = {1};
  int at;
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
    fill_twice(a[i], work); // error: the same part of 'work' through 'fill_twice'; if it is working space, declare it in the body or add private(work)
    fill_table(a[i]); // error: make it a local variable or a parameter
    b[i] = work[2] + table[3] + next(&generator); // error: give each iteration its own
  }
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
    double *row = heap;
    for (int j = 1; j < 30; j++) { at = 2 * j - 1; work[at] = a[i + j]; } // error: add private(work)
    for (int j = 1; j < 30; j++) { at = 2 * j - 1; row[j] = work[at]; } // error: add private(heap[0:COUNT])
  }
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) { memcpy(work, a + i, sizeof work); b[i] = work[9]; } // error: add private(work)
#pragma kpar parallel_for
  for (int step = 0; step < 10; step++) {
    sweep(a, b, n); // error: move the directive to an inner loop
    sweep(b, a, n); // error: the same part of 'a'
  }
}
