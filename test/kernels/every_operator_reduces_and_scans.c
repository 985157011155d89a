// RUN: %same %s
/* Each spelling of an update, ties, NaNs, and operators of the user's. */
#include <math.h>
#include <stdio.h>
enum { N = 50021 };
static double x[N];
static int marks[N];

struct span {
  int low, high;
};
static void widen(struct span *into, const struct span *from) {
  if (from->low < into->low) into->low = from->low;
  if (from->high > into->high) into->high = from->high;
}

/* x -> a x + b, which does not commute. */
typedef struct {
  unsigned a, b;
} affine;
static void then(affine *into, const affine *from) {
  *into = (affine){into->a * from->a, into->b * from->a + from->b};
}

static void add_twice(long *sum, int value) { *sum += 2 * value; }

static void spellings(void) {
  long a = 1, b = 2, c = 3, d = 4, e = 5;
  short narrow = 1;
  unsigned product = 3;
  int all = 7, any = 0;
  _Bool odd = 0;
#pragma kpar reduce(+ : a, b, c, d, e, narrow) reduce(* : product) reduce(&& : all) reduce(|| : any, odd)
  for (int i = 0; i < N; i++) {
    a = a + i - 3 * i, b = i + b;
    i % 2 ? c++ : --c;
    d -= i;
    add_twice(&e, i);
    narrow = (short)(narrow + i % 2);
    product = (2U * i + 1) * product;
    all = all && i >= 0;
    any = i == 40000 || any;
    odd = odd || i % 2;
  }
  printf("%ld %ld %ld %ld %ld %d %u %d %d %d\n", a, b, c, d, e, narrow, product, all, any, odd);
}

static void extremes(void) {
  double skips = 0, stuck = NAN, recovers = NAN, low = 1e9, high = -1, unbeaten = 96;
  int low_at = -1, row = -1, unbeaten_at = -7;
#pragma kpar reduce(max : skips, stuck, recovers) reduce(minloc : low, low_at) reduce(maxloc : unbeaten, unbeaten_at)
  for (int i = 0; i < N; i++) {
    skips = x[i] > skips ? x[i] : skips;
    if (stuck < x[i]) stuck = x[i];
    recovers = fmax(recovers, x[i]);
    if (i > 1000 && x[i] < low) {
      low_at = i;
      low = x[i];
    }
    if (x[i] > unbeaten) unbeaten = x[i], unbeaten_at = i;
  }
#pragma kpar reduce(maxloc : high, row) collapse(2)
  for (int i = 200; i > 0; i--)
    for (int j = 0; j < 170; j++)
      if (high < x[i * 170 + j]) {
        high = x[i * 170 + j];
        row = i * 1000 + j;
      }
  printf("%g %d %g %g %d %g %d %g %d\n", skips, isnan(stuck), recovers, low, low_at, high, row, unbeaten, unbeaten_at);
}

static void custom(void) {
  struct span whole = {5, 5}, rows[40];
  for (int k = 0; k < 40; k++) rows[k] = (struct span){k, k};
#pragma kpar reduce(widen, (struct span){1 << 30, -(1 << 30)} : whole, rows)
  for (int i = 0; i < N; i++) {
    struct span own = {i % 911 - 30, i % 313};
    widen(&whole, &own);
    widen(&rows[i % 40], &own);
  }
  printf("%d %d %d %d\n", whole.low, whole.high, rows[7].low, rows[39].high);
}

static void scans(void) {
  affine map = {3, 4};
  double best = -1;
  int best_at = -1, counts[3] = {1, 2, 3};
  unsigned bits = 9;
#pragma kpar parallel_scan(then, (affine){1, 0} : map) scan(maxloc : best, best_at) scan(+ : counts) scan(^ : bits)
  for (int i = 0; i < N; i++) {
    affine step = {2U * i + 1, (unsigned)i};
    then(&map, &step);
    if (x[i] + i / 9000 > best) {
      best = x[i] + i / 9000;
      best_at = i;
    }
    bits ^= (unsigned)i * 77;
#pragma kpar final
    marks[i] = (int)((map.b + bits) % 1000) + best_at + counts[i % 3];
    counts[i * 7 % 3]++;
  }
  unsigned hash = 0;
  for (int i = 0; i < N; i++) hash = hash * 31 + (unsigned)marks[i];
  printf("%u %u %g %d %d %u\n", map.a, map.b, best, best_at, counts[2], hash);
}

int main(void) {
  for (int i = 0; i < N; i++) x[i] = i % 1000 == 5 ? NAN : i * 31 % 97;
  spellings();
  extremes();
  custom();
  scans();
  return 0;
}
