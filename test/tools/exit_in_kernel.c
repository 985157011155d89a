// A program that exits from a kernel's worker still ends that kernel for the tool.
// RUN: %cc -shared -fPIC %S/Inputs/printer.c -o %t.so
// RUN: %kparcc %s -o %t
// RUN: env KPAR_TOOLS_LIBS=%t.so KPAR_PROFILE=1 OMP_NUM_THREADS=2 %t 2>%t.table | FileCheck %s
// RUN: grep leaves %t.table

// CHECK: tool: push [outer]
// CHECK-NEXT: tool: begin for [leaves]
// CHECK-NEXT: tool: end for
// CHECK-NEXT: tool: pop
// CHECK-NEXT: tool: finalize

#include <kpar.h>
#include <stdlib.h>

int main(void) {
  kpar_push_region("outer");
#pragma kpar parallel_for name("leaves") on(host)
  for (int i = 0; i < 100000; i++)
    if (i == 99999) exit(0);
  return 1;
}
