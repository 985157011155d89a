// RUN: %same %s
/* Collapsed nests: mixed types and directions, braces, continue, and the full depth of 8. */
#include <stdio.h>
#define DEPTH (1 + 2)
static int u[19][23][29];
int main(void) {
  int i;
  unsigned char j;
  long k;
#pragma kpar parallel_for collapse(DEPTH)
  for (i = 18; i >= 0; i -= 4) {
    for (j = 1; 22 >= j; j += 3) {
      for (k = 28; k != -1; k--) {
        if ((i + j + k) % 5 == 0) continue;
        for (int t = 0;; t++) {
          if (t > k % 4) break;
          u[i][j][k] += i * 1000 + j * 30 + t;
        }
      }
    }
  }
  unsigned hash = 0;
  for (int x = 0; x < 19 * 23 * 29; x++)
    hash = hash * 31u + (unsigned)u[x / (23 * 29)][x / 29 % 23][x % 29];
  printf("%d %d %ld %u\n", i, j, k, hash);
  long sum = 0;
#pragma kpar parallel_reduce(+ : sum) collapse(8)
  for (int a = 0; a < 2; a++)
    for (int b = 3; b > 0; b--)
      for (int c = 5; c <= 5; c++)
        for (short d = -2; d < 3; d += 2)
          for (unsigned e = 0; e != 4; e++)
            for (long f = 10; f >= 1; f -= 3)
              for (size_t g = 0; g < 5; ++g)
                for (int h = 0; h < 7; h = h + 1)
                  sum += (a + 1) * b * c + d * (long)e * (d + f) + f * (long)g * h;
  printf("%ld\n", sum);
/* Only two of three loops are collapsed; the third is serial and triangular. */
#pragma kpar parallel_reduce(+ : sum) collapse(2)
  for (int a = 0; a < 19; a++)
    for (int b = 0; b < 23; b++)
      for (int c = 0; c <= b; c++) sum += u[a][b][c];
  printf("%ld\n", sum);
  return 0;
}
