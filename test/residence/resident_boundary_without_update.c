// RUN: %same %s
/* After enter data, a host function sets boundary values that the kernels never see. */
#include <stdio.h>
enum { N = 10000 };
static double u[N], next[N];
static void set_boundary(int t) { u[0] = u[N - 1] = 1024 * (t + 1); }
int main(void) {
#pragma kpar enter data copyin(u, next)
  for (int t = 0; t < 5; t++) {
    set_boundary(t);
#pragma kpar parallel_for
    for (int i = 1; i < N - 1; i++) next[i] = (u[i - 1] + u[i + 1]) / 2;
#pragma kpar parallel_for
    for (int i = 1; i < N - 1; i++) u[i] = next[i];
  }
#pragma kpar exit data copyout(u) delete (next)
  printf("%.0f %.0f\n", u[1], u[2]);
}
