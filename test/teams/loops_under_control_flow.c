// RUN: %same %s
/* Inner loops under while, if, switch and do; teams take different paths and leave at different
 * times. */
#include <stdio.h>
enum { T = 41, N = 333 };
static int rounds[T], result[T];
int main(void) {
#pragma kpar team
  for (int t = 0; t < T; t++) {
    if (t % 7 == 3) continue;
    int x[N], y[N], *from = x, *to = y, changed = 1;
#pragma kpar parallel_for
    for (int i = 0; i < N; i++) x[i] = i % (t + 20) == 0 ? 0 : 1000;
    while (changed) {
      changed = 0;
#pragma kpar parallel_reduce(| : changed)
      for (int i = 0; i < N; i++) {
        int d = i > 0 && from[i - 1] + 1 < from[i] ? from[i - 1] + 1 : from[i];
        to[i] = d;
        changed |= d != from[i];
      }
      int *swap = from;
      from = to;
      to = swap;
      if (++rounds[t] == 45) break;
    }
    if (from[1]++ == 1 && t % 2) /* the condition changes what it has just read */
#pragma kpar parallel_for
      for (int i = 0; i < N; i++) to[i] = from[N - 1 - i];
    else
#pragma kpar parallel_for
      for (int i = 0; i < N; i++) to[i] = 2 * from[i];
    switch (t % 3) {
    case 0:
#pragma kpar parallel_for
      for (int i = 0; i < N; i++) to[i] += i;
      /* fall through */
    case 1: to[0] += to[N - 1]; break;
    }
    int width = N;
    do {
      int half = (width + 1) / 2;
#pragma kpar parallel_for
      for (int i = 0; i < width - half; i++) to[i] += to[i + half];
      width = half;
    } while (width > 1);
    result[t] = to[0];
  }
  for (int t = 0; t < T; t++) printf("%d %d\n", rounds[t], result[t]);
  return 0;
}
