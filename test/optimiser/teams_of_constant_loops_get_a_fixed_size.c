// RUN: %same %s -ffp-contract=off
// RUN: %gpu-kparcc --kpar-dump=schedules --kpar-emit=cuda %s 2>&1 >/dev/null | FileCheck %s
// RUN: %gpu-kparcc -O1 %s -o %t -lm
// RUN: env KPAR_STANDIN_LOG=- %on-gpu %t 2>&1 | FileCheck --check-prefix=RAN %s
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 150, WIDTH = 200, TILE = 16, EDGE = 6 * TILE, ROOM = ROWS * WIDTH };

// Each element of `own` stays with one thread, so a thread keeps only its seven.
// CHECK-LABEL: kernel rows
// CHECK: schedule by teams
// CHECK: declare 'double[7]' own
// CHECK: (element (decay own) (load kpar_at.turn))
// RAN: kpar_rows_{{.*}}_teams32
static void rows(const double *x, double *y) {
  long all = 0;
#pragma kpar team reduce(+ : all)
  for (int r = 0; r < ROWS; r++) {
    double own[WIDTH], top = -1, best = -2;
    int where = -1;
#pragma kpar parallel_reduce(max : top)
    for (int c = 0; c < WIDTH; c++) {
      own[c] = x[r * WIDTH + c];
      if (0 * own[c] > top) top = 0 * own[c];
    }
#pragma kpar parallel_reduce(maxloc : best, where)
    for (int c = 0; c < WIDTH; c++)
      if (floor(own[c]) > best) best = floor(own[c]), where = c;
#pragma kpar parallel_for
    for (int c = 0; c < WIDTH; c++) y[r * WIDTH + c] = copysign(own[c] + where, top);
    all += where;
  }
  y[0] = (double)all;
}

// `b` is read across threads, and `moved` by loops of two shapes.
// CHECK-LABEL: kernel tiles
// CHECK: schedule by teams
// CHECK: declare 'double[16][16]' b
// CHECK: declare 'double[4]' sums
// CHECK: declare 'double[16][16]' moved
// RAN: kpar_tiles_{{.*}}_teams64
static void tiles(const double *x, double *y) {
#pragma kpar team collapse(2)
  for (int top = 0; top < EDGE; top += TILE)
    for (int left = 0; left < EDGE; left += TILE) {
      double b[TILE][TILE], sums[TILE][TILE], moved[TILE][TILE];
      for (int step = 0; step < 3; step++) {
#pragma kpar parallel_for collapse(2)
        for (int i = 0; i < TILE; i++)
          for (int j = 0; j < TILE; j++)
            moved[i][j] = b[i][j] = x[(top + i) * EDGE + left + j + step];
#pragma kpar parallel_for collapse(2)
        for (int i = 0; i < TILE; i++)
          for (int j = 0; j < TILE; j++) {
            if (!step) sums[i][j] = 0;
            for (int k = 0; k < TILE; k++) sums[i][j] += b[i][k] * b[k][j];
          }
      }
#pragma kpar parallel_for collapse(2)
      for (int i = 0; i < TILE; i++)
        for (int j = 0; j < TILE; j++) y[(top + i) * EDGE + left + j] = sums[i][j];
#pragma kpar parallel_for collapse(2)
      for (int i = TILE - 1; i > 0; i--)
        for (int j = 2; j < TILE - 3; j++) y[(top + i) * EDGE + left + j] -= moved[i][j];
    }
}

int main(void) {
  double *x = malloc(ROOM * sizeof *x), *y = calloc(ROOM, sizeof *y);
  for (int e = 0; e < ROOM; e++) x[e] = e * 7919 % 2003 / 199.0 - 4;
  for (int turn = 0; turn < 4; turn++) {
    (turn < 2 ? rows : tiles)(x, y);
    double sum = 0;
    for (int e = 0; e < ROOM; e++) sum += y[e] * (e % 37);
    printf("%a\n", sum);
  }
}
