// The profile names the host lines that pull data back, and what a time loop sends again and again.
// RUN: %gpu-kparcc -O1 -g %s -o %t
// RUN: %on-gpu KPAR_PROFILE=1 %t 2>&1 | FileCheck %s --check-prefixes=GPU,CHECK --implicit-check-not='table, at'
// RUN: env KPAR_BACKEND=openmp KPAR_CHECK=1 KPAR_PROFILE=1 %t 2>&1 | FileCheck %s
// RUN: %gpu-case %s --env=KPAR_PROFILE=1 --prints='pulled back by the host'
#include <stdio.h>
enum { N = 10000 };
static double table[N], field[N];

int main(void) {
  FILE *file = tmpfile();
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) table[i] = field[i] = i;
  for (int step = 0; step < 7; step++) {
// GPU: moved again and again
// GPU-NEXT: 7 field, at repeated_transfers.c:[[@LINE+1]]
#pragma kpar parallel_for
    for (int i = 0; i < N; i++) field[i] += table[i];
    // CHECK: times pulled back by the host
    // CHECK-NEXT: 7 main repeated_transfers.c:[[@LINE+1]]
    field[0] = step;
    // CHECK-NEXT: 4 main repeated_transfers.c:[[@LINE+1]]
    if (step % 2 == 0) fwrite(field + N - 9, sizeof *field, 9, file);
  }
  return 0;
}
