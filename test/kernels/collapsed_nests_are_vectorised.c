// The innermost loop of a collapsed nest is a vector loop on the host, at plain -O2.
// RUN: %kparcc -O2 -fopt-info-vec-optimized -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK: collapsed_nests_are_vectorised.c:{{[0-9:]+}} optimized: loop vectorized
void smooth(int n, const double u[n][n][n], double next[n][n][n]) {
#pragma kpar parallel_for collapse(3)
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      for (int k = 1; k < n - 1; k++)
        next[i][j][k] = u[i - 1][j][k] + u[i][j + 1][k] + u[i][j][k - 1] - 3 * u[i][j][k];
}
