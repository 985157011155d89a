// Rows that lie apart need no watch. With an argument two of each kernel's meet, which a watch
// finds.
// RUN: %same %s -w --arg=meet --falls-back='two rows meet'
// RUN: %kparcc -O2 -w %s -o %t && %gpu-kparcc -O2 -w %s -o %t.gpu
// RUN: %t meet 2>&1 | FileCheck %s
// RUN: env KPAR_STANDIN_LOG=- %on-gpu %t.gpu > %t.log 2>&1
// RUN: grep -q kpar_cube %t.log && not grep -e kpar: -e 'Launch.*_watched' %t.log
#include <stdio.h>
#include <stdlib.h>

enum { N = 12 };
static unsigned data[4 * N * N * N];

static void show(void) {
  unsigned hash = 0;
  for (int i = 0; i < 4 * N * N * N; i++) hash = hash * 31 + data[i];
  printf("%u\n", hash);
}

// CHECK: kernel cube{{.*}} runs in order
static void cube(unsigned ***to, unsigned ***from, int n) {
#pragma kpar parallel_for collapse(2)
  for (int i = 1; i < n - 1; i++)
    for (int j = 0; j < n; j++)
      for (int k = 1; k < n; k++) to[i][j][k] += from[i - 1][j][k] + from[i + 1][j][k - 1];
}

// CHECK: kernel scatter{{.*}} runs in order
static void scatter(unsigned *y, const unsigned *x, const unsigned short *key, int n) {
#pragma kpar parallel_for
  for (unsigned i = 0; i < n; i++)
    for (int k = 0; k < 3; k++) y[3 * key[i] + k] = y[3 * key[i] + k] * 5 + x[key[i] / 2];
}

// CHECK: kernel sparse{{.*}} runs in order
static void sparse(unsigned *y, const int *start, const int *column, int n) {
#pragma kpar parallel_for
  for (int r = 0; r < n; r++)
    for (int k = start[r]; k < start[r + 1]; k++) y[column[k]] = y[column[k]] * 3 + r;
}

// CHECK: kernel sweep{{.*}} runs in order
static void sweep(unsigned **u, int n, int colour) {
#pragma kpar parallel_for
  for (int i = 1; i < n - 1; i++)
    for (int j = 1 + (i + colour) % 2; j < n - 1; j += 2)
      u[i][j] += u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1];
}

// CHECK: kernel blocks{{.*}} runs in order
static void blocks(unsigned *a, const int *sizes, int n, int block) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++)
    for (int first = 0; first <= sizes[0] - block; first += block)
      for (int j = 0; j < block; j++) a[i * N + first + j] = a[i * N + first + j] * 3 + i;
}

// CHECK: kernel tiles{{.*}} runs in order
static void tiles(unsigned *a, int n, int width) {
#pragma kpar parallel_for
  for (int top = 0; top < n; top += 4)
    for (int left = 0; left < n; left += 4) {
      int bottom = top + 4;
      if (bottom > n) bottom = n;
      for (int i = top; i < bottom; i++)
        for (int j = left; j < left + 4 && j < n; j++) a[i * width + j] = a[i * width + j] * 3 + i;
    }
}

// CHECK: kernel triangle{{.*}} runs in order
static void triangle(unsigned *a, int n, int width) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++) a[i * width + j] = a[i * width + j] * 3 + i;
}

// CHECK: kernel mirror{{.*}} runs in order
static void mirror(unsigned *a, int n, int skew) {
#pragma kpar parallel_for
  for (int i = 2; i < n; i++)
    for (int j = i + skew; j < n; j++) a[j * n + i] = a[i * n + j] *= 3;
}

// No proof bounds the read, but a GPU's launch knows that it is of another object.
// CHECK: kernel cells{{.*}} runs in order
static void cells(unsigned *force, const unsigned *place, const int *count, int **near, int n) {
#pragma kpar parallel_for
  for (int cell = 0; cell < n; cell++)
    for (int i = 4 * cell; i < 4 * cell + count[cell]; i++)
      force[i] = force[i] * 3 + place[near[cell][i % 2]] + cell;
}

static void run_cells(int meets) {
  static unsigned place[N] = {1, 2, 3, 4};
  static int count[N], pair[2] = {1, 3}, *near[N];
  for (int i = 0; i < N; i++) count[i] = 2 + i % 3 + meets, near[i] = pair;
  cells(data, place, count, near, N);
}

static unsigned ***new_cube(unsigned *elements) {
  unsigned ***planes = malloc(N * sizeof *planes);
  for (int i = 0; i < N; i++) {
    planes[i] = malloc(N * sizeof **planes);
    for (int j = 0; j < N; j++) planes[i][j] = elements + (j * N + i) * 2 * N;
  }
  return planes;
}

static void run(int meets) {
  enum { LONG = 1000 };
  static unsigned short key[LONG];
  static int start[LONG + 1], column[2 * LONG];
  unsigned ***to = new_cube(data), ***from = new_cube(data + N);
  for (int i = 0; i < LONG; i++) key[i] = i * 11 % LONG;
  for (int i = 0; i <= LONG; i++) start[i] = 2 * i - i % 2;
  for (int i = 0; i < 2 * LONG; i++) column[i] = i * 13 % (2 * LONG);
  if (meets) from[5][7] = to[9][1] + 1, key[77] = key[5], column[99] = column[7];
  cube(to, from, N);
  scatter(data, data + 3 * LONG, key, LONG);
  sparse(data, start, column, LONG);
  if (meets) to[0][4] = to[0][3] + 2;
  sweep(to[0], N, 1);
  blocks(data, (int[]){N + 4 * meets}, N, 4);
  tiles(data, 10, 10 - meets);
  triangle(data, N, N - 2 * meets);
  mirror(data, 40, -meets);
  run_cells(meets);
  show();
}

int main(int argc, char **argv) {
  for (int i = 0; i < 4 * N * N * N; i++) data[i] = i * 2654435761U;
  run(argc > 1);
}
