// A temporary becomes private only if nothing can read its last value, however that is done.
// RUN: %refused %s -fopenmp
#include <setjmp.h>
#include <stdio.h>

int a[100];
jmp_buf again;
int *kept;
void finish(void);
static void show(int *v) { printf("%d\n", *v); }
static void start(int *v) { *v = 0, kept = v; }

int in_a_type(void) {
  int width = 1, rows = 1, inside;
#pragma kpar parallel_for
  for (int i = 0; i < 100; i++) {
    if (a[i]) width = i < 10 ? 4 : 10; // error: would all write 'width'
    if (a[i]) rows = i + 1; // error: would all write 'rows'
    inside = i + 1;
    a[i] = (int)sizeof(char[inside]);
  }
  int(*matrix)[width] = (void *)a;
  return matrix[3][2] + (int)sizeof inside + ((int(*)[rows]){(void *)a})[1][0];
}

void in_a_clause(void) {
  int threads = 1, reused, hidden = 0;
#pragma kpar parallel_for
  for (int i = 0; i < 100; i++) {
    if (a[i]) threads = i % 4 + 1; // error: would all write 'threads'
    if (a[i]) hidden = i; // error: would all write 'hidden'
    reused = i;
    a[i] = reused;
  }
#pragma omp parallel for num_threads(threads) private(reused, hidden)
  for (int i = 0; i < 100; i++) hidden = reused = i, a[i] = reused + hidden;
  a[0] = hidden;
}

void by_cleanup(void) {
  __attribute__((cleanup(show))) int last = 0, reset = 0;
#pragma kpar parallel_for
  for (int i = 0; i < 100; i++) {
    if (a[i]) last = 2 * i; // error: would all write 'last'
    reset = i;
    a[i] = reset;
  }
  reset = 0;
}

int after_longjmp(void) {
  volatile int last = 0;
  if (setjmp(again)) return last;
#pragma kpar parallel_for
  for (int i = 0; i < 100; i++) last = i, a[i] = last; // error: would all write 'last'
  finish();
  return 0;
}

int through_its_address(void) {
  int started, shown;
  start(&started);
#pragma kpar parallel_for
  for (int i = 0; i < 100; i++) {
    started = i; // error: would all write 'started'
    if (a[i]) shown = i; // error: would all write 'shown'
    a[i] = started;
  }
  __asm__ volatile("" : : "m"(shown));
  return *kept;
}

int by_a_nested_function(void) {
  int last = 0;
#pragma kpar parallel_for
  for (int i = 0; i < 100; i++) last = i, a[i] = last; // error: would all write 'last'
  int get(void) {
    return last;
  }
  return get();
}

struct context {
  const int *cell;
};
static long position(const struct context *c) { return 2L * *c->cell; }
static void remember(struct context *c, const int *cell) { c->cell = cell; }

void index_through_a_pointer(const int *scale) {
  int i = 0, k;
  struct context c;
  remember(&c, &i);
  scanf("%d", &k);
#pragma kpar parallel_for // error: a pointer to the original is kept
  for (i = 0; i < 100; i++) a[i] = (int)position(&c);
#pragma kpar parallel_for
  for (k = 0; k < 100; k++) a[k] = *scale;
}
