// RUN: %kparcc -O2 %s -o %t
// RUN: %t | FileCheck %s --check-prefix=UNTAKEN
// RUN: not %t jump 2>&1 | FileCheck %s
#include <setjmp.h>
#include <stdio.h>

static jmp_buf recover;
// CHECK: error: {{.*}}.c:[[@LINE+1]]: this longjmp would leave a parallel loop
static void fail(void) { longjmp(recover, 1); }

int main(int argc, char **argv) {
  static int x[1000];
  (void)argv;
  // UNTAKEN: recovered after 999
  if (setjmp(recover)) return printf("recovered after %d\n", x[999]) < 0;
#pragma kpar parallel_for
  for (int i = 0; i < 1000; i++) {
    if (argc > 1 && i == 900) fail();
    x[i] = i;
  }
  fail();
}
