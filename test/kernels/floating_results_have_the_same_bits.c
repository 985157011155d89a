// Neither the thread count, the schedule nor the run changes a bit.
// RUN: %kparcc -O2 %s -o %t
// RUN: env KPAR_BACKEND=serial %t > %t.serial
// RUN: for n in 1 2 5; do env OMP_NUM_THREADS=$n %t | diff - %t.serial || exit; done
// RUN: %ok %s -DQUIET
#include <stdio.h>
#include <string.h>
enum { N = 300007, RUNS = 4 };
static float x[N], running[N], first[N];

int main(void) {
  float sums[RUNS], totals[RUNS];
  int same = 1;
  for (int i = 0; i < N; i++) x[i] = (float)(i * 2654435761U % 1000) / 7 - 70;
  for (int run = 0; run < RUNS; run++) {
    float sum = 0.1F, dynamic = 0.1F, total = 0.1F;
#pragma kpar parallel_reduce(+ : sum)
    for (int i = 0; i < N; i++) sum += x[i];
#pragma kpar parallel_reduce(+ : dynamic) schedule(dynamic, run + 1)
    for (int i = 0; i < N; i++) dynamic += x[i];
#pragma kpar parallel_scan(+ : total)
    for (int i = 0; i < N; i++) {
      total += x[i];
#pragma kpar final
      running[i] = total;
    }
    if (run == 0) memcpy(first, running, sizeof first);
    sums[run] = sum, totals[run] = total;
    same &= sum == dynamic && sum == sums[0] && total == totals[0] && total == running[N - 1];
    for (int i = 0; i < N; i++) same &= first[i] == running[i];
  }
#ifndef QUIET
  printf("%a %a %a\n", sums[0], totals[0], running[N / 2]);
#endif
  puts(same ? "ok" : "WRONG");
  return !same;
}
