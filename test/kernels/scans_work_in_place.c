// RUN: %same %s
/* In-place scans; a final that is not idempotent; two accumulators; continue. */
#include <stdio.h>
#include <stdlib.h>
static unsigned long hash(const long *a, int n) {
  unsigned long h = 0;
  for (int i = 0; i < n; i++) h = h * 31u + (unsigned long)a[i];
  return h;
}
int main(void) {
  int n = 200003, evens = 0, odds = 0;
  long *a = malloc((size_t)n * sizeof *a), *b = calloc(2 * (size_t)n, sizeof *b);
  long sum = 100, top = -50;
  for (int i = 0; i < n; i++) a[i] = i * 17 % 23 - 10;
#pragma kpar parallel_scan(+ : sum)
  for (int i = 0; i < n; i++) {
    long x = a[i];
#pragma kpar final
    a[i] = sum;
    sum += x;
  }
  printf("exclusive %ld %lu\n", sum, hash(a, n));
#pragma kpar parallel_scan(+ : sum)
  for (long *p = a + n; p > a; p--) {
    sum -= p[-1] % 7;
#pragma kpar final
    p[-1] += sum;
  }
  printf("inclusive, backwards %ld %lu\n", sum, hash(a, n));
#pragma kpar parallel_scan(max : top)
  for (int i = 0; i < n; i++) {
    if (i % 5 == 0) continue;
    if (a[i] > top) top = a[i];
#pragma kpar final
    {
      a[i] = top - a[i];
      a[i]++;
    }
  }
  printf("max %ld %lu\n", top, hash(a, n));
#pragma kpar parallel_scan(+ : evens, odds)
  for (int i = 0; i < n; i++) {
    int odd = a[i] % 2 != 0;
#pragma kpar final
    if (odd)
      b[n + odds] = i;
    else
      b[evens] = i;
    if (odd)
      odds++;
    else
      ++evens;
  }
  printf("split %d %d %lu\n", evens, odds, hash(b, 2 * n));
  free(a);
  free(b);
  return 0;
}
