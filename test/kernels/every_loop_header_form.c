// RUN: %same %s
/* Every header form; an index declared before the loop keeps its serial value. */
#include <stdio.h>
enum { N = 5003 };
enum colour { RED = 2, VIOLET = 9 };
static int a[N];
static void show(const char *what, long index) {
  unsigned h = 0;
  for (int k = 0; k < N; k++) h = h * 31u + (unsigned)a[k];
  printf("%s %ld %u\n", what, index, h);
}
int main(int argc, char **argv) {
  (void)argv;
  int i, step = argc + 6, down = -step, n = N;
  int *p;
#pragma kpar parallel_for
  for (i = 3; n > i; i = i + step) a[i] += i;
  show("bound first", i);
#pragma kpar parallel_for
  for (i = n - 1; 0 <= i; i -= 2 * step) a[i] += 3;
  show("down", i);
#pragma kpar parallel_for
  for (i = n - 1; i > 10; i += down) a[i] ^= 5;
  show("add a negative", i);
#pragma kpar parallel_for
  for (i = 1; i <= n - 2; i -= down) a[i] -= 9;
  show("subtract a negative", i);
#pragma kpar parallel_for
  for (i = 0; i != 700 * step; i += step) a[i] *= 2;
  show("not equal", i);
#pragma kpar parallel_for
  for (i = 700 * step; 0 != i; i += down) a[i] += 1;
  show("not equal, down", i);
#pragma kpar parallel_for
  for (p = a + 1; p < a + N - 4; p += 3) *p += (int)(p - a);
  show("pointer", p - a);
#pragma kpar parallel_for
  for (p = a + N; p != a; --p) p[-1] += 11;
  show("pointer, down", p - a);
#pragma kpar parallel_for
  for (enum colour c = RED; c <= VIOLET; ++c) a[c] = -1;
  show("enum", 0);
#pragma kpar parallel_for
  for (i = n & 7; i < (n > 99 ? n >> 1 : n); i += 1 << 20) a[i] = 77;
  show("one trip", i);
  return 0;
}
