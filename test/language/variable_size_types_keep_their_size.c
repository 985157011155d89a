// RUN: %same %s
/* Variably modified types keep the size that they had when declared. */
#include <stdio.h>
#include <stdlib.h>
static int trace(int n, int m, int a[n][m]) {
  int s = 0;
  for (int i = 0; i < n && i < m; i++) s += a[i][i];
  return s;
}
static void fill(int n, int m, int k, int a[restrict static n][m][k]) {
#pragma kpar parallel_for collapse(2)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int l = 0; l < k; l++) a[i][j][l] = i * 100 + j * 10 + l + (int)sizeof a[0][0];
}
int main(int argc, char **argv) {
  (void)argv;
  int n = argc + 30, m = argc + 6, k = argc + 4;
  int(*cube)[m][k] = malloc((size_t)n * sizeof *cube);
  long stack[n][m];
  typedef short row[m];
  fill(n, m, k, cube);
  int old_m = m;
  m = 1000; /* no type above changes */
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
    row r;
    int own[k], (*plane)[k] = cube[i];
    for (int l = 0; l < k; l++) own[l] = plane[i % old_m][l];
    for (int j = 0; j < old_m; j++) r[j] = (short)(own[j % k] - j);
    for (int j = 0; j < old_m; j++)
      stack[i][j] = r[old_m - 1 - j] + trace(old_m, k, plane) + m +
                    (long)(sizeof(row) + sizeof *cube + sizeof stack + sizeof own);
  }
  long sum = 0;
#pragma kpar parallel_reduce(+ : sum)
  for (long(*p)[old_m] = stack; p < stack + n; p++) sum += (*p)[2] * (p - stack) + (*p)[old_m - 1];
  printf("%ld %ld %ld\n", sum, stack[0][0], stack[n - 1][old_m - 1]);
  free(cube);
  return 0;
}
