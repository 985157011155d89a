// Each `for` of these regions becomes a kernel, while every thread keeps its own variables.
// RUN: %same %s -fopenmp --kpar-openmp -Wall -Wextra -Werror
// RUN: %if clang %{ %gpu-kparcc --kpar-cc=%clang --kpar-openmp -c %s -o %t.o 2>&1 | count 0 %}
// RUN: %kparcc --kpar-openmp --kpar-explain --kpar-emit=cuda %s 2>%t.explained >/dev/null
// RUN: not grep -E ': (stays|runs in order)' %t.explained
// RUN: grep -c ': kernel ' %t.explained | FileCheck %s
// CHECK: {{^12$}}
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 2000, BINS = 8, THREADS = 3, WIDTH = 6 };
static int a[N], b[N];

static void show(const char *name) {
  unsigned long hash = 0;
  for (int i = 0; i < N; i++) hash = hash * 31 + (unsigned)(a[i] ^ b[i] << 8);
  printf("%s %lu\n", name, hash);
}

static void time_loop(void) {
  int threads = 0, size = 0, singles = 0;
#pragma omp parallel default(none) shared(a, b, threads, size, singles) num_threads(THREADS)
  {
    int *from = a, *to = b;
#pragma omp atomic
    threads++;
    for (int step = 0; step < 4; step++) {
#pragma omp for nowait
      for (int i = 1; i < N - 1; i++)
        to[i] = (from[i - 1] + from[i + 1] + step + omp_get_num_threads()) % 1000;
#pragma omp barrier
#pragma omp single
      singles += to[step + 1];
      int *swap = from;
      from = to, to = swap;
    }
#pragma omp master
    size = omp_get_num_threads();
  }
  printf("%d %d %d\n", threads, size, singles);
  show("time loop");
}

static void orphan(void) {
  int digits[5], k;
#pragma omp for
  for (int i = 0; i < N; i++) {
    for (k = 0; k < 5; k++) digits[k] = a[i] >> 2 * k & 3;
    if (i % 9 == 0) goto skip;
    b[i] += digits[i % 5];
  skip:;
  }
}

static void merges(void) {
  long all[BINS] = {0}, sum = 100, clause = 7;
  int most = -1, where = -1;
  struct {
    long re, im;
  } total = {0, 0};
#pragma omp parallel reduction(+ : clause) num_threads(THREADS)
  {
    long mine[BINS] = {0}, part = 1;
    int best = -1, at = -1;
    __typeof__(total) own = {0, 0};
#pragma omp for schedule(static) nowait
    for (int i = 0; i < N; i++) {
      mine[a[i] % BINS]++;
      part += b[i];
      clause += 2;
      own.re = own.re + a[i];
      own.im -= i;
      if (i * 7 % N > best) {
        best = i * 7 % N;
        at = i;
      }
    }
#pragma omp critical
    {
      for (int bin = 0; bin < BINS; bin++) all[bin] += mine[bin];
      sum += part;
      total.re += own.re, total.im += own.im;
      if (best > most) most = best, where = at;
    }
  }
  printf("%ld %ld %ld %ld %ld %ld %d %d\n", all[0], all[BINS - 1], sum, clause, total.re, total.im,
         most, where);
}

static int scale = 1, scratch[WIDTH];
static long tally;
#pragma omp threadprivate(scale, scratch, tally)

static void thread_private(void) {
  long sum = 0;
  int t, weights[WIDTH] = {0, 1, 2, 3, 4, 5};
  scale = 3;
#pragma omp parallel copyin(scale) private(t) firstprivate(weights)
  {
#pragma omp for
    for (int i = 0; i < N; i++) {
      t = a[i] * scale;
      weights[0] = i;
      for (int k = 0; k < WIDTH; k++) scratch[k] = t + weights[k];
      b[i] = scratch[i % WIDTH];
      tally += t;
    }
#pragma omp atomic
    sum += tally;
  }
  printf("%ld\n", sum);
  show("threadprivate");
}

static void buffers(int width) {
  static long rows[THREADS][BINS];
  static int work[THREADS][WIDTH];
  long *flat = calloc((size_t)THREADS * BINS, sizeof *flat);
  int *slots = calloc((size_t)THREADS * width, sizeof *slots);
#pragma omp parallel num_threads(THREADS)
  {
    int me = omp_get_thread_num();
    int *own = malloc(width * sizeof *own), *slot = slots + (long)me * width;
#pragma omp for
    for (int i = 0; i < N; i++) {
      rows[me][a[i] % BINS]++;
      flat[me * BINS + i % BINS] += b[i];
    }
#pragma omp for
    for (int i = 0; i < N; i++) {
      for (int k = 0; k < width; k++) own[k] = a[i] + k;
      b[i] = own[i % width];
    }
#pragma omp for
    for (int i = 0; i < N; i++) {
      for (int k = 0; k < width; k++) slot[k] = b[i] * k;
      a[i] = slot[i % width] % 1000;
    }
#pragma omp for
    for (int i = 0; i < N; i++) {
      for (int k = 0; k < WIDTH; k++) work[me][k] = a[i] - k;
      b[i] += work[me][i % WIDTH];
    }
    free(own);
  }
#pragma omp parallel for num_threads(THREADS)
  for (int i = 0; i < N; i++) {
    int *slot = &slots[(long)omp_get_thread_num() * width];
    for (int k = 0; k < width; k++) slot[k] = b[i] + k;
    a[i] += slot[i % width];
  }
  for (int thread = 1; thread < THREADS; thread++)
    rows[0][1] += rows[thread][1], flat[2] += flat[thread * BINS + 2];
  printf("%ld %ld\n", rows[0][1], flat[2]);
  show("buffers");
  free(flat), free(slots);
}

static void clauses(void) {
  int last = 0;
  long sum = 0;
#pragma omp parallel
  {
#pragma omp for reduction(+ : sum)
    for (int i = 0; i < N; i++) sum += a[i];
#pragma omp for lastprivate(last)
    for (int i = 0; i < N; i++) b[i] = last = (int)(sum % 100) + i;
  }
  printf("%ld %d\n", sum, last);
}

int main(void) {
#pragma omp parallel for
  for (int i = 0; i < N; i++) a[i] = i * 37 % 1000;
  time_loop();
#pragma omp parallel
  orphan();
  orphan();
  show("orphan");
  merges();
  thread_private();
  buffers(5);
  clauses();
}
