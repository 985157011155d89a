// All that an H100 gives a block can be had at level(0), and one byte more is an error.
// RUN: %gpu-case %s --arg=232448 --prints='sum 3'
// RUN: %gpu-case %s --arg=232449 --status=1 --prints="array 'bytes' needs 232449 bytes" --prints='has 232448 left'
// RUN: %gpu-case %s --arg=100 --arg=101 --status=1 --prints="'ragged' needs 101 bytes, but its bytes() clause or the launch allowed 100" --no-sanitizer='stops on purpose'
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  int n = atoi(argv[1]), sum[1], asked = argc > 2 ? atoi(argv[2]) : 1, *length = &asked;
#pragma kpar team
  {
#pragma kpar scratch level(0)
    char bytes[n];
#pragma kpar scratch level(1) bytes(n)
    char ragged[length[0]];
#pragma kpar parallel_for
    for (int i = 0; i < n; i++) bytes[i] = 1;
    ragged[0] = 1;
    sum[0] = bytes[0] + bytes[n - 1] + ragged[0];
  }
  printf("sum %d\n", sum[0]);
  return 0;
}
