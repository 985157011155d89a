// RUN: %same %s
/* Targets, bounds and member paths in device, pinned and resident memory. */
#include <kpar.h>
#include <stdio.h>
#include <stdlib.h>
enum { N = 20000, BINS = 300 };
struct totals {
  int n, step;
  long sum, prefix, few[3], bins[BINS];
};

static void count(struct totals *t) {
#pragma kpar parallel_reduce(+ : t->sum, t->few, t->bins[1 : BINS - 1])
  for (int i = 0; i < t->n; i++) {
    t->sum += i * t->step;
    t->few[i % 3]++;
    t->bins[1 + i % (BINS - 1)] += i;
  }
#pragma kpar parallel_scan(+ : t->prefix)
  for (int i = 0; i < t->n; i++) t->prefix += i % 7;
}

static void show(const struct totals *t) {
  printf("%ld %ld %ld %ld %ld\n", t->sum, t->prefix, t->few[2], t->bins[0], t->bins[BINS - 1]);
}

int main(void) {
  const struct totals start = {N, 3, 1, 2, {3, 4, 5}, {6}};
  struct totals *host = malloc(sizeof *host);
  for (int pinned = 0; pinned < 2; pinned++) {
    struct totals *t = kpar_alloc(pinned ? KPAR_PINNED : KPAR_DEVICE, "totals", sizeof *t);
    kpar_copy(t, &start, sizeof *t);
    count(t), count(t);
    kpar_copy(host, t, sizeof *t);
    show(host);
    kpar_free(t);
  }
#pragma kpar data copy(host)
  count(host), count(host);
  show(host);
  free(host);
  return 0;
}
