// RUN: %same %s --falls-back='it runs in order'
/* A maximum of long values is kept in an int, and some of them do not fit. */
#include <stdio.h>
#include <stdlib.h>
int main(void) {
  int n = 100000, m = 0;
  long *size = malloc(n * sizeof *size);
  for (int i = 0; i < n; i++) size[i] = n - i;
  size[n / 2] = 3000000000;
#pragma kpar parallel_reduce(max : m)
  for (int i = 0; i < n; i++)
    if (size[i] > m) m = size[i];
  printf("%d\n", m);
}
