/* What a launch costs by where its data lies, and how fast ordinary memory travels.
 * Build it with kparcc --kpar-cuda -O2. */
#include <kpar.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { SMALL = 1000, ROWS = 10000, LARGE = 1 << 26, REPEATS = 9 };

struct state {
  int n;
  double *x, *y, **rows;
};

static void axpy(const struct state *s) {
#pragma kpar parallel_for
  for (int i = 0; i < s->n; i++) s->y[i] += 2 * s->x[i];
}

static volatile double result;

static void sum(const struct state *s) {
  double total = 0;
#pragma kpar parallel_reduce(+ : total)
  for (int i = 0; i < s->n; i++) total += s->x[i];
  result = total;
}

static void sweep(const struct state *s) {
#pragma kpar parallel_for
  for (int i = 0; i < ROWS; i++) s->rows[i][1] += 1;
}

static void round_trip(const struct state *s) {
  axpy(s);
  for (int i = 0; i < s->n; i += 512) result = s->y[i];
}

static void copy(const struct state *s) { kpar_copy(s->y, s->x, s->n * sizeof(double)); }

static double microseconds(void) {
  struct timespec now;
  timespec_get(&now, TIME_UTC);
  return 1e6 * (double)(now.tv_sec % 86400) + (double)now.tv_nsec / 1e3;
}

/* The best mean of `calls`, with one fence after them. */
static void measure(const char *name, void (*work)(const struct state *), struct state s,
                    int calls) {
  double best = 1e18;
  for (int repeat = 0; repeat < REPEATS; repeat++) {
    double start = microseconds();
    for (int i = 0; i < calls; i++) work(&s);
    kpar_fence();
    double each = (microseconds() - start) / calls;
    if (each > 0 && each < best) best = each;
  }
  printf("%-44s %10.1f us", name, best);
  if (s.n == LARGE) printf(" %6.1f GB/s of one array", LARGE * sizeof(double) / best / 1e3);
  putchar('\n');
}

static double *ordinary(size_t n) {
  return memset(malloc(n * sizeof(double)), 0x3f, n * sizeof(double));
}

static double *on_device(size_t n) { return kpar_alloc(KPAR_DEVICE, "bench", n * sizeof(double)); }

int main(void) {
  struct state device = {SMALL, on_device(SMALL), on_device(SMALL), NULL};
  struct state host = {SMALL, ordinary(SMALL), ordinary(SMALL), malloc(ROWS * sizeof(double *))};
  for (int i = 0; i < ROWS; i++) host.rows[i] = ordinary(4);
  printf("backend: %s\n", kpar_backend_name());
  measure("launch, device memory", axpy, device, 500);
  measure("sum into host memory, device memory", sum, device, 500);
  measure("launch, malloc memory", axpy, host, 500);
  measure("launch, 10,000 rows from malloc", sweep, host, 500);
  double x[SMALL] = {0}, y[SMALL] = {0}, wide[100 * SMALL] = {0};
  measure("launch, stack memory", axpy, (struct state){SMALL, x, y, NULL}, 100);
#pragma kpar data copy(wide)
  measure("launch, 800 kB of stack in a data region", axpy,
          (struct state){100 * SMALL, wide, wide, NULL}, 100);
  double *a = ordinary(LARGE), *b = on_device(LARGE);
  measure("kpar_copy to the device, 512 MiB", copy, (struct state){LARGE, a, b, NULL}, 1);
  measure("kpar_copy to the host, 512 MiB", copy, (struct state){LARGE, b, a, NULL}, 1);
  measure("launch on 512 MiB, which the host then reads", round_trip,
          (struct state){LARGE, a, a, NULL}, 1);
  return 0;
}
