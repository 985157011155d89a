// RUN: %same %s --falls-back='the loops have dependences'
// RUN: %kparcc -O2 %s -o %t && %t 2>&1 | grep -c 'runs in order' | grep -x 6
#include <stdio.h>

enum { N = 600, ROOM = 4 * N };
static unsigned a[ROOM];
static int near[N], far[N];

static void case_skips_the_store(unsigned *x, unsigned *y) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) switch (i % 2) {
    case 0: x[near[i] / 2] = i; // fall through
    default: y[i] = x[near[i] / 2];
    }
}

static void case_enters_a_branch(unsigned *x, unsigned *y) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) switch (i % 2) {
    default:
      x[near[i] / 2] = i;
      if (i) {
      case 1: y[i] = x[near[i] / 2];
      }
    }
}

static void mark_does_not_decide_the_place(unsigned *seen, unsigned *first) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++)
    if (!seen[near[i] + far[i]]) seen[near[i] + far[i]] = 1, first[near[i]] = 9;
}

static void mark_replaces_the_sought_value(unsigned *x, unsigned *y) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) {
    if (x[i] == 2) y[i] = 5;
    if (x[far[i]] > 0) x[far[i]] = 7;
  }
}

static void mark_goes_where_the_test_fails(unsigned *x, unsigned *y) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) {
    if (x[i] == 2) y[i] = 5;
    if (x[far[i]] == 0) continue;
    x[far[i]] = 7;
  }
}

static void mark_has_another_reason(unsigned *x, unsigned *y) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) {
    if (x[i] == 2) y[i] = 5;
    if (x[far[i]] == 0 || i % 2) x[far[i]] = 7;
  }
}

// This one stays parallel.
static void mark_spares_the_sought_value(unsigned *x, unsigned *y) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) {
    if (x[i] != 2) continue;
    if (2 > x[far[i] / 4]) x[far[i] / 4] = 7, y[far[i] / 4] = 5;
  }
}

static void run(void (*loop)(unsigned *, unsigned *)) {
  unsigned hash = 0;
  for (int i = 0; i < ROOM; i++) a[i] = i % 3;
  loop(a, &a[ROOM / 2]);
  for (int i = 0; i < ROOM; i++) hash = hash * 31 + a[i];
  printf("%u\n", hash);
}

int main(void) {
  for (int i = 0; i < N; i++) near[i] = i, far[i] = (N - i) * 7 % N;
  run(case_skips_the_store);
  run(case_enters_a_branch);
  run(mark_does_not_decide_the_place);
  run(mark_replaces_the_sought_value);
  run(mark_goes_where_the_test_fails);
  run(mark_has_another_reason);
  run(mark_spares_the_sought_value);
}
