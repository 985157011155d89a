// A loop that shows how its iterations are dealt out, or that needs real threads, stays OpenMP.
// RUN: %same %s -fopenmp --kpar-openmp
// RUN: %kparcc --kpar-openmp --kpar-explain --kpar-emit=cuda %s 2>&1 >/dev/null \
// RUN:   | grep -E ': (stays|runs in order)' | FileCheck %s --implicit-check-not=': stays'
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 600, THREADS = 3 };
static int a[N], b[N];

static void show(const char *name) {
  unsigned long hash = 0;
  for (int i = 0; i < N; i++) hash = hash * 31 + (unsigned)(a[i] ^ b[i] << 8);
  printf("%s %lu\n", name, hash);
}

static unsigned next(unsigned *state) { return *state = *state * 69069 + 1; }

static void thread_state(void) {
  int count = 0, slots[THREADS] = {1, 1, 1}, t = 0;
  unsigned generator[1] = {7};
  // CHECK: :[[@LINE+1]]: stays OpenMP: each thread has its own 'count'
#pragma omp parallel for num_threads(THREADS) schedule(static) firstprivate(count)
  for (int i = 0; i < N; i++) a[i] = count++;
  // CHECK: :[[@LINE+1]]: stays OpenMP: each thread has its own 'generator'
#pragma omp parallel for num_threads(THREADS) schedule(static) firstprivate(generator)
  for (int i = 0; i < N; i++) b[i] = (int)(next(generator) >> 24);
  // CHECK: :[[@LINE+1]]: stays OpenMP: each thread has its own 'count'
#pragma omp parallel for num_threads(THREADS) schedule(static) linear(count : 2)
  for (int i = 0; i < N; i++) a[i] += count++;
  show("firstprivate");
  // CHECK: :[[@LINE+1]]: stays OpenMP: 'omp_get_thread_num()' differs between threads
#pragma omp parallel for num_threads(THREADS) schedule(static)
  for (int i = 0; i < N; i++) a[i] = omp_get_thread_num();
  // CHECK: :[[@LINE+1]]: stays OpenMP: 'omp_get_thread_num()' differs between threads
#pragma omp parallel for num_threads(THREADS) schedule(static)
  for (int i = 0; i < THREADS; i++) slots[omp_get_thread_num()] = 0;
  // CHECK: :[[@LINE+1]]: stays OpenMP: each thread has its own 't'
#pragma omp parallel for schedule(static, 4) private(t)
  for (int i = 0; i < N; i++) {
    if (i % 4 == 0) t = i;
    b[i] = t;
  }
  printf("%d\n", slots[0] + slots[1] + slots[2]);
  show("numbers");
#pragma omp parallel num_threads(THREADS) private(count)
  {
    int own[N], first = omp_get_thread_num() * 100;
    count = 0;
    // CHECK: :[[@LINE+1]]: stays OpenMP: each thread has its own 'count'
#pragma omp for schedule(static)
    for (int i = 0; i < N; i++) a[i] += ++count;
    // CHECK: :[[@LINE+1]]: stays OpenMP: each thread has its own 'own'
#pragma omp for schedule(static)
    for (int i = 0; i < N; i++) own[i] = first + i;
    // CHECK: :[[@LINE+1]]: stays OpenMP: each thread has its own 'own'
#pragma omp for schedule(static)
    for (int i = 0; i < N; i++) b[i] = own[i];
  }
  show("region");
#pragma omp parallel num_threads(THREADS)
  {
    int factor, table[2], own[4] = {0};
    // CHECK: :[[@LINE+1]]: stays OpenMP: each thread has its own 'factor'
#pragma omp for
    for (int i = 0; i < N; i++) a[i] += factor = 3;
    // CHECK: :[[@LINE+1]]: stays OpenMP: each thread has its own 'table'
#pragma omp for
    for (int i = 0; i < N; i++) table[0] = 5, b[i] += table[0];
    // CHECK: :[[@LINE+1]]: stays OpenMP: the clause 'bind' rules out a kernel
#pragma omp loop bind(thread)
    for (int i = 0; i < 4; i++) own[i] += i;
#pragma omp for
    for (int i = 0; i < N; i++) b[i] += factor * table[0] + own[3];
  }
  show("handed on");
}

static struct {
  int temporary, found;
} records[THREADS];

static void mixed_records(void) {
  // CHECK: :[[@LINE+1]]: stays OpenMP: 'omp_get_thread_num()' differs between threads
#pragma omp parallel for num_threads(THREADS)
  for (int i = 0; i < N; i++) {
    records[omp_get_thread_num()].temporary = i;
    if (records[omp_get_thread_num()].temporary == 77) records[omp_get_thread_num()].found = 1;
  }
}

static void with_buffer(int *buffer, int length) {
  // CHECK: :[[@LINE+1]]: stays OpenMP: all iterations write the same part of 'buffer'
#pragma omp for
  for (int i = 0; i < N; i++)
    for (int k = i % length; k < length; k++) {
      if (a[i] % 2) buffer[0] = k;
      if (a[i] % 2) b[i] += buffer[0];
    }
}

static void threads_needed(void) {
  omp_lock_t lock;
  int count = 0;
  char text[16];
  omp_init_lock(&lock);
  // CHECK: :[[@LINE+1]]: stays OpenMP: the clause 'ordered' rules out a kernel
#pragma omp parallel for ordered
  for (int i = 1; i < N; i++) {
#pragma omp ordered
    a[i] += a[i - 1] % 7;
  }
  // CHECK: :[[@LINE+1]]: stays OpenMP: it does not set and unset this lock in one block
#pragma omp parallel for
  for (int i = 0; i < N; i++) {
    if (i % 2) omp_set_lock(&lock);
    if (i % 2) count++;
    if (i % 2) omp_unset_lock(&lock);
  }
  // CHECK: :[[@LINE+1]]: stays OpenMP: its threads take turns to do more than accumulate
#pragma omp parallel for
  for (int i = 0; i < N; i++) {
#pragma omp critical
    count = (count * 5 + 1) % N;
  }
  // CHECK: :[[@LINE+1]]: stays OpenMP: a GPU cannot run 'snprintf'
#pragma omp parallel for private(text)
  for (int i = 0; i < N; i++) b[i] += snprintf(text, sizeof text, "%d", i);
  // CHECK: :[[@LINE+1]]: stays OpenMP: a GPU has no type 'long double'
#pragma omp parallel for
  for (int i = 0; i < N; i++) a[i] += (int)((long double)b[i] / 2);
#pragma omp parallel
#pragma omp single
  // CHECK: :[[@LINE+1]]: stays OpenMP: kernels have no tasks or sections
#pragma omp task
  count++;
  // CHECK: :[[@LINE+1]]: stays OpenMP: its threads divide a loop by their numbers
#pragma omp parallel
  for (int i = omp_get_thread_num(); i < N; i += omp_get_num_threads()) a[i]++;
  printf("%d\n", count);
  show("threads");
}

static int bias = 3;
static int biased(int value) { return value + bias; }

static void neighbours(void) {
  int row, window[4] = {0};
  // CHECK: :[[@LINE+1]]: stays OpenMP: each thread has its own 'row'
#pragma omp parallel for num_threads(THREADS) collapse(2) private(row)
  for (int i = 0; i < 6; i++)
    for (int j = 0; j < N / 6; j++) {
      if (j == 0) row = i;
      a[i * (N / 6) + j] = row;
    }
    // CHECK: :[[@LINE+1]]: stays OpenMP: each thread has its own 'window'
#pragma omp parallel for num_threads(THREADS) firstprivate(window)
  for (int i = 0; i < N; i++) {
    window[3] = i;
    for (int k = 0; k < 3; k++) window[k] = window[k + 1];
    b[i] = window[0];
  }
  show("neighbours");
#pragma omp parallel private(bias)
  {
    bias = 9;
    // CHECK: :[[@LINE+1]]: stays OpenMP: a called function uses 'bias'
#pragma omp for
    for (int i = 0; i < N; i++) a[i] = biased(bias);
  }
  show("global");
}

int main(void) {
#pragma omp parallel for
  for (int i = 0; i < N; i++) a[i] = i;
  thread_state();
#pragma omp parallel
  with_buffer((int[1]){0}, 5);
  threads_needed();
  mixed_records();
  neighbours();
  printf("%d\n", records[0].found + records[1].found + records[2].found);
}
