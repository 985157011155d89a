// Set-up code that moves an array a few times gets no advice; the time loop does.
// RUN: %gpu-kparcc -O1 %s -o %t
// RUN: %on-gpu KPAR_PROFILE=1 %t 2>&1 | FileCheck %s --implicit-check-not='table, at'
// CHECK: moved again and again
enum { N = 1000 };
static double table[N], field[N];

int main(void) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) table[i] = field[i] = i;
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) table[i] *= 2;
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) table[i] += 1;
  for (int step = 0; step < 3; step++) {
// CHECK: 4 field, at advice_is_for_loops.c:[[@LINE+3]]
// CHECK: Before the loop that runs advice_is_for_loops.c:[[@LINE+2]]:
// CHECK-NEXT: #pragma kpar data copy(field)
#pragma kpar parallel_for
    for (int i = 0; i < N; i++) field[i] += step;
  }
  return table[1] != 3 || field[1] != 4;
}
