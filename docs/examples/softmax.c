/* The softmax of each row, one team for each. */
#include <math.h>
#include <stdio.h>

static void softmax(int rows, int columns, const float *in, float *out) {
#pragma kpar team name("softmax")
  for (int r = 0; r < rows; r++) {
    float e[columns], top = -INFINITY, sum = 0;
#pragma kpar parallel_reduce(max : top)
    for (int c = 0; c < columns; c++) top = fmaxf(top, in[r * columns + c]);
#pragma kpar parallel_reduce(+ : sum)
    for (int c = 0; c < columns; c++) {
      e[c] = expf(in[r * columns + c] - top);
      sum += e[c];
    }
#pragma kpar parallel_for
    for (int c = 0; c < columns; c++) out[r * columns + c] = e[c] / sum;
  }
}

int main(void) {
  enum { ROWS = 50, COLUMNS = 300 };
  static float in[ROWS * COLUMNS], out[ROWS * COLUMNS];
  for (int k = 0; k < ROWS * COLUMNS; k++) in[k] = (float)(k % 13);
  softmax(ROWS, COLUMNS, in, out);
  printf("%.4f %.4f\n", out[12], out[ROWS * COLUMNS - 1]);
  return 0;
}
