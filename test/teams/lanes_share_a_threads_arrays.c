// RUN: %same %s
#include <stdio.h>
enum { X = 5, Y = 3, R = 19, C = 27 };
static int out[X][Y][R];

int main(int argc, char **argv) {
  (void)argv;
  int columns = C + argc, rounds = 0, k;
#pragma kpar team collapse(2)
  for (int x = 0; x < X; x++)
    for (int y = 0; y < Y; y++) {
      struct {
        int base, row[R];
      } frame = {x, {0}};
#pragma kpar parallel_for nowait
      for (int r = 0; r < R; r++) frame.row[r] = r + y;
#pragma kpar parallel_for
      for (int r = 0; r < R; r++) {
        int line[columns], running = frame.row[r];
        if (r == 4) continue;
#pragma kpar parallel_for
        for (int c = 0; c < columns; c++) line[c] = c * r + frame.base;
#pragma kpar parallel_scan(+ : running)
        for (int c = 0; c < columns; c++) {
          int own = line[c];
          running += own;
#pragma kpar final
          line[c] = running;
        }
        out[x][y][r] += line[r] + line[columns - 1];
      }
      if (y == 1) goto done;
      out[x][y][0] -= frame.row[R - 1];
    done:
      out[x][y][1] += out[x][y][0];
    }
  /* A block runs once, so it may set variables from outside. */
#pragma kpar team
  {
    rounds += 2;
#pragma kpar parallel_for
    for (k = 0; k < R; k++) out[0][0][k] += rounds;
  }
  unsigned hash = 0;
  for (int i = 0; i < X * Y * R; i++) hash = hash * 31 + (unsigned)out[i / R / Y][i / R % Y][i % R];
  printf("%u %d %d\n", hash, rounds, k);
  return 0;
}
