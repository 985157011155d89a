// Flush-to-zero is switched on after a first kernel, so the second must produce no subnormal
// number.
//
// RUN: %same %s --falls-back='sets flush to zero'
#include <stdio.h>
#include <string.h>
#include <xmmintrin.h>
enum { N = 40000 };
static float v[N];
__attribute__((noinline)) static void scale(float by) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) v[i] *= by;
}
int main(void) {
  int left = 0;
  for (int i = 0; i < N; i++) v[i] = 1;
  scale(1e-30f);
  _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
  scale(1e-10f);
  for (int i = 0; i < N; i++) {
    unsigned u;
    memcpy(&u, &v[i], 4);
    left += u != 0;
  }
  printf("%d not flushed\n", left);
}
