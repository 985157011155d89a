/* Whole programs on malloc memory, with loop directives only. Each time includes the first
 * transfers and the host's reading of the result.
 *
 * With -DDIRECTIVES they also have the data directives that placing every transfer by hand takes,
 * for a comparison with a release that needs them. Build it with kparcc --kpar-cuda -O2. */
#include <kpar.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef DIRECTIVES
#define BY_HAND(directive) _Pragma(#directive)
#else
#define BY_HAND(directive)
#endif

static double *filled(size_t n) {
  double *a = malloc(n * sizeof *a);
  for (size_t i = 0; i < n; i++) a[i] = (double)(i % 1009);
  return a;
}

static double seconds(void) {
  struct timespec now;
  timespec_get(&now, TIME_UTC);
  return (double)(now.tv_sec % 86400) + (double)now.tv_nsec / 1e9;
}

static double started;
static volatile double checksum;

/* Reads and frees the array. */
static double finish(double *a, size_t n) {
  double sum = 0;
  for (size_t i = 0; i < n; i++) sum += a[i];
  double elapsed = seconds() - started;
  checksum = sum;
  free(a);
  return elapsed;
}

static void relax(const double *u, double *next, int n) {
#pragma kpar parallel_for collapse(2)
  for (int j = 1; j < n - 1; j++)
    for (int i = 1; i < n - 1; i++)
      next[j * n + i] =
          (u[j * n + i - n] + u[j * n + i + n] + u[j * n + i - 1] + u[j * n + i + 1]) / 4;
}

/* With `halo`, the host reads two rows and writes two others at each step. */
static double stencil(int n, int steps, int halo) {
  size_t all = (size_t)n * n, row = n * sizeof(double);
  double *u = filled(all), *next = filled(all);
  started = seconds();
  BY_HAND(kpar data copy(u) copyin(next))
  for (int t = 0; t < steps; t++) {
    if (halo) {
      BY_HAND(kpar update host(u [n:n], u [all - 2 * n:n]))
      memcpy(u, u + all - 2 * (size_t)n, row);
      memcpy(u + all - n, u + n, row);
      BY_HAND(kpar update device(u [0:n], u [all - n:n]))
    }
    relax(u, next, n);
    double *swap = u;
    u = next, next = swap;
  }
  free(next);
  return finish(u, all);
}

static double large_stencil(void) { return stencil(4096, 2000, 0); }
static double large_halo(void) { return stencil(2048, 1000, 1); }
static double small_halo(void) { return stencil(512, 2000, 1); }

static double small_launches(void) {
  enum { N = 1000 };
  double *x = filled(N), *y = filled(N);
  started = seconds();
  BY_HAND(kpar data copyin(x) copy(y))
  for (int t = 0; t < 20000; t++) {
#pragma kpar parallel_for
    for (int i = 0; i < N; i++) y[i] += x[i];
  }
  free(x);
  return finish(y, N);
}

static double residuals(void) {
  enum { N = 1 << 22 };
  double *x = filled(N), *y = filled(N), rate = 1;
  started = seconds();
  BY_HAND(kpar data copyin(x) copy(y))
  for (int t = 0; t < 2000; t++) {
    double sum = 0;
#pragma kpar parallel_reduce(+ : sum)
    for (int i = 0; i < N; i++) y[i] += rate * x[i], sum += y[i];
    rate = 1 / sum;
  }
  free(x);
  return finish(y, N);
}

/* Slices of one block, of which the host clears one at each step. */
static double slices(void) {
  enum { N = 1 << 20, LAYERS = 16 };
  double *block = filled((size_t)N * LAYERS);
  started = seconds();
  BY_HAND(kpar data copy(block))
  for (int t = 0; t < 500; t++) {
#ifdef DIRECTIVES
#pragma kpar parallel_for
    for (int i = 0; i < N; i++) block[i] = 0;
#else
    memset(block, 0, N * sizeof *block);
#endif
    for (double *in = block; in < block + (size_t)N * (LAYERS - 1); in += N) {
      double *out = in + N;
#pragma kpar parallel_for
      for (int i = 0; i < N; i++) out[i] = (in[i] + out[i]) / 2;
    }
  }
  return finish(block, (size_t)N * LAYERS);
}

/* With `region`, each step opens a data region on something else. */
static double table(int region, int steps) {
  enum { ROWS = 10000, WIDTH = 500 };
  double **rows = malloc(ROWS * sizeof *rows), *work = filled(64);
  for (int j = 0; j < ROWS; j++) rows[j] = filled(WIDTH);
  started = seconds();
  BY_HAND(kpar data copy(rows))
  for (int t = 0; t < steps; t++) {
    if (region) {
#pragma kpar data create(work)
      checksum = t;
    }
#pragma kpar parallel_for collapse(2)
    for (int j = 0; j < ROWS; j++)
      for (int i = 0; i < WIDTH; i++) rows[j][i] += j;
  }
  double elapsed = 0;
  for (int j = 0; j < ROWS; j++) elapsed = finish(rows[j], WIDTH);
  free(rows), free(work);
  return elapsed;
}

static double rows_alone(void) { return table(0, 4000); }
static double rows_and_region(void) { return table(1, 100); }

static void measure(const char *name, double (*program)(void)) {
  double best = 1e9;
  for (int repeat = 0; repeat < 3; repeat++) {
    double elapsed = program();
    if (elapsed > 0 && elapsed < best) best = elapsed;
  }
  printf("%-52s %8.1f ms   (%.9g)\n", name, best * 1e3, checksum);
}

int main(void) {
  printf("backend: %s\n", kpar_backend_name());
  measure("stencil, 4096^2, 2,000 steps", large_stencil);
  measure("stencil with halo rows, 2048^2, 1,000 steps", large_halo);
  measure("stencil with halo rows, 512^2, 2,000 steps", small_halo);
  measure("20,000 launches on 1,000 elements", small_launches);
  measure("2,000 residuals of 2^22 elements", residuals);
  measure("16 slices and a memset, 500 steps", slices);
  measure("10,000 rows, 4,000 steps", rows_alone);
  measure("10,000 rows and an unrelated region, 100 steps", rows_and_region);
  return 0;
}
