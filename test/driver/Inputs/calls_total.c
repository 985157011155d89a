/* A program that has no directive itself, but calls total.c. It prints "sum 4950". */
#include <stdio.h>

long total(int n);

int main(void) {
  printf("sum %ld\n", total(100));
  return 0;
}
