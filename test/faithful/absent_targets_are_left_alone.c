// A target that the loop never updates may lie behind a null pointer, at any depth and level.
// RUN: %same %s
#include <stdio.h>

enum { N = 4000, BINS = 50 };
struct stats {
  long count;
  double top, moments[2];
};
struct run {
  struct stats *stats;
};
static double x[N];

__attribute__((noinline)) static void gather(struct run *run, int *bins, double *rows) {
#pragma kpar parallel_reduce(+ : run->stats->moments, bins[10 : BINS]) reduce(max : run->stats->top)
  for (int i = 0; i < N; i++) {
    x[i] += 1;
    if (bins) {
      bins[10 + i % BINS]++;
      run->stats->moments[i % 2] += x[i];
      if (x[i] > run->stats->top) run->stats->top = x[i];
    }
  }
#pragma kpar team
  for (int r = 0; r < 40; r++) {
#pragma kpar parallel_reduce(+ : rows[r])
    for (int c = 0; c < 100; c++)
      if (rows) rows[r] += x[r * 100 + c];
  }
}

int main(void) {
  struct stats stats = {0};
  struct run full = {&stats}, bare = {NULL};
  int bins[10 + BINS] = {0};
  double rows[40] = {0};
  gather(&full, bins, rows);
  gather(&bare, NULL, NULL);
  gather(NULL, NULL, NULL);
  printf("%g %g %g %d %g\n", x[5], stats.top, stats.moments[1], bins[11], rows[3]);
}
