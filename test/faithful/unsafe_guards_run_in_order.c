// What is safe only where the serial loop reaches it makes the loop run in order, even on memory
// that only a GPU can reach. Ordinary guards leave it parallel.
// RUN: %same %s --falls-back='it runs in order'
// RUN: %kparcc --kpar-explain -fsyntax-only %s 2>&1 | FileCheck %s --implicit-check-not='in order'
// CHECK-COUNT-8: warning: one thread runs this loop
// CHECK-COUNT-7: runs in order
#include <kpar.h>
#include <math.h>
#include <stdio.h>

enum { N = 6000, FAR = 1 << 30 };
struct item {
  int alive;
};
static int score[N], tries[N], key[N], table[4] = {1, 1, 1, 1}, mask[N], tops[3], bins[40];
static struct item one = {1}, *items[N];
static double x[N], peaks[3];

static int ratio(int i) { return score[i] / tries[i]; }
static int is_inside(int i) { return mask[i] && i > 2; }

static void ordinary(int stride) {
  int a = -1, b = -1, c = -1, all = 1;
#pragma kpar parallel_reduce(max : a, b, c) reduce(&& : all)
  for (int i = 0; i < N; i++) {
    if (score[i] > a && mask[i]) a = score[i];
    if (score[i] > b && i % stride == 0) b = score[i];
    if (score[i] > c && (items[i] && items[i]->alive)) c = score[i];
    all = all && is_inside(i);
  }
  printf("%d %d %d %d\n", a, b, c, all);
}

static void unsafe(void) {
  int a = -1, b = -1, at = -1, all = 1;
#pragma kpar parallel_reduce(max : a)
  for (int i = 0; i < N; i++)
    if (score[i] > a && items[i]->alive) a = score[i];
#pragma kpar parallel_reduce(maxloc : b, at)
  for (int i = 0; i < N; i++)
    if (score[i] > b) {
      b = score[i];
      at = table[key[i]];
    }
#pragma kpar parallel_reduce(&& : all)
  for (int i = 0; i < N; i++) all = all && ratio(i) > 100;
#pragma kpar parallel_reduce(max : peaks)
  for (int i = 0; i < N; i++) peaks[i % 3] = peaks[i % 3] > x[i] ? peaks[i % 3] : x[i];
  printf("%d %d %d %d %g %g %g\n", a, b, at, all, peaks[0], peaks[1], peaks[2]);
}

static void on_the_device(void) {
  long *size = kpar_alloc(KPAR_DEVICE, "size", N * sizeof *size);
  int top = 0, team_top = 0, running = 0;
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) size[i] = i == N / 2 ? 3000000000 : N - i;
#pragma kpar parallel_reduce(max : top, bins) collapse(2)
  for (int r = 0; r < 3; r++)
    for (int c = 0; c < N / 3; c++) {
      long own = size[r * (N / 3) + c];
      if (own > top) top = (int)own;
      if (own > bins[c % 40]) bins[c % 40] = (int)own;
    }
#pragma kpar team reduce(max : team_top)
  for (int r = 0; r < 3; r++) {
#pragma kpar parallel_reduce(max : team_top)
    for (int c = 0; c < N / 3; c++)
      if (size[r * (N / 3) + c] > team_top) team_top = (int)size[r * (N / 3) + c];
  }
#pragma kpar parallel_scan(max : running)
  for (int i = 0; i < N; i++) {
    if (size[i] > running) running = (int)size[i];
#pragma kpar final
    if (i % 2000 == 1999) tops[i / 2000] = running;
  }
  printf("%d %d %d %d: %d %d %d\n", top, bins[0], bins[1], team_top, tops[0], tops[1], tops[2]);
  kpar_free(size);
}

int main(void) {
  for (int i = 0; i < N; i++) mask[i] = i % 2, key[i] = FAR, score[i] = i % 40, x[i] = N - i;
  score[0] = 50, tries[0] = 5, key[0] = 2, items[0] = &one, x[N / 2] = NAN;
  ordinary(4);
  unsafe();
  on_the_device();
}
