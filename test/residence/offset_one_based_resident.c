// RUN: %same %s
/* One-based vectors of structs: each pointer lies one element before its block, and so inside the
 * block before. */
#include <stdio.h>
#include <stdlib.h>
struct point {
  double x[3], v[3];
};
static struct point *points(int n) { return (struct point *)calloc(n, sizeof(struct point)) - 1; }
int main(void) {
  int n = 100;
  struct point *moved = points(n), *start = points(n);
  for (int i = 1; i <= n; i++) start[i].x[0] = i;
#pragma kpar data copyin(start)
  {
#pragma kpar parallel_for
    for (int i = 1; i <= n; i++) moved[i].x[0] = 2 * start[i].x[0];
  }
  printf("%.0f %.0f\n", moved[1].x[0], moved[n].x[0]);
}
