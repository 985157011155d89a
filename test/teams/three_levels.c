// RUN: %same %s
/* Team, thread and vector levels, with a fourth that runs serially; ragged and empty inner ranges.
 */
#include <stdio.h>
enum { T = 37, R = 45, C = 71 };
static long rows[T][R], teams[T];
static int visits[T][R];
int main(void) {
  long all = 7;
#pragma kpar team reduce(+ : all) team_size(24) vector_length(8)
  for (int t = 0; t < T; t++) {
    long mine = t;
#pragma kpar parallel_reduce(+ : mine)
    for (int r = 0; r < R - t; r++) {
      long row = 1;
      int top = -1000;
      visits[t][r]++; /* once, not once per lane */
#pragma kpar parallel_reduce(+ : row) reduce(max : top)
      for (int c = 0; c < (r * 5 + t) % C; c++) {
        int cell = 2;
#pragma kpar parallel_reduce(+ : cell)
        for (int d = 0; d < c % 4; d++) cell += d * t - r;
        row += cell;
        if (cell > top) top = cell;
      }
      rows[t][r] += row + top;
      mine += row;
    }
    teams[t] += mine;
    all += mine;
  }
  unsigned long h = 0;
  for (int t = 0; t < T; t++) {
    h = h * 31u + (unsigned long)teams[t];
    for (int r = 0; r < R; r++) h = h * 31u + (unsigned long)(rows[t][r] * 4 + visits[t][r]);
  }
  printf("%ld %lu\n", all, h);
  return 0;
}
