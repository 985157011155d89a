// A kernel is given one array, or one table of rows, twice. Both names lead to one copy on the GPU,
// even if they reach different parts, and the host changes the data so often that it is not
// guarded.
//
// RUN: %same %s --each=KPAR_GUARD=1,0
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 6, WIDTH = 100, STEPS = 8 };

static void copy_column(long **to, int j, long **from, int k) {
#pragma kpar parallel_for
  for (int i = 0; i < ROWS; i++) to[i][j] = from[i][k] + 1;
}

static long compare_columns(long **a, long **b) {
  long sum = 0;
#pragma kpar parallel_reduce(+ : sum)
  for (int i = 0; i < ROWS; i++) sum += a[i][1] - 2 * b[i][WIDTH - 1];
  return sum;
}

static long twice_and_sum(long *out, const long *in) {
  long sum = 0;
#pragma kpar parallel_reduce(+ : sum)
  for (int i = 0; i < WIDTH; i++) {
    out[i] = 2 * in[i];
    sum += in[i];
  }
  return sum;
}

struct vector {
  const long *begin, *end;
};

static long sum_from(const struct vector *v, int first) {
  long sum = 0;
  for (const long *p = v->begin + first; p < v->end; p += ROWS) sum += *p;
  return sum;
}

static long sum_all(struct vector v) {
  long sum = 0;
#pragma kpar parallel_reduce(+ : sum)
  for (int i = 0; i < ROWS; i++) sum += sum_from(&v, i);
  return sum;
}

static void columns(long **rows) {
  for (int t = 0; t < STEPS; t++) {
    for (int i = 0; i < ROWS; i++) rows[i][1] += i, rows[i][WIDTH - 1] += t;
    printf("%ld ", compare_columns(rows, rows));
  }
  copy_column(rows, WIDTH - 1, rows, 1);
  printf("%ld\n", compare_columns(rows, rows));
}

int main(void) {
  long local[ROWS][WIDTH] = {{0}}, *on_stack[ROWS], *on_heap[ROWS];
  for (int i = 0; i < ROWS; i++) on_stack[i] = local[i], on_heap[i] = calloc(WIDTH, sizeof(long));
  columns(on_stack);
  columns(on_heap);
  long *x = calloc(WIDTH, sizeof *x), *y = calloc(WIDTH, sizeof *y);
  printf("%ld\n", sum_all((struct vector){x, x + WIDTH}));
  for (int t = 0; t < STEPS; t++) {
    x[t] = t + 1;
    printf("%ld ", twice_and_sum(y, x));
  }
  for (int t = 0; t < STEPS; t++) {
    printf("%ld ", twice_and_sum(x, x));
    printf("%ld\n", x[t]);
  }
  printf("%ld\n", sum_all((struct vector){x + 1, x + WIDTH}));
  for (int i = 0; i < ROWS; i++) free(on_heap[i]);
  free(x), free(y);
}
