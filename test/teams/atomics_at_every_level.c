// RUN: %same %s
/* Atomics at each level, on scratch, on a team's scalar and on narrow neighbours. No output depends
 * on their order. */
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
enum { T = 53, N = 700, B = 7 };
static int hist[B], seen[T], hits[T];
static unsigned char bytes[3];
static _Atomic long c11;
static void lower(double *m, double x) {
#pragma kpar atomic
  *m = fmin(*m, x);
}
int main(void) {
  int ticket = 0, top = -1;
  float quarters = 0;
  double low = 0;
#pragma kpar team
  for (int t = 0; t < T; t++) {
    int local[B] = {0}, mine, odd = 0;
#pragma kpar atomic
    mine = ticket++;
#pragma kpar parallel_for
    for (int i = 0; i < N; i++) {
      int x = (i * i + t) % 1013;
#pragma kpar atomic
      local[x % B]++;
#pragma kpar atomic
      odd += x & 1;
#pragma kpar atomic
      if (x > top) top = x;
      lower(&low, -0.5 * x);
    }
#pragma kpar parallel_for
    for (int b = 0; b < B; b++) {
#pragma kpar atomic
      hist[b] += local[b];
#pragma kpar parallel_for
      for (int k = 0; k < 5; k++) {
#pragma kpar atomic
        bytes[k % 3] += 3;
      }
    }
#pragma kpar atomic
    quarters += 0.25f;
    atomic_fetch_add(&c11, t);
    hits[t] = odd;
    seen[mine] += 1;
  }
  unsigned h = 0;
  for (int t = 0; t < T; t++) h = h * 31u + (unsigned)(seen[t] + 2 * hits[t] + hist[t % B]);
  printf("%d %d %.2f %.1f %ld %u\n", ticket, top, quarters, low, atomic_load(&c11), h);
  printf("%d %d %d\n", bytes[0], bytes[1], bytes[2]);
  return 0;
}
