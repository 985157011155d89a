// RUN: %same %s
/* Side effects of the team body happen once, wherever in a statement they hide. */
#include <stdio.h>
enum { T = 29, N = 500 };
static int calls[T], cursor[T], trail[T][8], data[T][N];
struct frame {
  int base, scale;
};
static int next(int *counter) { return ++*counter; }
static void fill(struct frame *f, int *extra, int t) {
  f->base = t;
  f->scale = 3;
  *extra += 4;
}
int main(void) {
#pragma kpar team
  for (int t = 0; t < T; t++) {
    int first = next(&calls[t]), second = calls[t]++, extra = 1;
    struct frame f;
    fill(&f, &extra, t);
    trail[t][cursor[t]++] = first + second;
    for (next(&calls[t]); next(&calls[t]) < 7; cursor[t]++) {
      int before = data[t][0]; /* read just before the loop overwrites it */
#pragma kpar parallel_for
      for (int i = 0; i < N; i++) data[t][i] += before + f.base + f.scale * i + extra;
      trail[t][cursor[t]] = data[t][N - 1];
      f.scale++;
    }
    extra = t % 2 ? next(&calls[t]) : -calls[t];
#pragma kpar parallel_for nowait
    for (int i = 0; i < N; i++) data[t][i] -= extra;
#pragma kpar barrier
    trail[t][7] = data[t][N / 2];
  }
#pragma kpar team
  {
    int sum = 0;
    calls[0] += 100;
#pragma kpar parallel_reduce(+ : sum)
    for (int t = 0; t < T; t++) sum += calls[t];
    cursor[0] += sum;
  }
  unsigned h = 0;
  for (int t = 0; t < T; t++) {
    for (int k = 0; k < 8; k++) h = h * 31u + (unsigned)trail[t][k];
    for (int i = 0; i < N; i++) h = h * 31u + (unsigned)data[t][i];
  }
  printf("%d %d %d %u\n", calls[0], calls[1], cursor[0], h);
  return 0;
}
