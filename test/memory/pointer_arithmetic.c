// RUN: %same %s
/* Pointers that are only compared, subtracted or copied, and arrays that are parts of something. */
#include <stdio.h>
#include <stdlib.h>

enum { N = 100 };

struct record {
  int values[N];
  int bias, *extra;
};

static __attribute__((noinline)) void between(int *begin, const int *end, const int *mark) {
#pragma kpar parallel_for
  for (int *p = begin; p < end; p++) *p += (int)(end - p) + (p == mark);
}

static __attribute__((noinline)) void only_compared(const int *x, const int *y, long *out) {
#pragma kpar parallel_for
  for (int i = 0; i < 2; i++) out[i] = i ? y - x : x == y;
}

static int bias_of(const struct record *r, int i) { return r->bias + r->extra[i]; }

static __attribute__((noinline)) void add_bias(struct record *r) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) r->values[i] += bias_of(r, i);
}

/* A table and its rows in one block. */
static long one_block(void) {
  long **rows = calloc(1, N * sizeof *rows + N * N * sizeof **rows), total = 0;
  for (int i = 0; i < N; i++) rows[i] = (long *)(rows + N) + i * N;
#pragma kpar data copy(rows)
  for (int step = 0; step < 3; step++) {
#pragma kpar parallel_for collapse(2)
    for (int i = 0; i < N; i++)
      for (int j = 0; j < N; j++) rows[i][j] += i * j + step;
  }
  for (int i = 0; i < N; i++) total += rows[i][N - 1 - i];
  free(rows);
  return total;
}

int main(void) {
  int *a = calloc(N, sizeof *a), named[N] = {0}, *places[N];
  long out[2];
  between(a, a + N, a + 7);
  printf("%d %d %d\n", a[0], a[7], a[N - 1]);

#pragma kpar data copy(a, named)
  {
    between(a + 1, a + N, a + 7);
    only_compared(a + 3, a + N, out);
#pragma kpar parallel_for
    for (int i = 0; i < N; i++) places[i] = &named[N - 1 - i];
  }
  printf("%d %ld %ld %td\n", a[7], out[0], out[1], places[2] - named);

  struct record record = {.bias = 5, .extra = a};
#pragma kpar data copy(record.values)
  for (int step = 0; step < 2; step++) {
    add_bias(&record);
    record.bias *= 10;
  }
  printf("%d %ld\n", record.values[7], one_block());
  free(a);
  return 0;
}
