// RUN: %same %s
#include <stdint.h>
#include <stdio.h>
static int wrong[9];

int main(int argc, char **argv) {
  (void)argv;
#pragma kpar team
  for (int t = 0; t < 9; t++) {
    char one[1], odd[argc + 2];
    double doubles[3];
    _Alignas(256) int wide[argc + 4];
#pragma kpar scratch level(1)
    _Alignas(128) short far[3];
    one[0] = 1;
#pragma kpar parallel_for
    for (int k = 0; k < 3; k++) odd[k] = 2, doubles[k] = 3, wide[k] = 4, far[k] = 5;
    wrong[t] = (uintptr_t)doubles % 8 || (uintptr_t)wide % 256 || (uintptr_t)far % 128 ||
               one[0] + odd[2] + doubles[0] + wide[2] + far[1] != 15;
  }
  for (int t = 0; t < 9; t++) printf("%d", wrong[t]);
  printf("\n");
  return 0;
}
