// RUN: %same %s
/* Globals, constant tables and member paths, in the body and in the functions that it calls. */
#include <stdio.h>
#include <stdlib.h>
enum { N = 3000 };
struct options {
  int shift;
  double *weights;
};
struct model {
  int n, count;
  struct options *options, *absent;
  long coefficients[4];
  struct {
    int *values;
  } inner;
};
static const int primes[] = {2, 3, 5, 7};
static const struct {
  const char *name;
  float mass;
} elements[] = {{"H", 1}, {"He", 4}};
static long result[N];
static int later(int i);

static int table(int i) {
  static int digits[] = {3, 1, 4, 1, 5};
  return digits[i % 5] + elements[i % 2].name[0] + (int)elements[i % 2].mass;
}
static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
static int depth(int n) { return n ? depth(n - 1) * 3 % 1000 + 1 : 0; }
static int shifted(const struct model *m, int i) { return m->inner.values[i] + m->options->shift; }
static void fill_row(long *row, int n) {
#pragma kpar parallel_for
  for (int k = 0; k < n; k++) row[k] += k;
}

static void run(struct model *m, struct options by_value) {
#pragma kpar parallel_for
  for (int i = 0; i < m->n; i++) {
    long row[3] = {0};
    fill_row(row, 3);
    result[i] += m->coefficients[i % 4] * m->options->shift + primes[i % 4] + later(i) + table(i) +
                 row[2] + (long)by_value.weights[i % 2] + shifted(m, i) + fibonacci(i % 9) +
                 depth(i % 100);
    if (m->absent) result[i] += m->absent->shift;
    if (i == 17) m->count = m->count + 5;
  }
}

static int scale = 2;
static int offsets[3] = {1, 2, 3};
static int later(int i) { return scale * offsets[i % 3]; }

int main(void) {
  double weights[2] = {10, 20};
  struct options options = {3, weights};
  struct model m = {N, 0, &options, NULL, {1, 2, 3, 4}, {calloc(N, sizeof(int))}};
  for (int round = 0; round < 3; round++) {
    scale += round, offsets[round] = 50, options.shift++, m.inner.values[round] = 9;
    run(&m, options);
  }
  unsigned long hash = 0;
  for (int i = 0; i < N; i++) hash = hash * 31 + (unsigned long)result[i];
  printf("%lu %d\n", hash, m.count);
  free(m.inner.values);
  return 0;
}
