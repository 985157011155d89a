// RUN: %same %s --falls-back='it runs in order'
/* The second half of a maximum's condition is safe only above the running maximum. */
#include <stdio.h>
#include <stdlib.h>
int main(void) {
  int n = 100000, best = -1;
  int *score = malloc(n * sizeof *score), *tries = malloc(n * sizeof *tries);
  for (int i = 0; i < n; i++) score[i] = 0, tries[i] = 0;
  score[0] = 50, tries[0] = 5;
#pragma kpar parallel_reduce(max : best)
  for (int i = 0; i < n; i++)
    if (score[i] > best && score[i] / tries[i] > 2) best = score[i];
  printf("%d\n", best);
}
