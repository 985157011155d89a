// RUN: %same %s %S/Inputs/unseen.c --host-only='the other file has no device code'
// RUN: %kparcc -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=warning:
#include <stdio.h>

struct cell {
  long row, column;
};
long next(unsigned long *seed);
void locate(long i, struct cell *cell);
long distance(const struct cell *cell, long i);
void powers(long i, long *work);
void fill(long *table, int i);

enum { N = 50000 };
static long x[N], table[100];

struct model {
  long *values;
  unsigned long seed;
};

static void shared(struct model *model) {
  struct cell cell;
  long work[2];
#pragma kpar parallel_for on(host)
  // CHECK: warning: one thread runs this loop, since 'next', {{.*}} the same 'model->seed'
  for (int i = 0; i < N; i++) model->values[i] = next(&model->seed);
#pragma kpar parallel_for on(host)
  for (int i = 0; i < N; i++) {
    // CHECK: warning: {{.*}} 'locate', {{.*}} the same 'cell'
    locate(i, &cell);
    x[cell.row * 7 + cell.column] += i;
  }
#pragma kpar parallel_for on(host)
  for (int i = 0; i < N; i++) {
    // CHECK: warning: {{.*}} 'powers', {{.*}} the same 'work'
    powers(i, work);
    x[i] += work[1] - work[0];
  }
}

static void not_shared(void) {
  struct cell cell, origin = {1, 2};
#pragma kpar parallel_for on(host) private(cell)
  for (int i = 0; i < N; i++) {
    unsigned long seed = i;
    locate(i, &cell);
    x[i] += next(&seed) + cell.row + distance(&origin, i);
  }
#pragma kpar parallel_for on(host)
  for (int i = 0; i < 100; i++) fill(table, i);
}

int main(void) {
  unsigned long hash = 0;
  shared(&(struct model){x, 1});
  not_shared();
  for (int i = 0; i < N; i++) hash = hash * 31 + x[i] + table[i % 100];
  printf("%lu\n", hash);
}
