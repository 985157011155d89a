// The first kernel loads the file's device code; only the second needs the device's heap, about 130
// MB of it at once.
//
// RUN: %same %s
#include <stdio.h>
enum { N = 4096 };
static long out[N];
static long shuffle(int seed, int n) {
  long work[n];
  for (int k = 0; k < n; k++) work[k] = (seed + 3L * k) % 1009;
  long sum = 0;
  for (int k = 0; k < n; k++) sum += work[(7L * k + seed) % n] * (k & 3);
  return sum;
}
int main(int argc, char **argv) {
  int n = 3999 + argc;
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) out[i] = i;
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) out[i] += shuffle(i, n);
  long total = 0;
  for (int i = 0; i < N; i++) total += out[i];
  printf("%ld\n", total);
}
