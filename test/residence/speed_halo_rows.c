// RUN: %same %s
// RUN: %gpu-kparcc -O2 %s -o %t.gpu && %moves-at-most 32 %t.gpu
// Each step the host exchanges the edge rows of a grid: one by memcpy, one by write and read on a
// pipe, as a message library would.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef ROWS
#define ROWS 1024
#define WIDTH 500
#define STEPS 100
#endif

int main(void) {
  long(*u)[WIDTH] = malloc(ROWS * sizeof *u), (*next)[WIDTH] = malloc(ROWS * sizeof *u);
  for (long j = 0; j < ROWS; j++)
    for (long i = 0; i < WIDTH; i++) u[j][i] = next[j][i] = (j * 131 + i * 7919) % 10007;
  int ends[2];
  if (pipe(ends)) return 1;
  for (int t = 0; t < STEPS; t++) {
    memcpy(u[0], u[ROWS - 2], sizeof *u);
    if (write(ends[1], u[1], sizeof *u) != sizeof *u) return puts("write failed"), 1;
    if (read(ends[0], u[ROWS - 1], sizeof *u) != sizeof *u) return puts("read failed"), 1;
#pragma kpar parallel_for collapse(2)
    for (int j = 1; j < ROWS - 1; j++)
      for (int i = 1; i < WIDTH - 1; i++)
        next[j][i] = (u[j - 1][i] + u[j + 1][i] + u[j][i - 1] + u[j][i + 1] + j % 5) / 4;
    long(*swap)[WIDTH] = u;
    u = next;
    next = swap;
  }
  unsigned long sum = 0;
  for (int j = 1; j < ROWS - 1; j++)
    for (int i = 0; i < WIDTH; i++) sum = sum * 31 + u[j][i];
  printf("sum %lu\n", sum);
  free(u);
  free(next);
}
