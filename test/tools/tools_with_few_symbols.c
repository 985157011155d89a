// RUN: %cc -shared -fPIC %S/Inputs/sampler.c -o %t.so
// RUN: %kparcc %s -o %t
// RUN: env KPAR_TOOLS_LIBS='%t.so;next.so' %t | FileCheck %s --match-full-lines
// CHECK: sampler: 1 interface, chain {{.*}}.so;next.so
// CHECK-NEXT: sampler: begin first
// CHECK-NEXT: sampler: end copy
// CHECK-NEXT: sampler: begin second
// CHECK-NEXT: sampler: end copy
#include <kpar.h>

static int scan_and_copy(const char *name) {
  int sum = 0, copy;
#pragma kpar scan(+ : sum) name(name)
  for (int i = 0; i < 5; i++) sum += i;
  kpar_copy(&copy, &sum, sizeof sum);
  return copy;
}

int main(void) { return scan_and_copy("first") != 10 || scan_and_copy("second") != 10; }
