// RUN: %same %s
/* A table for the years 1900 to 5899 is reached by an offset pointer, with no data directive. */
#include <stdio.h>
#include <stdlib.h>
int main(void) {
  int first = 1900, last = 5899, n = last - first + 1;
  double *weight = malloc(n * sizeof *weight), *block = malloc(n * sizeof *block), sum = 0;
  double *rain = block - first;
  for (int k = 0; k < n; k++) weight[k] = 1 + k % 2, block[k] = k;
#pragma kpar parallel_for
  for (int year = first; year <= last; year++) rain[year] *= weight[year - first];
  for (int k = 0; k < n; k++) sum += block[k];
  printf("%.0f\n", sum);
}
