// RUN: %same %s -w --falls-back='each loop has a dependence'
// A loop's step and a do loop's condition also run in the iterations that continue.
#include <stdio.h>
#include <stdlib.h>

enum { N = 6000 };

static void show(const unsigned long *y) {
  unsigned long sum = 0;
  for (int i = 0; i < N; i++) sum = sum * 31 + y[i];
  printf("%lu\n", sum);
}

int main(int argc, char **argv) {
  unsigned long *y = calloc(N, sizeof *y);
#pragma kpar parallel_for
  for (int i = 0; i < N; i++)
    for (int k = 0; k < argc; k++, y[i / 2] = y[i / 2] * 3 + i)
      if (i % 2) continue;
  show(y);
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) {
    int k = 0;
    do {
      if (argc) continue;
      if (i % 2) break;
    } while (y[i / 2] = y[i / 2] * 3 + i, ++k < argc);
  }
  show(y);
  // The read does not follow a store of its own iteration's.
  unsigned long *z = calloc(N, sizeof *z);
#pragma kpar parallel_for
  for (int i = 0; i < N; i++)
    for (int k = 0; k < argc; k++, z[i] = y[i / 2]) {
      if (i % 2 == 0) continue;
      y[i / 2] = i;
    }
  show(z);
  free(y), free(z);
}
