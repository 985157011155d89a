// RUN: %same %s --falls-back='it runs in order'
// RUN: %kparcc -c %s -o %t.o 2>&1 | FileCheck %s
#include <stdio.h>

int main(void) {
  static int out[9000];
  int at = -1;
#pragma kpar parallel_for
  for (int i = 0; i < 9000; i++) {
#pragma kpar atomic
    at++;
    // CHECK: warning: one thread runs this loop, since this uses 'at' outside its atomic update
    out[at] = i;
  }
  printf("%d %d %d\n", at, out[17], out[8999]);
}
