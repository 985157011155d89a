// A launch asks with its name, type and size class, so small and large launches settle apart.
// RUN: %cc -shared -fPIC %S/../tools/Inputs/printer.c -o %t.so
// RUN: %gpu-kparcc -O2 %s -o %t
// RUN: rm -f %t.tuning
// RUN: %on-gpu KPAR_TOOLS_LIBS=%t.so KPAR_TUNE=%t.tuning %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=FILE --input-file=%t.tuning

// CHECK: tool: begin for [count] on 0x2000001
// CHECK: tool: output 4 [kpar.{{[a-z_]+}}.{{[0-9]+-[0-9]+}}] of type 1
// CHECK: tool: request in 1
// CHECK-NEXT: tool: given 1 = [count]
// CHECK-NEXT: tool: given 2 = [parallel_for]
// CHECK-NEXT: tool: given 3 = 7
// CHECK: tool: end context 1
// CHECK: tool: end for

// FILE: problem {{.*}} cuda "kokkos.kernel_name"="count" "kokkos.kernel_type"="parallel_for" "kpar.size_class"=7 ->
// FILE-NEXT: chosen
// FILE-NEXT: problem {{.*}} "kpar.size_class"=11 ->
// FILE-NEXT: chosen
// FILE-NEXT: end

#include <kpar.h>

enum { ROUNDS = 120 };

static void count(int *a, int n) {
#pragma kpar parallel_for name("count")
  for (int i = 0; i < n; i++) a[i]++;
}

int main(void) {
  int *a = kpar_alloc(KPAR_DEVICE, "a", 2000 * sizeof *a), ends[2000];
  for (int round = 0; round < ROUNDS; round++) {
    count(a, 100 + round % 20);
    count(a, 2000);
  }
  kpar_copy(ends, a, sizeof ends);
  return ends[0] != 2 * ROUNDS || ends[1999] != ROUNDS;
}
