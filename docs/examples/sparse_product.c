/* A sparse matrix-vector product, one small team for each row. A scan lays the rows out. */
#include <stdio.h>

enum { ROWS = 2000, MOST_IN_ROW = 9 };

struct matrix {
  int rows, *start, *column;
  double *value;
};

static void multiply(const struct matrix *a, const double *x, double *y) {
#pragma kpar team name("sparse product")
  for (int row = 0; row < a->rows; row++) {
    double sum = 0;
#pragma kpar parallel_reduce(+ : sum)
    for (int k = a->start[row]; k < a->start[row + 1]; k++) sum += a->value[k] * x[a->column[k]];
    y[row] = sum;
  }
}

int main(void) {
  static int start[ROWS + 1], column[ROWS * MOST_IN_ROW];
  static double value[ROWS * MOST_IN_ROW], x[ROWS], y[ROWS];
  int entries = 0;
#pragma kpar parallel_scan(+ : entries)
  for (int row = 0; row < ROWS; row++) {
    entries += 1 + row % MOST_IN_ROW;
#pragma kpar final
    start[row + 1] = entries;
  }
  for (int k = 0; k < entries; k++) {
    column[k] = k * 37 % ROWS;
    value[k] = k % 5;
    x[column[k]] = column[k] % 11;
  }
  multiply(&(struct matrix){ROWS, start, column, value}, x, y);
  printf("%d entries: %g %g %g\n", entries, y[1], y[998], y[ROWS - 1]);
  return 0;
}
