// RUN: %same %s
/* A flexible array member is resident from its start on: the members before it stay current. */
#include <stdio.h>
#include <stdlib.h>
enum { N = 500 };
struct vector {
  int n;
  long v[];
};

static long grow(int room) {
  struct vector *s = calloc(1, sizeof *s + room * sizeof *s->v);
#pragma kpar data copy(s->v)
  for (int t = 0; t < 5; t++) {
    s->n += room / 5;
#pragma kpar parallel_for
    for (int i = 0; i < s->n; i++) s->v[i] += i + s->n;
#pragma kpar update host(s->v)
    if (room) printf("%d %ld\n", s->n, s->v[s->n - 1]);
  }
  long first = s->n + (room ? s->v[0] : 0);
  free(s);
  return first;
}

int main(void) {
  printf("%ld\n", grow(N));
  printf("%ld\n", grow(0));
  return 0;
}
