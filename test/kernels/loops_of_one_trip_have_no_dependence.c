// RUN: %same %s
#include <stdio.h>

int main(void) {
  int out[3] = {0}, first = 40, last = 46;
#pragma kpar parallel_for
  for (int i = first; i < first + 1; i++) out[i - first] += 1;
#pragma kpar parallel_for
  for (int i = first; i <= last; i += 7) out[1 + (i - first) / 7] += 2;
#pragma kpar parallel_for collapse(2)
  for (int i = first; i < first; i++)
    for (int j = 0; j < 9; j++) out[2] += j;
  printf("%d %d %d\n", out[0], out[1], out[2]);
}
