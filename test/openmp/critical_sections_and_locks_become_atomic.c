// A kernel does without a critical section or a lock if the statements under it may mingle.
// RUN: %same %s -fopenmp --kpar-openmp
// RUN: %kparcc --kpar-openmp --kpar-explain --kpar-emit=cuda %s 2>&1 >/dev/null \
// RUN:   | grep -E ': (stays|runs in order)' | FileCheck %s --implicit-check-not=': '
#include <omp.h>
#include <stdio.h>

enum { N = 400, BINS = 8 };
static int key[N];

struct list {
  int count, rows[2 * N], columns[2 * N];
  long total;
};

// The order of a list is not defined, but its pairs are.
static void show(const char *name, const int *first, const int *second, int count) {
  long sum = 0;
  for (int i = 0; i < count; i++) sum += (first[i] + 1L) * (second[i] + 3);
  printf("%s %d %ld\n", name, count, sum);
}

static void accumulate(int *sums, int *counts) {
  omp_lock_t locks[BINS];
  int large = 0, found = 0, low = N, high = 0, low_at = 0, high_at = 0, *at;
  for (int b = 0; b < BINS; b++) omp_init_lock(&locks[b]);
#pragma omp parallel for private(at)
  for (int i = 0; i < N; i++) {
    int value = i * 7 % N;
#pragma omp critical
    {
      for (int b = 0; b < BINS; b++) sums[b] += i % (b + 2);
      if (key[i] > 3) large++;
      if (i == 77) found = 1;
      if (value < low) low = value, low_at = i;
      if (value > high) high = value, high_at = i;
    }
    omp_set_lock(&locks[key[i]]);
    at = counts + key[i];
    *at -= 2;
    omp_unset_lock(&locks[key[i]]);
  }
  show("sums", sums, counts, BINS);
  printf("%d %d %d %d\n", large, found, low_at, high_at);
}

static void append(struct list *list) {
  static int members[BINS][N], sizes[BINS];
#pragma omp parallel for
  for (int i = 0; i < N; i++)
    for (int j = 0; j < 2; j++) {
      if (key[i] < j) continue;
#pragma omp critical(list)
      {
        list->rows[list->count] = i;
        list->columns[list->count] = key[i] + j;
        list->total += i;
        list->count++;
      }
    }
  show("list", list->rows, list->columns, list->count);
#pragma omp parallel
#pragma omp for
  for (int i = 0; i < N; i++) {
#pragma omp critical
    if (i % 3) members[key[i]][sizes[key[i]]++] = i;
  }
  show("bin", members[5], members[5], sizes[5]);
}

static void must_take_turns(struct list *list) {
  int rows = 0, columns = 0, seen[BINS] = {0};
  // CHECK: :[[@LINE+1]]: stays OpenMP: its threads take turns to keep several appends
#pragma omp parallel for
  for (int i = 0; i < N; i++) {
#pragma omp critical
    list->rows[rows++] = i, list->columns[columns++] = key[i];
  }
  show("two lists", list->rows, list->columns, rows);
  // CHECK: :[[@LINE+1]]: stays OpenMP: its threads take turns to keep several appends
#pragma omp parallel for
  for (int i = 0; i < N / 2; i++) {
#pragma omp critical
    for (int j = 0; j < 2; j++) list->rows[rows++] = j;
  }
  show("runs", list->rows + N, key, N);
  // CHECK: :[[@LINE+1]]: stays OpenMP: its threads take turns to keep several appends
#pragma omp parallel for
  for (int i = 0; i < 5; i++) {
#pragma omp critical
    printf("done %d\n", ++columns);
  }
  rows = list->rows[0] = 0;
  // CHECK: :[[@LINE+1]]: stays OpenMP: its threads take turns to do more than accumulate
#pragma omp parallel for
  for (int i = 0; i < N; i++) {
#pragma omp critical
    rows++, list->rows[rows] = list->rows[rows - 1] + key[i];
  }
  printf("%d\n", list->rows[N]);
  rows = 0;
  // CHECK: :[[@LINE+1]]: stays OpenMP: its threads take turns to do more than accumulate
#pragma omp parallel for
  for (int i = 0; i < N; i++) {
#pragma omp critical
    if (rows < 10) list->rows[rows++] = 1;
  }
  // CHECK: :[[@LINE+1]]: stays OpenMP: its threads take turns to do more than accumulate
#pragma omp parallel for
  for (int i = 0; i < N; i++) {
    const int *mark = &seen[key[i]];
#pragma omp critical
    if (!*mark) seen[key[i]] = 1, rows++;
  }
  printf("%d\n", rows);
}

int main(void) {
  static struct list list;
  int sums[BINS] = {0}, counts[BINS] = {0};
#pragma omp parallel for
  for (int i = 0; i < N; i++) key[i] = i * i % 11 % BINS;
  accumulate(sums, counts);
  append(&list);
  must_take_turns(&list);
  printf("%ld\n", list.total);
}
