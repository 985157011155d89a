// RUN: %same %s
/* Every kernel that may write a scalar through a kept pointer shares it, not only the first. */
#include <stdio.h>

static int *kept;

int main(void) {
  int value = 1, seen[2];
  kept = &value;
#pragma kpar team
  {
    *kept = 2;
    seen[0] = value;
  }
#pragma kpar team
  {
    *kept = 3;
    seen[1] = value;
  }
  printf("%d %d\n", seen[0], seen[1]);
  kept = NULL;
  return 0;
}
