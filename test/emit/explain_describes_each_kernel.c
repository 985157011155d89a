// RUN: %kparcc --kpar-explain -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=barrier
void smooth(const float *in, float *out, int rows, int columns) {
  int r, c;
  // CHECK: kernel smooth@explain_describes_each_kernel.c:[[#@LINE+10]] (team)
  // CHECK-NEXT: label: ("smooth")
  // CHECK-NEXT: private: c
  // CHECK-NEXT: by value: {{.*}}columns
  // CHECK-NEXT: reads: *in
  // CHECK-NEXT: writes: *out
  // CHECK-NEXT: dependences: tested at launch
  // CHECK-NEXT: tested: in[r * columns + c], {{.*}}, out[r * columns + c]
  // CHECK-NEXT: scratch: left, {{.*}}columns{{.*}} for each team
  // CHECK-NEXT: scratch: right,
#pragma kpar team name("smooth")
  for (r = 0; r < rows; r++) {
    float left[columns], right[columns];
#pragma kpar parallel_for
    for (c = 0; c < columns; c++) left[c] = in[r * columns + c];
    // These two loops touch different scratch, so only the third waits.
#pragma kpar parallel_for
    for (c = 0; c < columns; c++) right[c] = in[r * columns + columns - 1 - c];
    // CHECK-NEXT: barrier: team, before line [[#@LINE+1]]
#pragma kpar parallel_for
    for (c = 1; c < columns; c++) out[r * columns + c] = left[c - 1] + right[c - 1];
  }
  // CHECK-NEXT: barrier: team, before its scratch is reused
}
