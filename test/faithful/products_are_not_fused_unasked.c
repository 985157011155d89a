// a*b - c*d is exactly zero for parallel vectors unless it is fused; the program counts by its
// sign.
// RUN: %same %s -std=c11
// RUN: %same %s
#include <stdio.h>
enum { N = 20000 };
static double ax[N], ay[N], bx[N], by[N];
int main(void) {
  int left = 0, right = 0, straight = 0;
  for (int i = 0; i < N; i++) {
    bx[i] = ax[i] = 0.1 * (i + 1);
    by[i] = ay[i] = 1.0 / (i + 3);
  }
#pragma kpar parallel_reduce(+ : left, right, straight)
  for (int i = 0; i < N; i++) {
    double turn = ax[i] * by[i] - ay[i] * bx[i];
    if (turn > 0)
      left++;
    else if (turn < 0)
      right++;
    else
      straight++;
  }
  printf("%d left, %d right, %d straight\n", left, right, straight);
}
