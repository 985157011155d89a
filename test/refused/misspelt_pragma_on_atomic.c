// RUN: %refused %s
/* The word kpar is misspelt on an atomic, so the update races inside a real kernel. */
#include <stdio.h>
#include <stdlib.h>
int main(void) {
  int n = 2000000;
  int *bin = malloc(n * sizeof *bin);
  double count[16] = {0};
  for (int i = 0; i < n; i++) bin[i] = (i * 2654435761u >> 20) % 16;
  for (int t = 0; t < 100; t++) {
#pragma kpar parallel_for
    for (int i = 0; i < n; i++) {
#pragma kpr atomic // error: this pragma would be ignored; did you mean '#pragma kpar atomic'?
      count[bin[i]] += 1;
    }
  }
  for (int b = 0; b < 16; b++) printf("%.0f\n", count[b]);
}
