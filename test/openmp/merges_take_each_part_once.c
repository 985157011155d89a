// A kernel leaves all with thread 0. So a loop stays unless its merge treats all threads' parts alike.
// RUN: %same %s -fopenmp --kpar-openmp
// RUN: %kparcc --kpar-openmp --kpar-explain --kpar-emit=cuda %s 2>&1 >/dev/null \
// RUN:   | grep -E ': (stays|runs in order)' | FileCheck %s --implicit-check-not=': '
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 300, M = 10, T = 3 };
static int a[N], out[3 * N];

#define OMP(...) _Pragma(#__VA_ARGS__)
#define ID omp_get_thread_num()
#define REGION OMP(omp parallel num_threads(T))
#define FOR OMP(omp for) for (int i = 0; i < N; i++)
#define PARALLEL_FOR OMP(omp parallel for num_threads(T)) for (int i = 0; i < N; i++)
#define CRITICAL OMP(omp critical)
#define ATOMIC OMP(omp atomic)
#define SLOTS long p[2 * T] = {0}, r = 0; PARALLEL_FOR p[ID] += a[i];
#define EACH_SLOT for (int t = 0; t < T; t++)

static void add(long *total, const long *part) { ATOMIC *total += *part; }

// Loops over the slots.
// CHECK: :[[@LINE+1]]: stays OpenMP: each thread's part of
static long too_few(void) { SLOTS for (int t = 0; t < 2; t++) r += p[t]; return r; }
// CHECK: :[[@LINE+1]]: stays OpenMP: each thread's part of
static long every_other(void) { SLOTS for (int t = 0; t < T; t += 2) r += p[t]; return r; }
// CHECK: :[[@LINE+1]]: stays OpenMP: each thread's part of
static long shifted(void) { SLOTS EACH_SLOT r += p[t + 1]; return r; }
// CHECK: :[[@LINE+1]]: stays OpenMP: each thread's part of
static long strided(void) { SLOTS EACH_SLOT r += p[2L * t]; return r; }
// CHECK: :[[@LINE+1]]: stays OpenMP: each thread's part of
static long by_pointer(void) { SLOTS const long *q = p + 1; EACH_SLOT r += q[t]; return r; }
// CHECK: :[[@LINE+1]]: stays OpenMP: each thread's part of
static long skips(void) { SLOTS EACH_SLOT if (t != 1) r += p[t]; return r; }
// CHECK: :[[@LINE+1]]: stays OpenMP: each thread's part of
static long breaks(void) { SLOTS EACH_SLOT { r += p[t]; if (t == 1) break; } return r; }
// CHECK: :[[@LINE+1]]: stays OpenMP: each thread's part of
static long cleared(void) { SLOTS p[1] = 0; EACH_SLOT r += p[t]; return r; }
// CHECK: :[[@LINE+1]]: stays OpenMP: each thread's part of
static long set_to_zero(void) { SLOTS memset(p, 0, sizeof *p); EACH_SLOT r += p[t]; return r; }
// CHECK: :[[@LINE+1]]: stays OpenMP: each thread's part of
static long doubled(void) { SLOTS EACH_SLOT { r *= 2; r += p[t]; } return r; }
// CHECK: :[[@LINE+1]]: stays OpenMP: each thread's part of
static long repeated(void) { SLOTS EACH_SLOT for (int u = 0; u < t; u++) r += p[t]; return r; }
// CHECK: :[[@LINE+1]]: stays OpenMP: each thread's part of
static long left_over(void) { SLOTS for (int t = 1; t < T; t++) p[0] += p[t]; r = p[1]; return r; }

// Sums that some threads treat otherwise.
// CHECK: :[[@LINE+1]]: stays OpenMP: each thread's part of
static long positive(void) { long r = 0; REGION { long m = 0; FOR m += i - N / 2; if (m > 0) { ATOMIC r += m; } } return r; }
// CHECK: :[[@LINE+1]]: stays OpenMP: each thread's part of
static long busy(void) { long r = 0; REGION { long m = 0; FOR m += a[i]; if (m) { ATOMIC r += a[0]; } } return r; }
// CHECK: :[[@LINE+1]]: stays OpenMP: each thread's part of
static long by_table(void) { long r = 0; REGION { long m = 0; FOR m += a[i]; ATOMIC r += m * a[ID]; } return r; }
// CHECK: :[[@LINE+1]]: stays OpenMP: each thread's part of
static long by_branch(void) { long r = 0; REGION { long m = 0; FOR m += a[i]; long w = 1; if (ID == 1) w = 2; ATOMIC r += m * w; } return r; }
// CHECK: :[[@LINE+1]]: stays OpenMP: each thread's part of
static long by_switch(void) { long r = 0; REGION { long m = 0; FOR m += a[i]; switch (ID) { case 1: break; default: ATOMIC r += m; } } return r; }
// CHECK: :[[@LINE+1]]: stays OpenMP: each thread's part of
static long by_trips(void) { long r = 0; REGION { long m = 0; FOR m += a[i]; for (int k = 0; k < ID; k++) { ATOMIC r += m; } } return r; }
// CHECK: :[[@LINE+1]]: stays OpenMP: each thread's part of
static long by_jump(void) { long r = 0; REGION { long m = 0; FOR m += a[i]; do { if (ID == 1) break; ATOMIC r += m; } while (0); } return r; }
// CHECK: :[[@LINE+1]]: stays OpenMP: each thread's part of
static long by_call(void) { long r = 0; REGION { long m = 0; FOR m += a[i]; if (ID != 1) add(&r, &m); } return r; }
// CHECK: :[[@LINE+1]]: stays OpenMP: each thread's part of
static long by_target(void) { long r = 0; REGION { long m = 0; FOR m += a[i]; ATOMIC out[a[ID]] += m; } return r; }
// CHECK: :[[@LINE+1]]: stays OpenMP: each thread's part of
static long reset(void) { long r = 0; REGION { long m = 0; FOR m += a[i]; if (ID == 1) m = 0; ATOMIC r += m; } return r; }
// CHECK: :[[@LINE+1]]: stays OpenMP: each thread's part of
static long broadcast(void) { long r = 0; REGION { long m = 0; FOR m++; OMP(omp single copyprivate(m)) {} ATOMIC r += m; } return r; }

// Extremes and flags.
// CHECK: :[[@LINE+1]]: stays OpenMP: each thread's part of
static long whose(void) { long r = 0; REGION { long m = 0; FOR if (i > m) m = i; CRITICAL if (m > r) r = m, out[0] = ID; } return r; }
// CHECK: :[[@LINE+1]]: stays OpenMP: each thread's part of
static long any_low(void) { long r = 0; REGION { long m = 0; FOR if (i > m) m = i; if (m < 10) { CRITICAL r = 1; } } return r; }
// CHECK: :[[@LINE+1]]: stays OpenMP: each thread's part of
static long how_many(void) { long r = 0; REGION { long m = 0; FOR if (i == 5 || i == 150) m = 1; CRITICAL if (m) r++; } return r; }
// CHECK: :[[@LINE+1]]: stays OpenMP: each thread's part of
static long any_without(void) { long r = 0; REGION { long m = 0; FOR if (a[i] > 50) m = 1; if (!m) { CRITICAL r = 1; } } return r; }

// Parts that are rounded one by one.
// CHECK: :[[@LINE+1]]: stays OpenMP: each thread's part of
static long truncated(void) { long r = 0; REGION { double m = 0; FOR m += 0.125; ATOMIC r += m; } return r; }
// CHECK: :[[@LINE+1]]: stays OpenMP: each thread's part of
static long truncated_slots(void) { double p[T] = {0}; long r = 0; PARALLEL_FOR p[ID] += 0.125; EACH_SLOT r += p[t]; return r; }
// CHECK: :[[@LINE+1]]: stays OpenMP: each thread's part of
static long scaled(void) { long r = 0; REGION { long m = 0; FOR m += 1; m *= 0.125; CRITICAL r += m; } return r; }

// These are kernels.
static long total(void) { SLOTS EACH_SLOT r += p[t]; return r; }
static long in_place(void) { SLOTS for (int t = 1; t < T; t++) p[0] += p[t]; r = p[0]; return r; }
static long asked(void) { long p[64] = {0}, r = 0; int n = 1; REGION { if (ID == 0) n = omp_get_num_threads(); FOR p[ID] += a[i]; } for (int t = 0; t < n; t++) r += p[t]; return r; }
static long rows(void) { long *p[T] = {0}, r = 0; p[0] = calloc(T, sizeof r); for (int t = 1; t < T; t++) p[t] = p[t - 1] + 1; PARALLEL_FOR p[ID][0] += a[i]; EACH_SLOT { r += p[t][0]; p[t][0] = 0; } free(p[0]); return r; }
static long highest(void) { long r = 0; REGION { long m = 0; FOR if (i > m) m = i; CRITICAL if (r < m) r = m; } return r; }

int main(void) {
  long (*const cases[])(void) = {
      too_few, every_other, shifted, strided, by_pointer, skips, breaks, cleared, set_to_zero,
      doubled, repeated, left_over, positive, busy, by_table, by_branch, by_switch, by_trips,
      by_jump, by_call, by_target, reset, broadcast, whose, any_low, how_many, any_without,
      truncated, truncated_slots, scaled, total,
      in_place, asked, rows, highest,
  };
  for (size_t each = 0; each < sizeof cases / sizeof *cases; each++) {
#pragma omp parallel for
    for (int i = 0; i < N; i++) a[i] = i * 37 % 101 + 1, out[i] = out[N + i] = out[2 * N + i] = 0;
    long sum = cases[each]();
    for (int i = 0; i < 3 * N; i++) sum += (i % 97 + 1L) * out[i];
    printf("%zu: %ld\n", each, sum);
  }
}
