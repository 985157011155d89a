// RUN: %same %s
/* Arrays, sections and computed lvalues as targets; elements outside a section stay as they are. */
#include <stdio.h>
#include <stdlib.h>
struct stats {
  int before;
  long energy;
  int peak[3];
  int after;
};
int main(int argc, char **argv) {
  (void)argv;
  int n = 100003, bins = 20010 + argc, row = argc + 1;
  int *hist = malloc((size_t)(bins + 2) * sizeof *hist);
  long grid[3][5] = {{1}, {2}, {3}}, y[4] = {10, 20, 30, 40};
  double low[4] = {0.5, -1000, 7, 9};
  struct stats st = {1, 500, {-9, 5000, -9}, 2}, *s = &st;
  for (int k = 0; k < bins + 2; k++) hist[k] = k % 3;
#pragma kpar parallel_reduce(+ : hist[0 : bins], grid) reduce(min : low)
  for (int i = 0; i < n; i++) {
    double x = i % 89 * 0.25 + 1;
    hist[i * 7919L % bins]++;
    grid[i % 3][i % 5] += i;
    if (x < low[i % 4]) low[i % 4] = x;
  }
  unsigned h = 0;
  for (int k = 0; k < bins + 2; k++) h = h * 31u + (unsigned)hist[k];
  for (int k = 0; k < 15; k++) h = h * 31u + (unsigned)grid[k / 5][k % 5];
  printf("%u %.2f %.2f %.2f %.2f\n", h, low[0], low[1], low[2], low[3]);
#pragma kpar parallel_reduce(+ : s->energy, y[row]) reduce(max : s->peak)
  for (int i = 0; i < n; i++) {
    s->energy += i % 10 * s->after;
    y[row] -= y[0] + i % 3;
    if (i % 1000 > s->peak[i % 3]) s->peak[i % 3] = i % 1000;
  }
  printf("%d %ld %d %d %d %d\n", st.before, st.energy, st.peak[0], st.peak[1], st.peak[2],
         st.after);
  printf("%ld %ld %ld %ld\n", y[0], y[1], y[2], y[3]);
  free(hist);
  return 0;
}
