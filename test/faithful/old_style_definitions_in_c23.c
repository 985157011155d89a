// GCC takes old-style definitions in C23, its default from version 15 on. Clang does not.
//
// RUN: %same %s -std=gnu2x -w
// lint: exempt, it is not valid C23
#include <stdio.h>

static double scaled(n, factor)
  int n;
  double factor;
{ return n * factor; }

int main(argc, argv)
  int argc;
  char **argv;
{
  double sum = 0;
#pragma kpar parallel_reduce(+ : sum)
  for (int i = 0; i < 5'000; i++) sum += scaled(i, 0.5 * argc);
  printf("%.1f\n", sum);
}
