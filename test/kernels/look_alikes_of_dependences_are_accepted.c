// RUN: %same %s
#include <stdio.h>
enum { N = 60 };
static int a[N][N], b[2 * N], found[1], *rows[N];

int main(int argc, char **argv) {
  (void)argv;
  static int temporary;
  int n = N + 1 - argc, *flat = &a[0][0], step;
  for (int i = 0; i < N; i++) rows[i] = a[i];
#pragma kpar parallel_for
  for (int i = 0; i < n; i++)
    for (int j = 1; j < n; j++) a[i][j] = a[i][j - 1] + i;
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
    temporary = i * n;
    for (int j = 1; j < n; j++) flat[temporary + j] += flat[temporary + j - 1] % 5;
  }
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
    b[2 * i] = b[2 * i + 1] + rows[i][3];
    rows[i][0]++;
    found[0] = 1;
  }
#pragma kpar parallel_for
  for (int i = 0; i < 4; i++) b[i + 4] = b[i];
#pragma kpar parallel_for
  for (int i = 0; i < 1; i++) b[0] += 3;
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
    int *own = &b[i];
    *own += 1;
    if (i == 9) found[0] += 5;
    do step = i + 1;
    while (0);
    for (int k = i * n; k < i * n + step; k++) flat[k] += k;
  }
  unsigned hash = (unsigned)found[0];
  for (int i = 0; i < N * N; i++) hash = hash * 31 + (unsigned)(flat[i] + b[i % (2 * N)]);
  printf("%u\n", hash);
  return 0;
}
