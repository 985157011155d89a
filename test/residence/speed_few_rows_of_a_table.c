// A launch that uses a few rows of a table sends only those, however the rows were allocated. So a
// table that is larger than the device can be worked through in bands.
//
// RUN: %same %s --each=BANDS=1,40
// RUN: %gpu-kparcc -O1 %s -o %t && env BANDS=1 %moves-at-most 2 %t
// RUN: cc -w -O1 %s -o %t.plain && env BANDS=40 %t.plain > %t.want
// RUN: %on-gpu BANDS=40 KPAR_STANDIN_MEMORY=5000000 %t 2>&1 | diff %t.want -
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 512, WIDTH = 2000, BAND = 16, PLANES = 2 };

static long **table(int is_carved) {
  long **rows = malloc(ROWS * sizeof *rows);
  long *block = is_carved ? calloc(ROWS, sizeof(long[WIDTH])) : NULL;
  for (long i = 0; i < ROWS; i++)
    rows[i] = is_carved ? block + i * WIDTH : calloc(WIDTH, sizeof **rows);
  return rows;
}

static void advance(long **rows, int first) {
#pragma kpar parallel_for
  for (int i = first; i < first + BAND; i++)
    for (int j = 0; j < WIDTH; j++) rows[i][j] += i + j;
}

static long *declared[ROWS];

static void negate_declared(int first) {
#pragma kpar parallel_for
  for (int i = first; i < first + BAND; i++)
    for (int j = 0; j < WIDTH; j++) declared[i][j] = 1 - declared[i][j];
}

static void double_in_planes(long ***planes, int first) {
#pragma kpar parallel_for collapse(2)
  for (int i = first; i < first + BAND; i++)
    for (int j = 0; j < WIDTH; j++) planes[1][i][j] *= 2;
}

int main(void) {
  long **separate = table(0), **carved = table(1), ***planes = malloc(PLANES * sizeof *planes);
  long bands = strtol(getenv("BANDS"), NULL, 10), sum = 0;
  planes[0] = separate, planes[1] = carved;
  for (int i = 0; i < ROWS; i++) declared[i] = separate[i];
  for (int band = 0; band < bands; band++) {
    int first = (band + 3) * BAND % ROWS;
    advance(separate, first);
    advance(carved, first);
    negate_declared(first);
    double_in_planes(planes, first);
  }
  for (int i = 0; i < ROWS; i++)
    for (int j = 0; j < WIDTH; j++) sum += (separate[i][j] + 3 * carved[i][j]) * (j % 5);
  printf("%ld\n", sum);
}
