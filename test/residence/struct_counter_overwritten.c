// RUN: %same %s
/* A struct with inline arrays is resident; the host counts steps in a member that no kernel
 * touches. */
#include <stdio.h>
#include <stdlib.h>
struct state {
  int step;
  double u[10000];
};
int main(void) {
  struct state *s = calloc(1, sizeof *s);
#pragma kpar data copy(s)
  for (int t = 0; t < 4; t++) {
#pragma kpar parallel_for
    for (int i = 0; i < 10000; i++) s->u[i] += i;
    s->step++;
  }
  printf("%d steps, %.0f\n", s->step, s->u[1]);
}
