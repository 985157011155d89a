// RUN: %same %s --falls-back='the loops have dependences'
// RUN: %kparcc -O2 %s -o %t && %t 2>&1 | grep -c 'runs in order' | grep -x 2
#include <stdio.h>
#include <string.h>

enum { N = 600 };
static unsigned a[2 * N + 4];

static void show(void) {
  unsigned hash = 0;
  for (unsigned i = 0; i < 2 * N + 4; i++) hash = hash * 31 + a[i], a[i] = i * 2654435761U;
  printf("%u\n", hash);
}

static void set(unsigned *x, size_t bytes) {
#pragma kpar parallel_for
  for (long i = 0; i < N; i++) memset(&x[2 * i], (int)i, bytes);
}

static void shift(unsigned *x, size_t bytes) {
#pragma kpar parallel_for
  for (long i = 0; i < N; i++) memcpy(&x[2 * i + 2], &x[2 * i], bytes);
}

int main(void) {
  set(a, 9), show();
  shift(a, 7), show();
}
