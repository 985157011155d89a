// Each iteration gets a copy of a thread's buffer only if nothing else can tell.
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
#define USE for (int k = 0; k < M; k++) b[k] = a[i] + k; for (int k = 0; k < M; k++) out[i] += k * b[M - 1 - k];

static int *listed[T];
static size_t length;

static int *list_new(size_t bytes) {
  int *block = malloc(bytes);
  listed[ID] = block;
  return block;
}

static void grow(void) { length = 1 << 30; }

// What earlier iterations have left.
// CHECK: :[[@LINE+1]]: stays OpenMP: 'b' differs between threads
static long two_tests(void) { REGION { int *b = malloc(M * sizeof *b); FOR { if (i % M == 0) b[0] = 1; if (i % M == 5) b[0] = 2; out[i] = b[0]; } free(b); } return 0; }
// CHECK: :[[@LINE+1]]: stays OpenMP: 'b' differs between threads
static long ring(void) { REGION { int *b = malloc(M * sizeof *b); FOR { b[i % M] = a[i]; for (int k = 0; k <= i % M; k++) out[i] += b[k]; } free(b); } return 0; }
// CHECK: :[[@LINE+1]]: stays OpenMP: 'b' differs between threads
static long shrinks(void) { REGION { int *b = malloc(M * sizeof *b); FOR { for (int k = 0; k < M - i % M; k++) b[k] = a[i]; for (int k = 0; k < M; k++) out[i] += b[k]; } free(b); } return 0; }
// CHECK: :[[@LINE+1]]: stays OpenMP: each thread has its own
static long declared_ring(void) { REGION { int b[2]; FOR { b[i % 2] = a[i]; if (i % M) out[i] = b[(i - 1) % 2]; } } return 0; }

// What an earlier loop has left.
// CHECK: :[[@LINE+2]]: stays OpenMP: it shares its threads
// CHECK: :[[@LINE+1]]: stays OpenMP: 'b' differs between threads
static long next_loop(void) { REGION { int *b = malloc(M * sizeof *b); FOR { USE } FOR { b[0] = i; out[i] += b[0] + b[1]; } free(b); } return 0; }
// CHECK: :[[@LINE+2]]: stays OpenMP: it shares its threads
// CHECK: :[[@LINE+1]]: stays OpenMP: each thread has its own
static long declared_next(void) { REGION { int b[M]; FOR { USE } FOR { b[0] = i; out[i] += b[0] + b[1]; } } return 0; }
// CHECK: :[[@LINE+1]]: stays OpenMP: 'b' differs between threads
static long next_step(void) { REGION { int *b = calloc(M, sizeof *b); for (int s = 0; s < 2; s++) { out[N + ID] += b[1]; FOR { USE } } free(b); } return 0; }

// Other names.
// CHECK: :[[@LINE+1]]: stays OpenMP: 'b' differs between threads
static long alias(void) { REGION { int *b = malloc(M * sizeof *b); struct { int *p; } c = {b}; OMP(omp for schedule(dynamic)) for (int i = 0; i < N; i++) { USE out[i] += c.p[1]; } free(b); } return 0; }
// CHECK: :[[@LINE+1]]: stays OpenMP: 'b' differs between threads
static long wrapped(void) { REGION { int *b = list_new(M * sizeof *b); FOR { USE } } return listed[1][2]; }

// Sizes. The last three are kernels, but the largest buffer keeps its launch on the host.
// CHECK: :[[@LINE+1]]: stays OpenMP: 'b' differs between threads
static long uneven(void) { REGION { int *b = malloc((ID + 1UL) * M * sizeof *b); FOR { USE } free(b); } return 0; }
// CHECK: :[[@LINE+1]]: stays OpenMP: 'b' differs between threads
static long missing(void) { int wanted = a[0] > 1000; REGION { int *b; if (wanted) b = malloc(M * sizeof *b); FOR if (wanted) { USE } if (wanted) free(b); } return 0; }
static long grown(void) { length = M; REGION { int *b = malloc(length * sizeof *b); OMP(omp barrier) OMP(omp single) grow(); FOR { USE } free(b); } return 0; }
static long grown_later(void) { size_t n = M; REGION { int *b = malloc(n * sizeof *b); for (int s = 0; s < 2; s++) { FOR { USE } OMP(omp single) n = 1 << 30; } free(b); } return 0; }
static long large(void) { REGION { int *b = malloc(1 << 29); FOR { USE } free(b); } return 0; }

int main(void) {
  long (*const cases[])(void) = {
      two_tests, ring, shrinks, declared_ring, next_loop, declared_next, next_step, alias,
      wrapped, uneven, missing, grown, grown_later, large,
  };
  for (size_t each = 0; each < sizeof cases / sizeof *cases; each++) {
#pragma omp parallel for
    for (int i = 0; i < N; i++) a[i] = i * 37 % 101 + 1, out[i] = out[N + i] = out[2 * N + i] = 0;
    long sum = cases[each]();
    for (int i = 0; i < 3 * N; i++) sum += (i % 97 + 1L) * out[i];
    printf("%zu: %ld\n", each, sum);
  }
}
