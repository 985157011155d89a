// Directives may name more than the device holds. What was used longest ago makes way.
//
// RUN: cc -w %s -o %t.plain && %t.plain > %t.want && %gpu-kparcc -O1 %s -o %t
// RUN: env KPAR_STANDIN_MEMORY=7000000 %moves-at-most 64 %t | diff %t.want -
#include <stdio.h>
#include <stdlib.h>

enum { N = 1 << 19 };

static void add(long *v, long by) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i += 64) v[i] += by;
}

int main(void) {
  long *a = calloc(N, sizeof *a), *b = calloc(N, sizeof *b), *c = calloc(N, sizeof *c);
#pragma kpar enter data copyin(a)
#pragma kpar enter data copyin(c)
#pragma kpar data copy(b)
  {
    add(a, 1), add(b, 2), add(c, 3);
#pragma kpar exit data copyout(a)
#pragma kpar data copyin(b)
    add(b, 20);
#pragma kpar enter data copyin(c)
    add(c, 30);
#pragma kpar exit data delete (c)
  }
#pragma kpar exit data copyout(c)
#pragma kpar data copy(b)
  add(b, 200);
  printf("%ld %ld %ld\n", a[64], b[64], c[64]);
  free(a), free(b), free(c);
  return 0;
}
