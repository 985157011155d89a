// RUN: %kparcc --kpar-explain -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK: kernel both@kernels_on_one_line_get_numbers.c:[[#@LINE+3]] (
// CHECK: kernel both@kernels_on_one_line_get_numbers.c:[[#@LINE+2]]#2/Second (
#define CLEAR(a, directive) _Pragma(directive) for (int i = 0; i < 9; i++) (a)[i] = 0;
void both(int *a, int *b) { CLEAR(a, "kpar parallel_for") CLEAR(b, "kpar parallel_for tag(Second)") }
