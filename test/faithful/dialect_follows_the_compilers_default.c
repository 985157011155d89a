// GCC 15 defaults to C23, where `auto` infers a type and `bool` is a keyword. A configuration file
// makes Clang such a compiler, with no -std on the command line.
//
// REQUIRES: clang
// RUN: echo -std=gnu23 > %t.cfg && printf '#!/bin/sh\nexec %clang --config=%t.cfg "$@"\n' > %t.cc
// RUN: chmod +x %t.cc && %t.cc -w %s -o %t.plain && %t.plain | grep -x '1.000 4999.000 0 4999 2'
// RUN: %gpu-kparcc --kpar-cc=%t.cc -O2 %s -o %t
// RUN: diff <(%t.plain) <(%on-gpu %t) && diff <(%t.plain) <(env KPAR_BACKEND=openmp %t)
// RUN: %gpu-kparcc --kpar-cc=%t.cc %S/Inputs/auto_infers_its_type.c -o %t
// RUN: %on-gpu %t | grep -x '1.000 4999.000'
// RUN: %gpu-kparcc --kpar-cc=%t.cc %S/Inputs/bool_is_a_keyword.c -o %t
// RUN: %on-gpu %t | grep -x '0 4999'
#include <stdbool.h>
#include <stdio.h>

enum { N = 5'000 };
enum step : unsigned char { ONE = 1 };
static double a[N];
static int b[N];

int main() {
  constexpr double half = 0.5;
  int *none = nullptr, count = 0;
#pragma kpar parallel_reduce(+ : count)
  for (int i = 0; i < N; i++) {
    auto x = i * half;
    a[i] = x + x;
    bool odd = i & 1;
    typeof_unqual(b[i]) *at = odd == true ? &b[i] : nullptr;
    if (at != nullptr && none == nullptr) *at = i;
    count += i < 2 * sizeof(enum step);
  }
  printf("%.3f %.3f %d %d %d\n", a[1], a[N - 1], b[N - 2], b[N - 1], count);
}
