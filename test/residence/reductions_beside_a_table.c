// A target lies in one block with a table of pointers, where its zero has passed for a null entry.
//
// RUN: %same %s
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 8, WIDTH = 50 };

int main(void) {
  long **rows = calloc(ROWS + 2, sizeof *rows), *totals = (long *)(rows + ROWS);
  for (int i = 0; i < ROWS; i++) rows[i] = calloc(WIDTH, sizeof **rows);
  for (int t = 0; t < 3; t++) {
#pragma kpar parallel_for
    for (int i = 0; i < ROWS; i++) rows[i][t] += i;
#pragma kpar parallel_for
    for (int i = 0; i < 1; i++) totals[1 + i]++;
#pragma kpar parallel_reduce(+ : totals[0])
    for (int i = 0; i < 100; i++) totals[0] += i;
  }
  printf("%ld %ld %ld\n", totals[0], totals[1], rows[3][1]);
  for (int i = 0; i < ROWS; i++) free(rows[i]);
  free(rows);
}
