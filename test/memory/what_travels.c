// Only what a kernel reaches is sent, and a time loop neither copies nor waits.
//
// RUN: %gpu-kparcc -O1 %s -o %t
// RUN: %on-gpu KPAR_STANDIN_LOG=- %t 2>&1 \
// RUN:   | grep -E '^(==|cuMemcpy|cuLaunch|cu.*Synchronize|cuMemAlloc|cuPointer)' > %t.log
// RUN: FileCheck %s < %t.log
#include <stdio.h>
#include <stdlib.h>

enum { N = 1000, ROWS = 3000 };
struct state {
  int n;
  double *u, *next, *unused;
  double **rows;
  double *coefficients;
};

static void step(struct state *s) {
#pragma kpar parallel_for
  for (int i = 0; i < s->n; i++) s->next[i] = s->u[i] + s->coefficients[i % 4];
  double *swap = s->u;
  s->u = s->next, s->next = swap;
}

static void sweep(struct state *s) {
#pragma kpar parallel_for
  for (int i = 0; i < ROWS; i++) s->rows[i][i % 4] += 1;
}

struct large {
  double values[256];
};

static void large_capture(struct large large, double *u) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) u[i] += large.values[i % 256];
}

int main(void) {
  struct state *s = calloc(1, sizeof *s);
  s->n = N;
  s->coefficients = calloc(4, sizeof(double));
  s->u = calloc(N, sizeof(double)), s->next = calloc(N, sizeof(double));
  s->unused = calloc(100 * N, sizeof(double));
  s->rows = malloc(ROWS * sizeof *s->rows);
  for (int i = 0; i < ROWS; i++) s->rows[i] = calloc(4, sizeof(double));
  step(s), sweep(s), step(s), sweep(s), large_capture((struct large){{1}}, s->u);

  // CHECK-NOT: to-device {{[0-9][0-9][0-9][0-9][0-9][0-9]}}
  // CHECK-LABEL: == steady
  // CHECK-NEXT: cuLaunchKernel
  // CHECK-NEXT: cuLaunchKernel
  // CHECK-NEXT: cuLaunchKernel
  // CHECK-NEXT: cuLaunchKernel
  // CHECK-NEXT: == changed
  fputs("== steady\n", stderr);
  step(s), sweep(s), step(s), sweep(s);

  // CHECK-NEXT: cuMemcpyAsync to-device 4096{{$}}
  // CHECK-NEXT: cuLaunchKernel
  // CHECK-NEXT: == capture
  fputs("== changed\n", stderr);
  s->coefficients[1] = 2;
  step(s);

  // CHECK-NOT: {{Synchronize|to-host}}
  // CHECK: == exit
  fputs("== capture\n", stderr);
  large_capture((struct large){{2}}, s->u);
  fputs("== exit\n", stderr);
  // CHECK: == 2 4
  fprintf(stderr, "== %g %g\n", s->u[1], s->rows[1][1]);
  return 0;
}
