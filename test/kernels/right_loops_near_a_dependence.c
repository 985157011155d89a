// RUN: %kparcc -c %s -o %t.o 2> %t.err
// RUN: test ! -s %t.err
/* Each loop is right, and only exact values and trip counts show it. */
#include <stdint.h>
#include <stdlib.h>

static int find(const int *table, int key) {
  for (int j = 0; j < 100; j++)
    if (table[j] == key) return j;
  abort();
}

void subscripts(int *out, const int *table, const uint64_t *hashes, uint64_t size, int n) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) out[find(table, i)] = i;
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
    uint64_t slot = (uint64_t)(((__uint128_t)hashes[i] * size) >> 64);
    out[slot >> 3] = i;
  }
}

void copied_before_the_loop(int *out, int temporary, int n) {
  int width = temporary;
#pragma kpar parallel_for
  for (long i = 0; i < n; i++) {
    temporary = 0;
    out[i * width] = temporary + (int)i;
  }
}

void short_loops(double *a, int m) {
  int half = 2;
#pragma kpar parallel_for
  for (int i = 0; i < half; i++) a[i] += a[i + half];
#pragma kpar parallel_for
  for (int i = m; i < m + 4; i++) a[i] = a[i + 4];
}

void triangles(double *a, int n) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 4; j++)
      for (int k = 0; k < j; k++) a[i * 4 + j] += a[i * 4 + j - k - 1];
}
