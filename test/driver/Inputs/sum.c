/* A program with one kernel, valid from C89 on. It prints "sum 4950". */
#include <stdio.h>

int main(void) {
  int i, sum = 0;
#pragma kpar parallel_reduce(+ : sum)
  for (i = 0; i < 100; i++) sum += i;
  printf("sum %d\n", sum);
  return 0;
}
