// RUN: %same %s
/* Variable-size scratch from a few bytes to well past shared memory, through one kernel. */
#include <stdio.h>
enum { T = 11 };
static double out[T];
static void mirror(int n) {
#pragma kpar team
  for (int t = 0; t < T; t++) {
    int small[5];
    double big[n];
    short table[3][n];
    double sum = 0;
    for (int k = 0; k < 5; k++) small[k] = k + t;
#pragma kpar parallel_for
    for (int i = 0; i < n; i++) {
      big[i] = (i + t) % 64 * 0.25;
      for (int k = 0; k < 3; k++) table[k][i] = (short)(i % 100 - k);
    }
#pragma kpar parallel_reduce(+ : sum)
    for (int i = 0; i < n; i++) sum += big[n - 1 - i] * table[i % 3][i / 2] + small[i % 5];
    out[t] = sum + sizeof big + sizeof table[0];
  }
  printf("%d %.2f %.2f %.2f\n", n, out[0], out[T / 2], out[T - 1]);
}
int main(void) {
  int sizes[] = {1, 3511, 6144, 17000, 120001, 2}, length[T];
  for (int k = 0; k < 6; k++) mirror(sizes[k]);
  for (int t = 0; t < T; t++) length[t] = 1 + t * t * 700;
#pragma kpar team
  for (int t = 0; t < T; t++) {
    int n = length[t];
#pragma kpar scratch bytes(70001 * sizeof(int))
    int ragged[n];
#pragma kpar scratch level(1)
    int ends[2];
#pragma kpar parallel_for
    for (int i = 0; i < n; i++) ragged[i] = i + t;
    ends[0] = ragged[0];
    ends[1] = ragged[n - 1];
    out[t] = ends[0] + 2.0 * ends[1] + sizeof ragged;
  }
  for (int t = 0; t < T; t++) printf("%.0f\n", out[t]);
  return 0;
}
