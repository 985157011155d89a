// Device code fuses a product and a sum only where the host compiler may.
//
// REQUIRES: clang, cuda-toolkit
// RUN: fuses() { %kparcc --kpar-emit=cuda "$@" %s > %t.cu || exit 1; ! grep -q 'no contraction' %t.cu; }
// RUN: apart() { ! fuses "$@"; }
// RUN: fuses -O2 -mfma && fuses -Ofast -std=c11 && fuses -std=c11 -ffp-contract=fast
// RUN: apart -O2 && apart -O1 -mfma && apart -O2 -mfma -std=c11 && apart -Ofast -ffp-contract=off
// RUN: apart -O2 -mfma '-DMARK=__attribute__((optimize("fp-contract=off")))'
// RUN: apart -O2 -mfma -std=gnu2x '-DMARK=[[gnu::optimize(0)]]'
// RUN: apart -O2 -mfma '-DMARK=__attribute__((target("no-fma")))'
// RUN: apart -Ofast '-DMARK=_Pragma("GCC optimize(\"no-fast-math\")")'
// RUN: fuses -O2 -mfma '-DMARK=_Pragma("GCC optimize(0)") _Pragma("GCC reset_options")'
//
// GCC ignores the standard's pragma. Clang obeys it, and by default fuses only within an
// expression.
// RUN: fuses -O2 -mfma '-DINSIDE=_Pragma("STDC FP_CONTRACT OFF")'
// RUN: apart --kpar-cc=%clang -O2 -mfma && fuses --kpar-cc=%clang -ffp-model=fast
// RUN: apart --kpar-cc=%clang -ffp-contract=fast '-DINSIDE=_Pragma("clang fp contract(off)")'
//
// What nvcc makes of it:
// RUN: ptx() { %kparcc --kpar-cuda=sm_90 --kpar-nvcc-flag=--no-compress -c "$@" %s -o %t.o && strings %t.o; }
// RUN: ptx -O2 | FileCheck %s --implicit-check-not=fma.
// RUN: ptx -O2 -mfma | FileCheck %s --check-prefix=FUSED
// CHECK: mul.rn.f64
// FUSED: fma.rn.f64
#ifndef MARK
#define MARK
#endif
#ifndef INSIDE
#define INSIDE
#endif

MARK static double axpy(double a, double x, double y) {
  INSIDE
  return a * x + y;
}

void update(int n, double a, const double *x, double *y) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) y[i] = axpy(a, x[i], y[i]);
}
