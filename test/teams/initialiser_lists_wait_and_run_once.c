// RUN: %same %s
/* The items of a list read scratch after a barrier, and their effects happen once for the team. */
#include <stdio.h>

enum { TEAMS = 4, N = 64 };

struct pair {
  double x, y;
};

static int bump(int *count) { return ++*count; }

int main(void) {
  double out[TEAMS][N];
  int counts[TEAMS] = {0};
#pragma kpar team team_size(N)
  for (int t = 0; t < TEAMS; t++) {
    double work[N];
#pragma kpar parallel_for
    for (int j = 0; j < N; j++) work[j] = j + t;
    struct pair last = {work[N - 1], work[N - 2]};
    struct pair nested[1] = {{work[N - 3], 1}};
    struct pair counted = {bump(&counts[t]), 0};
#pragma kpar parallel_for
    for (int j = 0; j < N; j++) out[t][j] = last.x + last.y + nested[0].x + counted.x;
  }
  for (int t = 0; t < TEAMS; t++) printf("%g %g %d\n", out[t][0], out[t][N - 1], counts[t]);
  return 0;
}
