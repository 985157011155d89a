// Every operator wraps round, however the host compiler was told: by an option, through a wrapper
// script, by a pragma or by an attribute. An optimiser that assumes no overflow fails each line.
//
// RUN: %same %s -fno-strict-overflow -DPOINTERS
// RUN: %same %s -DBY_PRAGMA
// RUN: %same %s '-DWRAPS=__attribute__((optimize("wrapv")))'
// RUN: %cc -fwrapv -O2 %s -o %t.plain
// RUN: printf '#!/bin/sh\nexec cc -fwrapv "$@"\n' > %t.cc && chmod +x %t.cc
// RUN: %gpu-kparcc --kpar-cc=%t.cc -O2 %s -o %t && diff <(%t.plain) <(%on-gpu %t)
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef WRAPS
#define WRAPS
#endif

enum { N = 4, FORMS = 14 };

struct __attribute__((packed)) fields {
  char first;
  int packed;
  int whole : 32, part : 5;
  _Bool flag : 1;
};

#ifdef BY_PRAGMA
#pragma GCC push_options
#pragma GCC optimize("-fwrapv")
#endif
WRAPS static void compute(int *out, int x, long wide, struct fields *f) {
  int y = x, z = x, twice = x, least = -x - 1;
  *out++ = x + 1 > x;
  *out++ = least - 1 < least;
  *out++ = x * 2 / 2;
  *out++ = wide + 1 > wide;
  *out++ = least < 0 && -least > 0;
  *out++ = ++y > x;
  z++;
  *out++ = z > x;
  twice *= 2;
  *out++ = twice / 2;
  f->packed = f->whole = x;
  *out++ = (f->packed += 1) > x;
  *out++ = ++f->whole > x;
  f->part = 15;
  *out++ = f->part += 1;
  *out++ = f->flag--;
  int steps = 0;
  for (int i = x - 2; i >= x - 2 && steps < 9; i++) steps++;
  *out = steps;
}
#ifdef BY_PRAGMA
#pragma GCC pop_options
#endif

int main(void) {
  int xs[N] = {INT_MAX, INT_MAX - 1, 7, INT_MAX / 2 + 1}, out[N][FORMS] = {0};
  long wides[N] = {LONG_MAX, 0, LONG_MAX - 1, -1};
  struct fields fields[N] = {0};
  unsigned long far[N] = {0, 1, 1UL << 62, 3UL << 62};
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) {
    compute(out[i], xs[i], wides[i], &fields[i]);
#ifdef POINTERS
    char *start = (char *)far, *end = start;
    end += far[i];
    out[i][FORMS - 1] = (start + far[i] < start) + 2 * (end < start) + 4 * (far + 1 - 1 == far);
#endif
  }
  for (int i = 0; i < N; i++)
    for (int k = 0; k < FORMS; k++) printf("%d%c", out[i][k], k + 1 < FORMS ? ' ' : '\n');
  return far[0] != 0;
}
