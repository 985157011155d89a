// RUN: %same %s
/* Resident buffers that trade places an odd and an even number of times, with updates both ways. */
#include <stdio.h>
#include <stdlib.h>
struct model {
  int n;
  unsigned gain;
  unsigned *coef;
};
static void step(const struct model *s, const unsigned *u, unsigned *next) {
#pragma kpar parallel_for
  for (int i = 1; i < s->n - 1; i++)
    next[i] = s->coef[i % 4] * u[i - 1] + s->gain * u[i] + u[i + 1];
}
static unsigned hash(const unsigned *u, int n) {
  unsigned h = 0;
  for (int i = 0; i < n; i++) h = h * 31u + u[i];
  return h;
}
static void simulate(int steps) {
  struct model m = {5000, 1, malloc(4 * sizeof(unsigned))}, *s = &m;
  unsigned *u = malloc(5000 * sizeof *u), *next = malloc(5000 * sizeof *next);
  for (unsigned i = 0; i < 4; i++) s->coef[i] = 2 * i + 1;
  for (unsigned i = 0; i < 5000; i++) {
    u[i] = i + 1;
    next[i] = 7;
  }
#pragma kpar data copy(u, next) copyin(s -> coef)
  for (int t = 0; t < steps; t++) {
    step(s, u, next);
    unsigned *swap = u;
    u = next;
    next = swap;
    s->gain += 2; /* the struct is not resident */
    if (t % 4 == 2) {
#pragma kpar update host(u)
      printf("t=%d %u\n", t, hash(u, 5000));
    }
    if (t == 3) {
#pragma kpar update host(u[100 : 10])
      for (int i = 100; i < 110; i++) u[i] ^= 0xffu;
#pragma kpar update device(u[100 : 10])
    }
  }
  printf("%u %u\n", hash(u, 5000), hash(next, 5000));
  free(u);
  free(next);
  free(s->coef);
}
int main(void) {
  simulate(7);
  simulate(8);
  simulate(0);
  return 0;
}
