// RUN: %same %s
// Each loop uses only a part of what its index runs over. Its pointer lies outside its block, so a
// range that is too wide would mean other blocks too, and one that is too narrow would lose data.
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 6000 };
static long out[N];

#define CASE(name, statement)                                                                      \
  static void name(const long *u, int low, int high) {                                             \
    _Pragma("kpar parallel_for") for (int i = 0; i < N; i++) { statement; }                        \
  }

static long inside(const long *u, int k, int low, int high) {
  if (k < low) return -1;
  return high <= k ? -2 : u[k];
}

CASE(both, if (i >= low && i < high) out[i] += u[i])
CASE(nested, if (low - 1 < i) if (high - 1 >= i) out[i] += u[i])
CASE(otherwise, if (i < low || i >= high) out[i]++; else out[i] += u[i])
CASE(skipped, if (i <= low - 1 || i > high - 1) continue; out[i] += u[i])
CASE(shifted, if (i + 3 >= low && i < high - 3) out[i] += u[i + 3])
CASE(backwards, if (N - i > low && N - i <= high) out[i] += u[N - 1 - i])
CASE(strided, if (2 * i >= low && 2 * i < high) out[i] += u[2 * i])
CASE(helper, out[i] += inside(u, i, low, high))

// These conditions bound nothing.
static void use_all(int low, long margin) {
  long *u = malloc(N * sizeof *u), *v = calloc(N, sizeof *v), *w = malloc(N * sizeof *w), sum = 0;
  for (int i = 0; i < N; i++) u[i] = w[i] = i + 1;
#pragma kpar parallel_reduce(+ : sum)
  for (long i = 0; i < N; i++) {
    for (int k = 0; k < 2; k++, sum += u[i])
      if (i < low) continue;
    int k = 0;
    do {
      if (low > 0) continue;
      if (i < low) break;
    } while (v[i]++, ++k < 3);
    if (i < LONG_MAX - margin) sum += w[i];
  }
  printf("%ld %ld\n", sum, v[5]);
  free(u), free(v), free(w);
}

int main(void) {
  use_all(2000, 5);
  void (*const cases[])(const long *, int, int) = {both,    nested,    otherwise, skipped,
                                                   shifted, backwards, strided,   helper};
  static const int parts[][2] = {{1900, 2000}, {3, 4}, {5000, 6000}, {700, 4000}, {40, 40}};
  for (size_t part = 0; part < sizeof parts / sizeof *parts; part++) {
    const int low = parts[part][0], high = parts[part][1];
    long *mine = malloc((high - low + 1) * sizeof *mine);
    for (size_t each = 0; each < sizeof cases / sizeof *cases; each++) {
      for (int i = low; i < high; i++) mine[i - low] = i * (long)(each + 2);
      cases[each](mine - low, low, high);
      unsigned long sum = 0;
      for (int i = 0; i < N; i++) sum = sum * 31 + out[i];
      printf("%lu\n", sum);
    }
    free(mine);
  }
}
