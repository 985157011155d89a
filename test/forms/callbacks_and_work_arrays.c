// A kernel may call through pointers whose targets the file names, and take a work array from the
// heap.
// RUN: %same %s -Wall -Wextra -Werror
// RUN: %gpu-kparcc %s -lm -o %t && env KPAR_PROFILE=1 %on-gpu %t 2>&1 | FileCheck %s
// CHECK: tables@callbacks_and_work_arrays.c:{{[0-9]+}}#2
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 1000 };
static double v[N];

struct operations {
  double (*apply)(double);
};

static double later(double value);
static double halve(double value) { return value / 2; }
static double by_text(double value) {
  char text[32];
  snprintf(text, sizeof text, "%.0f", value);
  return strtod(text, NULL);
}

static void map(const struct operations *operations, double (*then)(double), int count) {
  double sum = 0;
#pragma kpar parallel_reduce(+ : sum)
  for (int i = 0; i < count; i++) {
    double applied = operations->apply(v[i]);
    v[i] = (*then)(applied);
    sum += v[i];
  }
  printf("%.3f\n", sum);
}

static double later(double value) { return value + 3; }
static double last(double value) { return -value; }

typedef int rule(int);
static int square(int value) { return value * value % 101; }
static int negate(int value) { return -value; }
static int seven(void) { return 7; }
static const struct {
  int weight;
  rule *apply;
} rules[] = {{1, square}, {2, negate}, {3, NULL}};

int twice(rule *each, int value);
int twice(rule *each, int value) { return each((each(value))); }
static int by_rule(int number, int value) { return (twice(rules[number].apply, value)); }

static void tables(rule *given, int (*constant)(void)) {
  rule *local[2] = {negate, given};
  long sum = 0;
#pragma kpar parallel_reduce(+ : sum)
  for (int i = 0; i < N; i++) {
    rule *chosen = i % 3 ? square : &negate;
    sum += chosen(i) + local[i % 2](i) + by_rule(i % 2, i) + twice(given, i) + (constant());
  }
  printf("%ld\n", sum);
}

static void work_arrays(int length) {
  long sum = 0;
#pragma kpar parallel_reduce(+ : sum)
  for (int i = 0; i < N; i++) {
    long *work = malloc(length * sizeof *work);
    int *counts;
    counts = (int *)calloc(7, sizeof(int));
    if (!work || !counts) abort();
    for (int k = 0; k < length; k++) counts[(work[k] = i + k) % 7]++;
    sum += counts[3];
    free(counts);
    if (i % 5 == 0) {
      free(work);
      continue;
    }
    sum += work[length - 1];
    free(work);
  }
  printf("%ld\n", sum);
}

int main(void) {
  static const struct operations table[] = {{halve}, {later}, {by_text}};
  for (int i = 0; i < N; i++) v[i] = i;
  map(&table[0], last, N);
  map(&table[1], fabs, N);
  map(&table[2], floor, N);
  map(NULL, NULL, 0);
  tables(square, seven);
  work_arrays(40);
}
