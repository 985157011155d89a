// gdb stops on the user's line inside a kernel, and shows the user's variables.
// REQUIRES: gdb
// RUN: %kparcc -g -O0 %s -o %t
// RUN: env OMP_NUM_THREADS=1 gdb -nx -batch -ex 'break %s:14' -ex run -ex next \
// RUN:   -ex 'print square' %t | FileCheck %s

int squares[8];

// CHECK: Breakpoint 1{{.*}}debugger_stops_in_a_kernel.c:14
// CHECK: $1 = 9
int main(void) {
#pragma kpar parallel_for
  for (int i = 3; i < 8; i++) {
    int square = i * i;
    squares[i] = square;
  }
}
