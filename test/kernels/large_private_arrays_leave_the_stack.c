// RUN: %same %s
// RUN: %kparcc -O2 %s -o %t && env OMP_NUM_THREADS=3 OMP_STACKSIZE=256K %t
#include <stdio.h>
#include <stdlib.h>
enum { N = 40, BIG = 70000 };
static long out[N];
static int global_work[BIG];

static int sum_of_own(int n, int seed) {
  int own[n], sum = 0;
  for (int k = 0; k < n; k++) own[k] = seed + k;
  for (int k = 0; k < n; k++) sum += own[n - 1 - k] % 7;
  return sum;
}

int main(int argc, char **argv) {
  (void)argv;
  int n = BIG + argc, *section = malloc(100 * sizeof *section);
  double outer[argc + 9];
#pragma kpar parallel_for private(global_work, outer, section[20 : 30])
  for (int i = 0; i < N; i++) {
    const int half = n / 2;
    long fixed[BIG] = {0}, varied[half][2] __attribute__((aligned(64)));
    __typeof__(fixed[0]) last = sizeof fixed + sizeof varied + sizeof global_work;
    for (int k = 0; k < BIG; k += 997) fixed[k] += global_work[k] = i + k;
    for (int k = 0; k < 10; k++) outer[k] = section[20 + 3 * k] = k * i;
    switch (i % 3) {
    case 1: fixed[998] = 5; break;
    default: break;
    }
    varied[half - 1][1] = fixed[997] + fixed[998] + global_work[1994];
    out[i] = last + varied[half - 1][1] + (long)outer[i % 10] + section[47] + (long)varied % 64 +
             sum_of_own(i + 1, i);
  }
  printf("%ld %ld\n", out[1], out[N - 1]);
  free(section);
  return 0;
}
