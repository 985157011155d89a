// RUN: %same %s
/* Every kind of target, at each level: the team's own, inherited ones, arrays and memory. */
#include <stdio.h>
enum { T = 23, N = 301, B = 40 };
static int data[T][N], offsets[T][N], y[T], where[T];
static long wide[B];
struct pair {
  int count, sum;
};
static void add(struct pair *into, const struct pair *from) { into->count += from->count, into->sum += from->sum; }

int main(void) {
  long all = 3, few[3] = {1, 2, 3};
  int best = -1, best_at = -1, i, j, work[4];
#pragma kpar team reduce(+ : all, few, wide) reduce(maxloc : best, best_at)
  for (int t = 0; t < T; t++) {
    int total = t, bins[B] = {0}, small[3] = {4, 5, 6}, least = 1000, least_at = -1;
    struct pair pair = {1, 1}, pairs[B] = {{0}};
#pragma kpar parallel_for private(work) nowait
    for (i = 0; i < N; i++) {
      for (j = 0; j < 4; j++) work[j] = i * j + t;
      data[t][i] = (work[3] * 7 + work[1]) % 101;
    }
#pragma kpar parallel_reduce(+ : y[t], bins, small[1 : 2]) reduce(minloc : least, least_at) reduce(add, (struct pair){0, 0} : pair)
    for (i = 0; i < N; i++) {
      int x = data[t][i];
      y[t] += x, bins[x % B]++, small[1 + x % 2] += x, all += x;
      add(&pair, &(struct pair){1, x});
      if (x < least) least = x, least_at = i;
    }
    where[t] = i + least_at;
#pragma kpar parallel_reduce(add, (struct pair){0, 0} : pairs)
    for (int k = 0; k < N; k++) add(&pairs[k % B], &(struct pair){1, data[t][k]});
#pragma kpar parallel_scan(+ : total)
    for (int k = N - 1; k >= 0; k--) {
#pragma kpar final
      offsets[t][k] = total;
      total += data[t][k];
    }
#pragma kpar parallel_for collapse(2)
    for (int b = 0; b < B; b += 2)
      for (int c = 0; c < 2; c++) wide[b + c] += bins[b + c] + pairs[b].sum;
#pragma kpar parallel_reduce(maxloc : best, best_at)
    for (int k = 0; k < N; k++)
      if (data[t][k] > best) best = data[t][k], best_at = t * 1000 + k;
    few[t % 3] += total + small[1] + pair.sum + offsets[t][7];
    all++;
  }
  printf("%ld %ld %ld %ld %d %d %d %d %d\n", all, few[0], few[2], wide[B - 1], best, best_at, y[T - 1], where[5], offsets[3][0]);
  return 0;
}
