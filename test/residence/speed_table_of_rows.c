// RUN: %same %s
// RUN: %gpu-kparcc -O2 %s -o %t.gpu && %moves-at-most 16 %t.gpu
// Two grids are tables of 3,000 small rows, each row from its own malloc. The tables are swapped
// each step, and once the host exchanges two rows of one.
#include <stdio.h>
#include <stdlib.h>

#ifndef ROWS
#define ROWS 3000
#define WIDTH 100
#define STEPS 60
#endif

static long **grid(void) {
  long **rows = malloc(ROWS * sizeof *rows);
  for (int j = 0; j < ROWS; j++) {
    rows[j] = malloc(WIDTH * sizeof **rows);
    for (int i = 0; i < WIDTH; i++) rows[j][i] = (j * 131 + i * 7919) % 10007;
  }
  return rows;
}

int main(void) {
  long **u = grid(), **next = grid();
  for (int t = 0; t < STEPS; t++) {
#pragma kpar parallel_for collapse(2)
    for (int j = 1; j < ROWS - 1; j++)
      for (int i = 1; i < WIDTH - 1; i++)
        next[j][i] = (u[j - 1][i] + u[j + 1][i] + u[j][i - 1] + u[j][i + 1] + j % 5) / 4;
    long **swap = u;
    u = next;
    next = swap;
    if (t == STEPS / 2) {
      long *row = u[7];
      u[7] = u[ROWS / 2];
      u[ROWS / 2] = row;
    }
  }
  unsigned long sum = 0;
  for (int j = 0; j < ROWS; j++)
    for (int i = 0; i < WIDTH; i++) sum = sum * 31 + u[j][i];
  printf("sum %lu\n", sum);
}
