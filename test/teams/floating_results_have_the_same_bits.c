// Neither the thread count nor the tuner changes a bit of a team's sums, or of a collapsed nest's.
// RUN: %gpu-kparcc -O2 %s -o %t
// RUN: env KPAR_BACKEND=serial %t > %t.host
// RUN: for n in 2 5; do env KPAR_BACKEND=openmp OMP_NUM_THREADS=$n %t | diff - %t.host || exit; done
// RUN: %on-gpu %t > %t.gpu
// RUN: rm -f %t.tuning && %on-gpu KPAR_TUNE=%t.tuning %t | diff - %t.gpu
#include <stdio.h>
enum { N = 150, ROUNDS = 8 }; /* rounds enough for a tuner to leave its defaults */
static float x[N][N], rows[N];

int main(void) {
  for (int i = 0; i < N * N; i++) x[i / N][i % N] = (float)(i * 2654435761U % 1000) / 7 - 70;
  for (int round = 0; round < ROUNDS; round++) {
    float by_teams = 0, collapsed = 0;
#pragma kpar team reduce(+ : by_teams)
    for (int i = 0; i < N; i++) {
      float row = 0;
#pragma kpar reduce(+ : row)
      for (int j = 0; j < N; j++) row += x[i][j];
      by_teams += rows[i] = row;
    }
#pragma kpar reduce(+ : collapsed) collapse(2)
    for (int i = 0; i < N; i++)
      for (int j = 0; j < N; j++) collapsed += x[i][j];
    printf("%a %a", by_teams, collapsed);
    for (int i = 0; i < N; i++) printf(" %a", rows[i]);
    printf("\n");
  }
  return 0;
}
