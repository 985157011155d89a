// lint: exempt, it leaves out a return on purpose
// RUN: %same %s -Wno-return-type
#include <stdio.h>

static int stored[4], after[4];

static int put(int *place, int refusal) {
  if (refusal) return refusal;
  *place = 5;
}

int main(void) {
#pragma kpar parallel_for
  for (int i = 0; i < 4; i++) {
    put(&stored[i], 0);
    after[i] = i;
  }
  printf("%d %d\n", stored[3], after[3]);
  return 0;
}
