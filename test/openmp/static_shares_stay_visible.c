// With a static schedule, a program may count on each thread's share of the iterations. A sum that
// serves for more than a total stays OpenMP, and threads compare what a kernel would read of theirs.
// RUN: %same %s -fopenmp --kpar-openmp -Wall -Wextra -Werror
// RUN: %kparcc --kpar-openmp --kpar-explain --kpar-emit=cuda %s 2>%t.explained >/dev/null
// RUN: grep ": stays" %t.explained | FileCheck %s --implicit-check-not=": stays"
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 600, THREADS = 3, BINS = 4 };
static long a[N], b[N];

static void show(const char *name) {
  unsigned long hash = 0;
  for (int i = 0; i < N; i++) hash = hash * 31 + (unsigned long)b[i];
  printf("%s %lu\n", name, hash);
}

static void prefix_sum(void) {
  long parts[THREADS];
#pragma omp parallel num_threads(THREADS)
  {
    long sum = 0, before = 0;
    // CHECK: :[[@LINE+1]]: stays OpenMP: each thread's part of 'sum'
#pragma omp for
    for (int i = 0; i < N; i++) sum += a[i];
    parts[omp_get_thread_num()] = sum;
#pragma omp barrier
    for (int thread = 0; thread < omp_get_thread_num(); thread++) before += parts[thread];
#pragma omp for nowait
    for (int i = 0; i < N; i++) b[i] = before + i;
  }
  show("prefix");
}

static void radix_sort(void) {
  int counts[THREADS][BINS] = {{0}}, next = 0;
  // CHECK: :[[@LINE+1]]: stays OpenMP: each thread's part of 'counts'
#pragma omp parallel for num_threads(THREADS)
  for (int i = 0; i < N; i++) counts[omp_get_thread_num()][a[i] % BINS]++;
  for (int bin = 0; bin < BINS; bin++)
    for (int thread = 0; thread < THREADS; thread++) {
      int count = counts[thread][bin];
      counts[thread][bin] = next;
      next += count;
    }
  // CHECK: :[[@LINE+1]]: stays OpenMP: 'omp_get_thread_num()' differs
#pragma omp parallel for num_threads(THREADS)
  for (int i = 0; i < N; i++) b[counts[omp_get_thread_num()][a[i] % BINS]++] = a[i];
  show("radix");
  // CHECK: :[[@LINE+1]]: stays OpenMP: 'omp_get_thread_num()' differs
#pragma omp parallel for num_threads(THREADS)
  for (int i = 0; i < N; i++) b[i] = counts[omp_get_thread_num()][0];
  show("slots");
}

static void reserve_room(void) {
  long used = 0, wide = 0, sum = 0;
#pragma omp parallel num_threads(THREADS)
  {
    long count = 0, start;
    int narrow = 0;
    // CHECK: :[[@LINE+1]]: stays OpenMP: each thread's part of 'count'
#pragma omp for
    for (int i = 0; i < N; i++) count += a[i] % 2;
#pragma omp critical
    {
      start = used;
      used += count;
    }
    // CHECK: :[[@LINE+1]]: stays OpenMP: each thread has its own 'start'
#pragma omp for
    for (int i = 0; i < N; i++)
      if (a[i] % 2) b[start++] = i;
      // CHECK: :[[@LINE+1]]: stays OpenMP: each thread's part of 'narrow'
#pragma omp for
    for (int i = 0; i < N; i++) narrow += 9000000;
#pragma omp atomic
    wide += narrow;
  }
  for (int i = 0; i < N; i++) sum += b[i];
  printf("%ld %ld %ld\n", used, wide, sum);
}

static int offset;
#pragma omp threadprivate(offset)

static int number(void) { return omp_get_thread_num(); }

static void differing_values(int scale) {
#pragma omp parallel num_threads(THREADS)
  {
    struct {
      long id, work[2];
    } own = {number() * scale, {0}};
#pragma omp for
    for (int i = 0; i < N; i++) {
      own.work[0] = a[i], own.work[1] = i;
      b[i] = own.work[i % 2] + own.id;
    }
  }
  show("struct");
#pragma omp parallel
  offset = number() * scale;
#pragma omp parallel for
  for (int i = 0; i < N; i++) b[i] = offset + i;
  show("threadprivate");
}

static void merge(long *all, const long *mine) {
  for (int bin = 0; bin < BINS; bin++)
#pragma omp atomic
    all[bin] += mine[bin];
}

static void totals(void) {
  long all[BINS] = {0}, slots[THREADS * BINS] = {0}, most[THREADS], top = 0, best = -1, odd = 0;
  int where = 0;
#pragma omp parallel num_threads(THREADS)
  {
    long *mine = calloc(BINS, sizeof *mine), *slot = slots + (long)omp_get_thread_num() * BINS;
    long high = 0;
    int count = 0;
#pragma omp for
    for (int i = 0; i < N; i++) {
      mine[a[i] % BINS]++;
      slot[i % BINS] += a[i];
      count += a[i] % 2 == 1;
      if (a[i] > high) high = a[i];
      long score = a[i] * N + i;
      if (score > best) {
#pragma omp critical
        if (score > best) {
          best = score;
          where = i;
        }
      }
    }
    merge(all, mine);
    free(mine);
    most[omp_get_thread_num()] = high;
    if (count > 0) {
#pragma omp atomic
      odd += 2L * count;
    }
  }
  for (int thread = 0; thread < THREADS; thread++) {
    for (int bin = 0; bin < BINS; bin++) all[bin] += 3 * slots[thread * BINS + bin];
    if (most[thread] > top) top = most[thread];
  }
  printf("%ld %ld %ld %ld %ld %d\n", all[0], all[BINS - 1], top, odd, best, where);
}

int main(void) {
  omp_set_num_threads(THREADS);
#pragma omp parallel for
  for (int i = 0; i < N; i++) a[i] = i * 37 % 1000;
  prefix_sum();
  radix_sort();
  reserve_room();
  differing_values(0);
  differing_values(1000);
  totals();
}
