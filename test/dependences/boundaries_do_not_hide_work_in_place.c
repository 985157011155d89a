// All iterations set one boundary alike. That is harmless, unless the call also works in place.
// RUN: %same %s --falls-back='a loop has a dependence'
// RUN: %kparcc -O2 %s -o %t && %t 2>&1 | FileCheck %s --implicit-check-not=order
// CHECK: apart
// CHECK: runs in order: {{.*}} 'to[i]' {{.*}} 'from[i - 1]'
// CHECK: in place
#include <stdio.h>

enum { N = 5000 };
static int a[N], b[N];

static void step(int *to, int *from, int n, const char *name) {
#pragma kpar parallel_for
  for (int i = 2; i < n; i++) {
    for (int j = 0; j < 2; j++) from[j] = j + 5;
    to[i] = from[i - 1] + 1;
  }
  printf("%s %d %d\n", name, to[2], to[n - 1]);
  fflush(stdout);
}

int main(void) {
  step(b, a, N, "apart");
  step(a, a, N, "in place");
}
