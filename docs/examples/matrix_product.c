/* A tiled matrix product: each team computes one tile of C from tiles of A and B in scratch. */
#include <stdio.h>
#include <stdlib.h>

enum { TILE = 16 };

static void multiply(int n, double a[n][n], double b[n][n], double c[n][n]) {
#pragma kpar team collapse(2) name("matrix product")
  for (int row = 0; row < n; row += TILE)
    for (int column = 0; column < n; column += TILE) {
      double left[TILE][TILE], right[TILE][TILE];
      for (int inner = 0; inner < n; inner += TILE) {
#pragma kpar parallel_for collapse(2)
        for (int i = 0; i < TILE; i++)
          for (int j = 0; j < TILE; j++) {
            left[i][j] = a[row + i][inner + j];
            right[i][j] = b[inner + i][column + j];
          }
#pragma kpar parallel_for collapse(2)
        for (int i = 0; i < TILE; i++)
          for (int j = 0; j < TILE; j++) {
            double sum = 0;
            for (int k = 0; k < TILE; k++) sum += left[i][k] * right[k][j];
            c[row + i][column + j] += sum;
          }
      }
    }
}

int main(void) {
  int n = 4 * TILE;
  double(*a)[n] = calloc(3 * (size_t)n, sizeof *a);
  if (!a) return 1;
  double(*b)[n] = a + n, (*c)[n] = b + n;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      a[i][j] = (i + 2 * j) % 7;
      b[i][j] = (3 * i + j) % 5;
    }
  multiply(n, a, b, c);
  printf("%g %g %g\n", c[0][0], c[17][40], c[n - 1][n - 1]);
  free(a);
  return 0;
}
