// RUN: %same %s
#include <stdio.h>
enum { TEAMS = 9, N = 70 };
struct span {
  const int *at;
  int count;
};
static int out[TEAMS][N];

static int *second(int *values) { return values + 1; }

int main(void) {
#pragma kpar team
  for (int t = 0; t < TEAMS; t++) {
    int *own = (int[N]){t, t + 1, t + 2};
    struct span span = {(const int[]){3 * t, 5}, 2};
    int *passed;
    passed = second((int[]){0, out[t][0] + 7});
#pragma kpar parallel_for
    for (int i = 0; i < N; i++) own[i] += i + span.at[i % span.count];
#pragma kpar parallel_for
    for (int i = 0; i < N; i++) {
      int *pair = (int[]){own[N - 1 - i], *passed}, sum = 0;
#pragma kpar reduce(+ : sum)
      for (int k = 0; k < 8; k++) sum += pair[k % 2];
      out[t][i] = sum;
    }
  }
  unsigned hash = 0;
  for (int i = 0; i < TEAMS * N; i++) hash = hash * 31 + (unsigned)out[i / N][i % N];
  printf("%u\n", hash);
  return 0;
}
