// Kernels index, slice and wrap views of every space, held by value, in structs and behind
// pointers.
// RUN: %same %s
// RUN: %same %s --kpar-check

#include <kpar.h>
#include <stdio.h>

typedef KPAR_VIEW(long) view;

struct state {
  view field;
  KPAR_VIEW(_Atomic unsigned) visits;
};

static long total_of(view row) {
  long total = 0;
  for (int j = 0; j < kpar_view_extent(row, 0); j++) total += KPAR_AT(row, j);
  return total;
}

static void number(struct state *s) {
#pragma kpar parallel_for collapse(2)
  for (int i = 0; i < kpar_view_extent(s->field, 0); i++)
    for (int j = 0; j < kpar_view_extent(s->field, 1); j++) {
      KPAR_AT(s->field, i, j) = 100 * i + j;
      KPAR_AT(s->visits)++;
    }
}

static void run(int flags) {
  struct state s;
  kpar_view_alloc(&s.field, flags, "field", 9, 7);
  kpar_view_alloc(&s.visits, flags, "visits");
  number(&s);

  long totals[9], check = 0;
  view field = s.field, inner, mirror;
#pragma kpar parallel_for
  for (int i = 0; i < 9; i++) {
    view row, pair;
    long ends[2];
    kpar_view_slice(&row, field, KPAR_INDEX(i), KPAR_SUB(1, 6));
    kpar_view_wrap(&pair, ends, 2);
    KPAR_AT(pair, 0) = total_of(row);
    KPAR_AT(pair, 1) = kpar_view_size(row) + kpar_view_rank(field);
    totals[i] = total_of(pair);
  }

  kpar_view_slice(&inner, field, KPAR_SUB(2, 8), KPAR_INDEX(3));
  kpar_view_fill(inner, -1);
#pragma kpar parallel_reduce(+ : check)
  for (long i = 0; i < kpar_view_size(field); i++) check += KPAR_AT(field, i / 7, i % 7) * i;

  unsigned visits = 0;
  kpar_copy(&visits, s.visits.data, sizeof visits);
  kpar_view_mirror(&mirror, field);
  kpar_deep_copy(mirror, field);
  printf("%u %ld %ld %ld %ld\n", visits, totals[8], check, KPAR_AT(mirror, 7, 3),
         KPAR_AT(mirror, 8, 3));
  kpar_view_free(&mirror);
  kpar_view_free(&s.field);
  kpar_view_free(&s.visits);
}

int main(void) {
  run(KPAR_HOST);
  run(KPAR_PINNED | KPAR_LAYOUT_LEFT);
  run(KPAR_DEVICE | KPAR_LAYOUT_AUTO);
  return 0;
}
