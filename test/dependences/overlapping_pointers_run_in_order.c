// RUN: %same %s --falls-back='some launches have a dependence' \
// RUN:   --prints="what iteration 1 writes as 'to[i]' on line 14, iteration 2 reads as 'from[i - 1]'" \
// RUN:   --prints="iteration 9 reads as 'x[i - 8]'" --prints="as 's->grid[r * s->n + c]'"
// RUN: %kparcc -O2 --kpar-explain %s -o %t 2>&1 | FileCheck %s
// RUN: %t 2>&1 | grep -c 'runs in order' | grep -x 7
// RUN: env KPAR_INDEPENDENT=1 %t 2>&1 | not grep 'kpar:'
#include <stdio.h>
#include <stdlib.h>

// CHECK: kernel smooth@
// CHECK: tested: from[i - 1], from[i + 1], to[i]
static void smooth(const unsigned *from, unsigned *to, int n) {
#pragma kpar parallel_for
  for (int i = 1; i < n - 1; i++) to[i] = from[i - 1] + 3 * from[i + 1];
}

static unsigned extend(unsigned *x, int n) {
  unsigned sum = 0;
#pragma kpar parallel_reduce(+ : sum)
  for (int i = 8; i < n; i++) sum += x[i] = x[i - 8] * 5 + 1;
  return sum;
}

struct sheet {
  unsigned *grid;
  int n;
};

static void diagonals(const struct sheet *s) {
#pragma kpar parallel_for collapse(2)
  for (int r = 1; r < s->n; r++)
    for (int c = 1; c < s->n; c++) s->grid[r * s->n + c] += s->grid[(r - 1) * s->n + c - 1];
}

static void rows(unsigned *a, int n, int width, int pitch) {
#pragma kpar team
  for (int r = 0; r < n; r++)
    for (int c = 0; c < width; c++) a[r * pitch + c] = a[r * pitch + c] * 3 + r;
}

static void gather(const unsigned *from, unsigned *to, const int *key, int n) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) to[i] = from[key[i]] * 3 + 1;
}

static void gather_ahead(const unsigned *from, unsigned *to, const int *key, int n) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) to[i] += from[key[i]];
}

static void scatter(const unsigned *from, unsigned *to, const int *key, int n) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) to[key[i]] = from[i] * 3 + 1;
}

/* The first launch of each is watched and passes. */
static void overlap_later(unsigned *a, int n) {
  int *key = malloc(n * sizeof *key);
  for (int i = 0; i < n; i++) key[i] = i * 7 % n;
  gather(a, a + n, key, n), gather(a, a + 100, key, n);
  gather_ahead(a, a + n, key, n), gather_ahead(a + 100, a, key, n);
  scatter(a, a + n, key, n), scatter(a, a + 100, key, n);
  free(key);
}

static void show(const unsigned *a, int n) {
  unsigned hash = 0;
  for (int i = 0; i < n; i++) hash = hash * 31 + a[i];
  printf("%u\n", hash);
}

int main(void) {
  enum { N = 10000 };
  unsigned *a = malloc(2 * N * sizeof *a);
  for (unsigned i = 0; i < 2 * N; i++) a[i] = i * 2654435761U;
  smooth(a, a + N, N);
  smooth(a + N, a + N, N);
  smooth(a + N, a, N);
  show(a, 2 * N);
  printf("%u\n", extend(a, 16));
  printf("%u\n", extend(a, N));
  diagonals(&(struct sheet){a, 100});
  rows(a, 50, 10, 10);
  rows(a, 50, 11, 10);
  show(a, 2 * N);
  overlap_later(a, N);
  show(a, 2 * N);
  free(a);
}
