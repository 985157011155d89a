// RUN: %same %s -w
/* Each variable size is evaluated once, wherever its type is spelled, and lasts as long as a value
 * of that type does. */
#include <stdio.h>

static int first_size_counts(int n, int a[static n++]) { return n + a[0]; }

static void measure(long *out, int n) {
  int cells[64], k = n;
  for (int i = 0; i < 64; i++) cells[i] = i;
  int(*rows)[n] = (void *)cells;

  __typeof__(int[k++]) one, other;
  *out++ = k * 10000 + (long)sizeof one * 100 + (long)sizeof other;
  __typeof__((int(*)[n + 2]) cells) wide = (void *)cells;
  *out++ = wide[1][0];
  __typeof__(*rows++) row;
  *out++ = rows[0][0] + (long)sizeof row;

  *out++ = (long)sizeof *(int(*)[n + 4]) cells;
  *out++ = (long)sizeof *rows++;
  *out++ = rows[0][0];

  *out++ = (int(*[2])[n]){rows, rows + 1}[1][1][0];
  *out++ = ({
    int(*own)[n + 1] = (void *)cells;
    own;
  })[2][0];
  *out++ = first_size_counts(n, cells);
}

int main(void) {
  static long out[4][9];
#pragma kpar parallel_for
  for (int i = 0; i < 4; i++) measure(out[i], i + 2);
  int width = out[0][8] > 0 ? 3 : 2;
#pragma kpar team
  for (int i = 0; i < 4; i++) {
    __typeof__((long(*)[width])out) thirds = (void *)out[i];
#pragma kpar parallel_for
    for (int j = 0; j < 3; j++) thirds[j][1] += j + 1;
  }
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 9; j++) printf("%ld%c", out[i][j], j < 8 ? ' ' : '\n');
}
