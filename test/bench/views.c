/* Host kernels over views beside the same over pointers. Build with kparcc -O2. Exits with 1 if one
 * over views takes more than 10% longer. */
#include <kpar.h>
#include <stdio.h>
#include <time.h>

typedef KPAR_VIEW(double) view;

enum { REPEATS = 41 };

static void triad_views(view a, view b) {
#pragma kpar parallel_for on(host)
  for (long i = 0; i < kpar_view_extent(a, 0); i++)
    KPAR_AT(a, i) = 0.5 * KPAR_AT(a, i) + KPAR_AT(b, i);
}

static void triad_pointers(view va, view vb) {
  double *a = va.data, *b = vb.data;
  long n = kpar_view_extent(va, 0);
#pragma kpar parallel_for on(host)
  for (long i = 0; i < n; i++) a[i] = 0.5 * a[i] + b[i];
}

static void rows_views(view a, view b) {
  long n = kpar_view_extent(a, 0), m = kpar_view_extent(a, 1);
#pragma kpar parallel_for on(host)
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++) KPAR_AT(a, i, j) = 0.5 * KPAR_AT(a, i, j) + KPAR_AT(b, i, j);
}

static void rows_pointers(view va, view vb) {
  double *a = va.data, *b = vb.data;
  long n = kpar_view_extent(va, 0), m = kpar_view_extent(va, 1);
#pragma kpar parallel_for on(host)
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++) a[i * m + j] = 0.5 * a[i * m + j] + b[i * m + j];
}

static void stencil_views(view a, view b) {
  long n = kpar_view_extent(a, 0);
#pragma kpar parallel_for collapse(3) on(host)
  for (long i = 1; i < n - 1; i++)
    for (long j = 1; j < n - 1; j++)
      for (long k = 1; k < n - 1; k++)
        KPAR_AT(a, i, j, k) = KPAR_AT(b, i - 1, j, k) + KPAR_AT(b, i + 1, j, k) +
                              KPAR_AT(b, i, j - 1, k) + KPAR_AT(b, i, j + 1, k) +
                              KPAR_AT(b, i, j, k - 1) + KPAR_AT(b, i, j, k + 1);
}

static void stencil_pointers(view va, view vb) {
  double *a = va.data, *b = vb.data;
  long n = kpar_view_extent(va, 0);
#pragma kpar parallel_for collapse(3) on(host)
  for (long i = 1; i < n - 1; i++)
    for (long j = 1; j < n - 1; j++)
      for (long k = 1; k < n - 1; k++) {
        long at = (i * n + j) * n + k;
        a[at] = b[at - n * n] + b[at + n * n] + b[at - n] + b[at + n] + b[at - 1] + b[at + 1];
      }
}

static double microseconds(void (*kernel)(view, view), view a, view b) {
  long calls = 1 + 2000000 / kpar_view_size(a);
  struct timespec start, end;
  timespec_get(&start, TIME_UTC);
  for (long i = 0; i < calls; i++) kernel(a, b);
  timespec_get(&end, TIME_UTC);
  return (1e6 * (double)(end.tv_sec - start.tv_sec) +
          1e-3 * (double)(end.tv_nsec - start.tv_nsec)) /
         (double)calls;
}

/* The two take turns on the same memory, and the best time of each counts. Frees the views. */
static int compare(const char *name, void (*over_views)(view, view),
                   void (*over_pointers)(view, view), view a) {
  view b;
  kpar_view_mirror(&b, a);
  kpar_view_fill(b, 1);
  double views = 1e9, pointers = 1e9;
  for (int repeat = 0; repeat < REPEATS; repeat++) {
    double time = microseconds(over_views, a, b);
    if (time < views) views = time;
    time = microseconds(over_pointers, a, b);
    if (time < pointers) pointers = time;
  }
  printf("%-18s %10.2f %10.2f %6.2f\n", name, views, pointers, views / pointers);
  kpar_view_free(&a);
  kpar_view_free(&b);
  return views > 1.1 * pointers;
}

int main(void) {
  view a;
  int slow = 0;
  printf("%-18s %10s %10s %6s\n", "kernel, in us", "views", "pointers", "ratio");
  kpar_view_alloc(&a, KPAR_HOST, "a", 16000);
  slow |= compare("triad, 16000", triad_views, triad_pointers, a);
  kpar_view_alloc(&a, KPAR_HOST, "a", 8000000);
  slow |= compare("triad, 8000000", triad_views, triad_pointers, a);
  kpar_view_alloc(&a, KPAR_HOST, "a", 100, 200);
  slow |= compare("rows, 100 x 200", rows_views, rows_pointers, a);
  kpar_view_alloc(&a, KPAR_HOST, "a", 34, 34, 34);
  slow |= compare("stencil, 34^3", stencil_views, stencil_pointers, a);
  kpar_view_alloc(&a, KPAR_HOST, "a", 200, 200, 200);
  slow |= compare("stencil, 200^3", stencil_views, stencil_pointers, a);
  return slow;
}
