// RUN: %same %s --falls-back='one launch has a dependence'
// RUN: %gpu-kparcc -O2 %s -o %t.gpu
// RUN: env KPAR_STANDIN_LOG=- %on-gpu %t.gpu 2>&1 | FileCheck %s
// No proof follows a colour, so these launches are watched. Their inner loops still go to threads.
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 12, LENGTH = 1000 };
static int colour[ROWS], start[ROWS + 1];
static long x[ROWS * LENGTH], y[ROWS * LENGTH], first[ROWS];

static void add_row(int n, long *to, const long *from) {
  for (int k = 0; k < n; k++) to[k] += from[k];
}

static void coloured(int n, long *to, const long *from) {
#pragma kpar parallel_for
  for (int r = 0; r < ROWS; r++) {
    if (!colour[r]) continue;
    first[r] += from[r * n];
    add_row(n, to + r / 2 * n, from + r * n);
  }
}

static long planes(int n) {
  long sum = 0;
#pragma kpar parallel_reduce(+ : sum) collapse(2)
  for (int r = 0; r < ROWS; r++)
    for (int half = 0; half < 2; half++)
      for (int k = start[r]; k < start[r + 1]; k++)
        if (colour[r]) sum += y[(r / 2 * 2 + half) * n + k - start[r]] += k;
  return sum;
}

// The bound lies in the array that the loop stores to, so only the loop's own test can tell.
static void shrinking(int *length, int *to) {
#pragma kpar parallel_for
  for (int r = 0; r < ROWS; r++)
    if (colour[r])
      for (int k = 0; k < length[r / 2 * 100 + 5]; k++) to[r / 2 * 100 + k] = 9;
}

static void badly_coloured(int n) {
#pragma kpar parallel_for
  for (int r = 0; r < ROWS; r++)
    for (int k = 0; k < n; k++)
      if (colour[r]) y[r / 2 * n + k] = y[r / 2 * n + k] * 3 + r;
}

static void show(const char *name) {
  unsigned long sum = 0;
  for (int i = 0; i < ROWS * LENGTH; i++) sum = sum * 31 + y[i] + first[i % ROWS];
  printf("%s %lu\n", name, sum);
  fflush(stdout);
}

int main(void) {
  for (int i = 0; i < ROWS * LENGTH; i++) x[i] = i % 97;
  for (int r = 0; r < ROWS; r++) colour[r] = r % 2, start[r + 1] = start[r] + 500 + 7 * r;

  // CHECK: cuLaunchKernel kpar_coloured{{.*}}_watched grid={{[1-9][0-9]+}},
  // CHECK-NOT: kpar:
  // CHECK: apart
  coloured(LENGTH, y, x);
  show("apart");

  // CHECK: cuLaunchKernel kpar_planes{{.*}}_watched grid={{[2-9]|[1-9][0-9]+}},
  // CHECK-NOT: kpar:
  // CHECK: planes
  printf("%ld\n", planes(LENGTH));
  show("planes");

  // Each trip now reads what the previous one has stored.
  // CHECK: cuLaunchKernel kpar_coloured{{.*}}_watched grid=1,
  for (int r = 0; r < ROWS; r++) colour[r] = r == 0;
  coloured(LENGTH, y + 1, y);
  show("in place");

  // CHECK: cuLaunchKernel kpar_shrinking{{.*}}_watched
  // CHECK-NOT: kpar:
  // CHECK: 9 80 80
  int *cells = malloc(600 * sizeof *cells);
  for (int i = 0; i < 600; i++) cells[i] = 80;
  shrinking(cells, cells);
  printf("%d %d %d\n", cells[8], cells[9], cells[79]);
  fflush(stdout);
  free(cells);

  // CHECK: cuLaunchKernel kpar_undo
  // CHECK: kpar:{{.*}} it must run in order, since what iteration {{[0-9]+}} writes as 'y[r / 2 * n + k]'
  for (int r = 0; r < ROWS; r++) colour[r] = 1;
  badly_coloured(LENGTH);
  show("colliding");
}
