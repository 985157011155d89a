// RUN: %same %s
/* A function returns while enter data holds its local array; the next call sees the old copy. */
#include <stdio.h>
__attribute__((noinline)) static long weigh(int seed) {
  int w[4096];
  long sum = 0;
  for (int i = 0; i < 4096; i++) w[i] = seed + i % 3;
#pragma kpar enter data copyin(w)
#pragma kpar parallel_reduce(+ : sum)
  for (int i = 0; i < 4096; i++) sum += w[i];
  return sum;
}
int main(void) {
  for (int seed = 1; seed <= 3; seed++) printf("%ld\n", weigh(seed));
}
