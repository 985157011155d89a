// Stores that mirror each other, and sweeps of one colour, are spread. Their near misses are not.
// RUN: %same %s -ffp-contract=off
// RUN: %gpu-kparcc -O2 --kpar-explain --kpar-emit=cuda %s 2>&1 >/dev/null | FileCheck %s
#include <stdio.h>
#include <stdlib.h>

enum { N = 40, M = 24 };

// CHECK-LABEL: kernel covariance
// CHECK: loop at line [[#@LINE+5]]: spread over threads
// CHECK: loop at line [[#@LINE+6]]: tiles
static void covariance(int n, int m, const double *x, double *c) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++)
    for (int j = i; j < n; j++) {
      c[i * n + j] = 0;
      for (int k = 0; k < m; k++) c[i * n + j] += x[k * n + i] * x[k * n + j];
      c[j * n + i] = c[i * n + j];
    }
}

// CHECK-LABEL: kernel transpose
// CHECK: loop at line [[#@LINE+4]]: spread over threads
static void transpose(int n, double c[N][N]) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++) {
      double t = c[i][j];
      c[i][j] = c[j][i], c[j][i] = t;
    }
}

// CHECK-LABEL: kernel in_rows
// CHECK: loop at line [[#@LINE+4]]: spread over threads
static void in_rows(int n, double **c) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++)
    for (int j = i + 1; j < n; j++) c[i][j] = c[j][i] = c[i][j] + 2 * c[j][i];
}

// With a width of 3, the row runs into the column. Only the launch can tell.
static void narrow(int n, int m, int width, double *c) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) c[i * 400 + j * width] = c[i * 400 + j] + 1;
}

// CHECK-LABEL: kernel askew
// CHECK-NOT: spread over threads
static void askew(int n, int m, double **c) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) c[j][i] += c[i + 5][j];
}

// CHECK-LABEL: kernel red_black
// CHECK: loop at line [[#@LINE+4]]: spread over threads
static void red_black(int n, int colour, double *u) {
#pragma kpar parallel_for
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      if ((i + j) % 2 == colour)
        u[i * n + j] =
            u[i * n + j - 1] + u[i * n + j + 1] + u[(i - 1) * n + j] + u[(i + 1) * n + j];
}

// CHECK-LABEL: kernel odd
// CHECK: loop at line [[#@LINE+4]]: spread over threads
static void odd(int n, double **u) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++)
    for (int j = 1; j < n - 1; j++)
      if ((i + j) & 1) u[i][j] += u[i][j - 1] - u[i][j + 1];
}

// CHECK-LABEL: kernel same_colour
// CHECK-NOT: spread over threads
static void same_colour(int n, double *u) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++)
    for (int j = 2; j < n; j++)
      if ((i + j) % 2 == 0) u[i * n + j] += u[i * n + j - 2];
#pragma kpar parallel_for
  for (int i = 0; i < n; i++)
    for (int j = 1; j < n; j++)
      if ((i + j) % 4) u[i * n + j] += u[i * n + j - 1];
#pragma kpar parallel_for
  for (int i = 0; i < n; i++)
    for (int j = 1; j < n; j++)
      if ((i + 2 * j) % 2 == 0) u[i * n + j] += u[i * n + j - 1];
}

static void show(double *c) {
  double sum = 0;
  for (int e = 0; e < N * N; e++) sum += c[e] * (e % 13 + 1), c[e] = e * 7 % 19;
  printf("%a\n", sum);
}

int main(void) {
  double *x = malloc(sizeof(double[M][N])), *c = calloc(N, sizeof(double[N])), *rows[N];
  for (int e = 0; e < N * M; e++) x[e] = e * 5 % 17 - 4.1;
  for (int i = 0; i < N; i++) rows[i] = &c[(long)i * N];
  // The first launch may be watched, and then runs as it was written.
  for (int again = 0; again < 2; again++) {
    covariance(N, M, x, c), show(c);
    transpose(N, (double(*)[N])c), show(c);
    in_rows(N, rows), show(c);
    narrow(4, 100, 3, c), show(c);
    askew(1, N, rows), show(c);
    red_black(N, again, c), show(c);
    odd(N, rows), show(c);
    same_colour(N, c), show(c);
  }
  free(x), free(c);
}
