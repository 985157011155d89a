// RUN: %same %s
/* Data that exposes a wrong identity, or a starting value counted more than once. */
#include <limits.h>
#include <math.h>
#include <stdio.h>
enum { N = 70001 };
static double up[N], neg[N];
static float down[N];
int main(void) {
  for (int i = 0; i < N; i++) {
    up[i] = INFINITY;
    down[i] = -INFINITY;
    neg[i] = -2.0 - i % 97;
  }
  double lo = INFINITY, hi = -1e300, first = -0.5;
  float fhi = -INFINITY;
#pragma kpar parallel_reduce(min : lo) reduce(max : fhi, hi, first)
  for (int i = 0; i < N; i++) {
    lo = fmin(lo, up[i]);
    fhi = down[i] > fhi ? down[i] : fhi;
    if (hi < neg[i]) hi = neg[i];
    first = fmax(neg[i], first);
  }
  printf("%g %g %g %g\n", lo, fhi, hi, first);
  long long top = LLONG_MIN;
  unsigned long long least = ULLONG_MAX, mask = ~2ULL, bits = 1ULL << 63, flip = 0x55;
#pragma kpar reduce(max : top) reduce(min : least) reduce(& : mask) reduce(| : bits)               \
    reduce(^ : flip)
  for (int i = 0; i < N; i++) {
    long long v = LLONG_MIN + i % 3;
    unsigned long long u = ULLONG_MAX - (unsigned)i % 5;
    if (v > top) top = v;
    if (u < least) least = u;
    mask &= ~(256ULL << i % 7);
    bits |= 1ULL << i % 40;
    flip ^= (unsigned long long)i << 30;
  }
  printf("%lld %llu %llx %llx %llx\n", top, least, mask, bits, flip);
  double product = 3, rest = 1000.25, endless = 1;
#pragma kpar parallel_for reduce(* : product) reduce(+ : rest, endless)
  for (int i = 0; i < N; i++) {
    product *= i % 10000 == 0 ? -2.0 : -1.0;
    rest -= neg[i] * 0.5;
    endless = (i == 5000 ? down[i] : 1) + endless;
  }
  printf("%.2f %.2f %g\n", product, rest, endless);
  return 0;
}
