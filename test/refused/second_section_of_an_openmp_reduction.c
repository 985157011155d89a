// RUN: %refused %s
/* OpenMP reduces two array sections in one clause; the kpar directive repeats only the first. */
#include <stdio.h>
int main(void) {
  int n = 2000000;
  double count[16] = {0}, weight[16] = {0};
  for (int t = 0; t < 100; t++) {
#pragma omp parallel for reduction(+ : count[0 : (16)], weight[0 : (16)])
#pragma kpar parallel_for reduce(+ : count) // error: names 'weight' in a reduction clause
    for (int i = 0; i < n; i++) {
      int b = (i * 2654435761u >> 20) % 16;
      count[b]++;
      weight[b] += i % 5;
    }
  }
  for (int b = 0; b < 16; b++) printf("%.0f %.0f\n", count[b], weight[b]);
}
