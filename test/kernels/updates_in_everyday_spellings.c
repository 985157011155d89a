// Flags, nested extremes, helper functions and fma; and elements beside a section.
// RUN: %same %s
#include <math.h>
#include <stdio.h>
#define MAX(a, b) ((a) > (b) ? (a) : (b))
enum { N = 3000 };
static double x[N];
static int cells[N + 60];

static double least(double a, double b) { return a < b ? a : b; }
static int greatest(int a, int b) { return b > a ? b : a; }

static void flags(double limit, int start) {
  int found = start, fine = start, seen[40] = {0};
  _Bool odd = 0;
#pragma kpar reduce(|| : found, seen) reduce(&& : fine) reduce(^ : odd)
  for (int i = 0; i < N; i++) {
    if (x[i] > limit) found = 1, fine = 0, seen[i % 37] = 1;
    odd ^= i & 1;
  }
  double any = start;
#pragma kpar reduce(|| : any)
  for (int i = 0; i < N; i++)
    if (x[i] > limit) any = 1;
  printf("%d %d %d %d %d %g\n", found, fine, seen[3], seen[39], odd, any);
}

static void extremes(void) {
  double low = 1e9, lower = 1e9, high = -1e9, dot = 0;
  int top = 0, tops[40] = {0};
#pragma kpar reduce(min : low, lower) reduce(max : high, top, tops) reduce(+ : dot)
  for (int i = 1; i < N; i++) {
    low = fmin(x[i] - 1, fmin(low, x[i - 1]));
    lower = least(least(lower, x[i]), -x[i - 1]);
    high = MAX(MAX(high, x[i]), 2 * x[i - 1]);
    top = greatest((int)x[i], top);
    tops[i % 40] = MAX(MAX(tops[i % 40], i % 91), i % 97);
    dot = fma(x[i], x[i - 1], dot);
  }
  printf("%g %g %g %d %d %.0f\n", low, lower, high, top, tops[7], dot);
}

static void beside_a_section(int *p) {
#pragma kpar reduce(+ : p[2 : 4])
  for (int i = 0; i < N; i++) {
    p[2 + i % 4] += p[50] + p[1];
    p[60 + i] = i;
  }
  int j = 3;
  int earlier = j;
#pragma kpar reduce(+ : p[2 : 40])
  for (j = 60; j < N; j++) p[earlier] += p[j] + p[0];
#pragma kpar team
  {
#pragma kpar reduce(+ : p[0 : 2])
    for (int i = 0; i < N; i++) p[i % 2] += p[60 + i] + p[2];
  }
  printf("%d %d %d %d\n", p[0], p[3], p[5], p[N]);
}

int main(void) {
  for (int i = 0; i < N; i++) x[i] = i * 37 % 1009 - 400;
  for (int start = 0; start < 6; start += 5) flags(600, start), flags(1e6, start);
  extremes();
  cells[1] = 2, cells[50] = 3;
  beside_a_section(cells);
  return 0;
}
