// Without its clauses, each loop is refused with the clause that it has here.
// RUN: %same %s
// RUN: sed -E '/pragma kpar (final|atomic)/d; s/(pragma kpar) .*/\1 parallel_for/' %s > %t.c
// RUN: not %kparcc -c %t.c -o %t.o 2>&1 | grep error: | FileCheck %s
#include <stdio.h>

enum { N = 5000 };
static int a[N], out[N];

int main(void) {
  int sum = 0, most = 0, least = N, where = 0, found = 0, code = 0, at = 0;
  for (int i = 0; i < N; i++) a[i] = (i * 37 + 11) % 101;
  // CHECK: 'sum'; add reduce(+: sum)
#pragma kpar reduce(+ : sum)
  for (int i = 0; i < N; i++) sum = sum + a[i];
  // CHECK: 'most'; add reduce(max: most)
#pragma kpar reduce(max : most)
  for (int i = 0; i < N; i++)
    if (a[i] > most) most = a[i];
  // CHECK-COUNT-2: add reduce(minloc: least, where)
#pragma kpar reduce(minloc : least, where)
  for (int i = 0; i < N; i++)
    if (a[i] < least) least = a[i], where = i;
  // CHECK: 'found'; add reduce(||: found)
#pragma kpar reduce(|| : found)
  for (int i = 0; i < N; i++)
    if (a[i] == 7) found = 1;
  // CHECK: 'code'; put '#pragma kpar atomic' before each store
#pragma kpar parallel_for
  for (int i = 0; i < N; i++)
    if (a[i] == 7) {
#pragma kpar atomic
      code = 42;
    }
  // CHECK: 'at'; for its running value, use parallel_scan(+: at), with '#pragma kpar final'
#pragma kpar parallel_scan(+ : at)
  for (int i = 0; i < N; i++)
    if (a[i] % 2) {
#pragma kpar final
      out[at] = i;
      at++;
    }
  printf("%d %d %d %d %d %d %d %d\n", sum, most, least, where, found, code, at, out[at - 1]);
}
