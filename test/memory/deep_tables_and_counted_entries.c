// RUN: %same %s
/* A table three deep, updated in parts; entries that are counted; the rarer allocators. */
#define _GNU_SOURCE
#include <alloca.h>
#include <stdio.h>
#include <stdlib.h>
enum { N = 9 };

static void add(int *a, int step) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) a[i] += step * i;
}

static void cube(void) {
  double ***u = malloc(N * sizeof *u);
  for (int i = 0; i < N; i++) {
    u[i] = malloc(N * sizeof **u);
    for (int j = 0; j < N; j++) u[i][j] = calloc(N, sizeof ***u);
  }
#pragma kpar data copy(u)
  for (int step = 1; step < 4; step++) {
#pragma kpar parallel_for collapse(3)
    for (int i = 0; i < N; i++)
      for (int j = 0; j < N; j++)
        for (int k = 0; k < N; k++) u[i][j][k] += step * (100 * i + 10 * j + k);
#pragma kpar update host(u[1][2][0 : N], u[2])
    printf("%g %g\n", u[1][2][3], u[2][4][5]);
  }
  printf("%g\n", u[8][7][6]);
  for (int i = 0; i < N; i++) {
    for (int j = 0; j < N; j++) free(u[i][j]);
    free(u[i]);
  }
  free(u);
}

static void counted(int *a) {
#pragma kpar enter data copyin(a)
#pragma kpar enter data copyin(a)
  add(a, 1);
#pragma kpar exit data copyout(a)
  add(a, 10);
#pragma kpar fence
#pragma kpar exit data copyout(a)
  a[1] = -1;
#pragma kpar exit data copyout(a)
#pragma kpar update host(a)
  printf("%d %d\n", a[1], a[N - 1]);
}

int main(void) {
  int *grown = calloc(N, sizeof *grown), *paged = valloc(N * sizeof *paged);
  int *stacked = alloca(N * sizeof *stacked);
  cube();
  counted(grown);
#pragma kpar data copy(grown, paged)
  {
    add(grown, 100);
    grown = reallocarray(grown, 1000, sizeof *grown);
#pragma kpar parallel_for
    for (int i = 0; i < N; i++) stacked[i] = paged[i] = grown[i];
  }
  printf("%d %d %d\n", grown[N - 1], paged[N - 1], stacked[N - 1]);
  free(grown), free(paged);
  return 0;
}
