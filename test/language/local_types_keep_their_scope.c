// RUN: %same %s
#include <stdio.h>

static int out[4];

int main(void) {
  struct pair {
    int first;
    long second;
  } outer = {1, 2};
  {
    struct pair {
      char first;
    } inner = {3};
#pragma kpar parallel_for
    for (int i = 0; i < 4; i++) {
      struct cell {
        int value;
      } cell = {i};
      out[i] = cell.value + outer.first + inner.first;
    }
  }
#pragma kpar parallel_for
  for (int i = 0; i < 4; i++) {
    struct cell {
      double weight;
      int value;
    } cell = {0.5, i};
    out[i] += cell.value + (int)outer.second;
  }
  printf("%d %d\n", out[0], out[3]);
  return 0;
}
