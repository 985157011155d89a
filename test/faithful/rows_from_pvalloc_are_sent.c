// The rows of a table come from pvalloc, one of the allocation functions that glibc lists for
// replacement.
//
// RUN: %same %s
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
int main(void) {
  int **rows = malloc(8 * sizeof *rows);
  for (int r = 0; r < 8; r++) {
    rows[r] = pvalloc(1000 * sizeof(int));
    for (int c = 0; c < 1000; c++) rows[r][c] = r + c;
  }
  long sum = 0;
#pragma kpar parallel_reduce(+ : sum)
  for (int r = 0; r < 8; r++)
    for (int c = 0; c < 1000; c++) sum += rows[r][c];
  printf("%ld\n", sum);
}
