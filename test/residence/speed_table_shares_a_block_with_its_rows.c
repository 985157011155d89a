// A matrix from one call of malloc, and structs and their arrays from one arena, stay on the GPU.
//
// RUN: %same %s
// RUN: %gpu-kparcc -O1 %s -o %t && %moves-at-most 3 %t
#include <stdio.h>
#include <stdlib.h>

enum { N = 128, STEPS = 30 };

struct cell {
  long *counts;
  int length;
};

static double **matrix(void) {
  double **rows = calloc(1, N * sizeof *rows + sizeof(double[N][N]));
  for (long i = 0; i < N; i++) rows[i] = (double *)(rows + N) + i * N, rows[i][0] = 1;
  return rows;
}

static void relax(double **v, double **u, int first) {
#pragma kpar parallel_for collapse(2)
  for (int i = first; i < N - 1; i++)
    for (int j = 1; j < N - 1; j++)
      v[i][j] = (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]) / 4;
}

static void tally(struct cell *cells, int count) {
#pragma kpar parallel_for
  for (int i = 0; i < count; i++)
    for (int j = 0; j < cells[i].length; j++) cells[i].counts[j] += 5000 + j;
}

int main(void) {
  double **u = matrix(), **v = matrix();
  struct cell *cells = calloc(1, N * sizeof *cells + sizeof(long[N][N]));
  for (long i = 0; i < N; i++) cells[i] = (struct cell){(long *)(cells + N) + i * N, N};
  for (int t = 0; t < STEPS; t++) {
    relax(v, u, t < STEPS / 2 ? N / 2 : 1);
    double **swap = u;
    u = v, v = swap;
    tally(cells, N - STEPS + t);
  }
  printf("%g %g %ld %ld\n", u[5][2], u[N - 3][2], cells[0].counts[1], cells[N - 2].counts[1]);
  printf("%d\n", u[N - 1] == (double *)(u + N) + (long)(N - 1) * N);
  free(u), free(v), free(cells);
}
