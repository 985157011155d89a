// RUN: %same %s
/* Interior, one-past-the-end and aliased pointers, some of different types. */
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
enum { N = 4096 };
struct node {
  long key;
  int hook;
};
static unsigned left[N], right[N]; /* one's end may be the other's start */
static void bump(unsigned *x, unsigned *y, unsigned *z, int n) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
    x[i] += 1;
    y[i] *= 3;
    z[i] += x[i] + (x == y);
  }
}
static void backwards(unsigned *end, int n) {
#pragma kpar parallel_for
  for (int i = 1; i <= n; i++) end[-i] += (unsigned)i;
}
static void show(const unsigned *a) {
  unsigned h = 0;
  for (int i = 0; i < N; i++) h = h * 31u + a[i];
  printf("%u\n", h);
}
int main(void) {
  unsigned *a = calloc(N, sizeof *a), *middle = a + N / 2;
  unsigned char *bytes = (unsigned char *)a + 1;
  backwards(a + N, N);
  backwards(left + N, N);
  backwards(right + N, N - 5);
  bump(a, a, a, N);
  bump(middle, a, middle, N / 2);
  bump(left, right, left, N);
#pragma kpar parallel_for
  for (int i = -N / 2; i < N / 2; i++) {
    bytes[4 * (i + N / 2)] ^= 0x5a;
    middle[i] += (unsigned)(middle - a);
  }
  show(a);
  show(left);
  show(right);
  struct node *nodes = calloc(50, sizeof *nodes);
  int *hooks[50];
  for (int i = 0; i < 50; i++) hooks[i] = &nodes[49 - i].hook;
#pragma kpar parallel_for
  for (int i = 0; i < 50; i++)
    ((struct node *)((char *)hooks[i] - offsetof(struct node, hook)))->key = i * i;
  printf("%ld %ld\n", nodes[0].key, nodes[48].key);
  free(a);
  free(nodes);
  return 0;
}
