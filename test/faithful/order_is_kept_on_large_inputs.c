// With enough iterations for every thread to take many steps, the last NaN still counts.
// RUN: %same %s --no-standin='too many iterations'
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  const int rows = 1500, columns = 2001, n = rows * columns;
  float *x = malloc(n * sizeof *x);
  for (int i = 0; i < n; i++) x[i] = (float)(n - i);
  for (int at = 5; at < n; at = at * 7 + 3) {
    float flat = 0, nested = 0;
    x[at] = NAN;
#pragma kpar parallel_reduce(max : flat)
    for (int i = 0; i < n; i++) flat = flat > x[i] ? flat : x[i];
#pragma kpar parallel_reduce(max : nested) collapse(2)
    for (int r = 0; r < rows; r++)
      for (int c = 0; c < columns; c++)
        nested = nested > x[r * columns + c] ? nested : x[r * columns + c];
    printf("%.0f %.0f\n", flat, nested);
  }
  free(x);
}
