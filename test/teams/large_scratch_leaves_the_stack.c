// RUN: %kparcc -O1 %s -o %t
// RUN: ulimit -s 2048 && env OMP_NUM_THREADS=3 OMP_STACKSIZE=256K %t | grep -x '8997000000 8997012000'
#include <stdio.h>
enum { N = 3000000, STRIDE = 1000 };

int main(int argc, char **argv) {
  (void)argv;
  long sums[3];
#pragma kpar team
  for (int t = 0; t < 3; t++) {
    int fixed[N], varied[N * argc];
    long sum = 0;
#pragma kpar parallel_for
    for (int i = 0; i < N; i += STRIDE) fixed[i] = varied[i] = i + t;
#pragma kpar reduce(+ : sum)
    for (int i = 0; i < N; i += STRIDE) sum += fixed[i] + varied[N - STRIDE - i];
    sums[t] = sum;
  }
  printf("%ld %ld\n", sums[0], sums[2]);
  return 0;
}
