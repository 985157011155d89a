// Two host threads come to one fresh cell of the watch at the same moment, and still see each
// other.
// RUN: %kparcc -O2 %s -o %t
// RUN: for run in $(seq 100); do OMP_NUM_THREADS=2 OMP_WAIT_POLICY=active %t 2>&1; done > %t.out
// RUN: grep -c 'runs in order' %t.out | grep -x 100
// RUN: grep -cx 40 %t.out | grep -x 100
#include <stdio.h>

enum { N = 64 };
static int a[N], key[N];

int main(void) {
  for (int i = 0; i < N; i++) key[i] = i == 40 ? 3 : i;
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) {
    double delay = i;
    for (int k = 0; k < 20000 && i % 32 == 0; k++) delay = delay * 0.999 + 1;
    if (key[i] == 3) a[key[i]] = i + (delay < 0);
  }
  printf("%d\n", a[3]);
}
