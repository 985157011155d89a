// A launch may find some of its pointers in the launch cache while it sends, stores or aliases
// others.
//
// RUN: %same %s
#include <stdio.h>
#include <stdlib.h>

enum { N = 300 };

static void add(long *to, const long *from) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) {
    to[i] += 1;
    to[i] += from[i];
  }
}

static void point(long **places, long *at, int by) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) at[i]++, places[i] = &at[(i + by) % N];
}

static void gather(long *to, long *const *places) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) to[i] += *places[i] % 7;
}

int main(void) {
  long *a = calloc(N, sizeof *a), *b = calloc(N, sizeof *b), *sent = calloc(N, sizeof *sent);
  long **places = calloc(N, sizeof *places), distance = 0;
#pragma kpar data copy(a, b)
  for (int t = 0; t < 4; t++) {
    add(a, b), add(b, a), add(a, a);
    add(sent, a), add(b, sent);
    point(places, a, t);
    distance += places[5] - a;
    gather(b, places);
  }
  printf("%ld %ld %ld %ld\n", a[N - 1], b[N - 1], sent[N - 1], distance);
  return 0;
}
