// RUN: %same %s --falls-back='the loop has a dependence' --each=KPAR_STANDIN_SEED=1,2,3,4
#include <stdio.h>
#include <string.h>

enum { N = 64, WIDTH = 5, ROOM = (N + 2) * WIDTH };
static unsigned a[ROOM];

// A copy that would change nothing when it is noted may do so by the time that it is made.
static void copy_rows(unsigned *x, long width) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) memmove(&x[i * width], &x[(i + 1) * width], width * sizeof *x);
}

int main(void) {
  unsigned hash = 0;
  for (unsigned i = 0; i < ROOM; i++) a[i] = i / (2 * WIDTH);
  copy_rows(a, WIDTH);
  for (int i = 0; i < ROOM; i++) hash = hash * 31 + a[i];
  printf("%u\n", hash);
}
