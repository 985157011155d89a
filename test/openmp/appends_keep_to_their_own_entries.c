// A ticket replaces a critical section only if no iteration can meet another's entry, or count on
// the order of the sections.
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

static void flip(int *k) { *k ^= 1; }

// Entries that overlap.
// CHECK: :[[@LINE+1]]: stays OpenMP: its threads take turns to do more
static long terminated(void) { int n = 0; PARALLEL_FOR { CRITICAL { out[n] = 7; n++; out[n] = 0; } } return n; }
// CHECK: :[[@LINE+1]]: stays OpenMP: its threads take turns to do more
static long too_wide(void) { int n = 0; PARALLEL_FOR { CRITICAL { out[2 * n] = 1; out[2 * n + 2] = -5; n++; } } return n; }
// CHECK: :[[@LINE+1]]: stays OpenMP: its threads take turns to do more
static long by_loop(void) { int n = 0; PARALLEL_FOR { CRITICAL { for (int j = 0; j < 3; j++) out[n + j] = j; n++; } } return n; }
// CHECK: :[[@LINE+1]]: stays OpenMP: its threads take turns to do more
static long wraps(void) { unsigned char n = 0; PARALLEL_FOR { CRITICAL { out[n++] = a[i] > 0; } } return n; }
// CHECK: :[[@LINE+1]]: stays OpenMP: its threads take turns to do more
static long cut(void) { int n = 0; PARALLEL_FOR { CRITICAL { out[(unsigned char)n] = n; n++; } } return n; }

// What goes wrong if the counter is read, or advanced, at another time.
// CHECK: :[[@LINE+1]]: stays OpenMP: its threads take turns to do more
static long latest(void) { int n = 0, last = 0, *p = &n; PARALLEL_FOR { CRITICAL { ++*p; last = *p; } } return last; }
// CHECK: :[[@LINE+1]]: stays OpenMP: its threads take turns to do more
static long moved(void) { int c[2] = {0}; PARALLEL_FOR { int k = 0, t; CRITICAL { t = c[k]; flip(&k); c[k]++; } out[i] = t; } return c[1]; }
// CHECK: :[[@LINE+1]]: stays OpenMP: its threads take turns to do more
static long ties(void) { int n = 0, best = 0, at = -1; PARALLEL_FOR { CRITICAL { if (a[i] / 200 + 1 > best) best = a[i] / 200 + 1, at = n; n++; } } return at; }
// CHECK: :[[@LINE+1]]: stays OpenMP: its threads take turns, and may hand
static long second_of_pair(void) { int c[N] = {0}; PARALLEL_FOR { int t; out[i] = a[i]; CRITICAL t = c[i / 2]++; if (t) out[N + i / 2] = out[i] * out[i ^ 1]; } return 0; }

// Memory that is one thread's. In the last, the threads find that their pointers differ.
// CHECK: :[[@LINE+1]]: stays OpenMP: its threads take turns to do more
static long own_best(void) { int at = 0; REGION { int best = 0; FOR { CRITICAL if (i > best) best = i, at = a[0]; } out[ID] = best; } return at; }
// CHECK: :[[@LINE+1]]: stays OpenMP: its threads take turns to do more
static long own_part(void) { struct { int sum, work[T][M]; } s = {0}, *p = &s; PARALLEL_FOR { p->work[ID][a[i] % M] = i; out[i] = p->work[ID][a[i] % M]; CRITICAL p->sum += i; } return s.sum; }
static long own_pointer(void) { int *rows[T] = {out, out + 1, out + 2}, k = 0; REGION { int *p; CRITICAL p = rows[k++]; FOR { CRITICAL p[0]++; } } return 0; }

// A flag for the inner loop is none for the outer.
// CHECK: :[[@LINE+3]]: stays OpenMP: the threads of an inner loop take turns
// CHECK: :[[@LINE+2]]: stays OpenMP:
static int first, second;
static long nested(void) { PARALLEL_FOR { OMP(omp parallel for) for (int j = 0; j < 2; j++) { CRITICAL first = i, second = i; } } return first - second; }

// These are kernels.
static long triples(void) { int n = 0; PARALLEL_FOR { CRITICAL { for (int j = 0; j < 2; j++) out[3 * n + j] = j; n++; out[3 * n - 1] = 5; } } return n; }
static long buckets(void) { int c[2] = {0}, start[2] = {0, N}; PARALLEL_FOR { int k = a[i] % 2; CRITICAL out[start[k] + c[k]++] = 1; } return c[0]; }

int main(void) {
  long (*const cases[])(void) = {
      terminated, too_wide, by_loop, wraps, cut, latest, moved, ties, second_of_pair, own_best,
      own_part, own_pointer, nested, triples, buckets,
  };
  for (size_t each = 0; each < sizeof cases / sizeof *cases; each++) {
#pragma omp parallel for
    for (int i = 0; i < N; i++) a[i] = i * 37 % 101 + 1, out[i] = out[N + i] = out[2 * N + i] = 0;
    long sum = cases[each]();
    for (int i = 0; i < 3 * N; i++) sum += (i % 97 + 1L) * out[i];
    printf("%zu: %ld\n", each, sum);
  }
}
