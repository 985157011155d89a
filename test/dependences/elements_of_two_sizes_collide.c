// RUN: %same %s -fno-strict-aliasing --falls-back='the loops have dependences'
// RUN: %kparcc -O2 -fno-strict-aliasing %s -o %t && %t 2>&1 | grep -c 'runs in order' | grep -x 3
#include <stdio.h>

enum { N = 600 };
static unsigned a[2 * N];
static int key[N];

static void show(void) {
  unsigned hash = 0;
  for (unsigned i = 0; i < 2 * N; i++) hash = hash * 31 + a[i], a[i] = i * 2654435761U;
  printf("%u\n", hash);
}

static void widen(unsigned *to, const unsigned short *from, const int *at) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) to[i] = from[at[i]] + 1;
}

// The launch cannot tell where `to` starts.
static void widen_either(unsigned *first, unsigned *second, const unsigned short *from) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) {
    unsigned *to = i ? first : second;
    to[i] = from[i] + 1;
  }
}

// Nor does it see where the rows lie.
static void add_bytes(unsigned *to, unsigned char *const *rows, const int *at) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) to[i] += rows[at[i]][1];
}

int main(void) {
  static unsigned char *rows[N];
  for (int i = 0; i < N; i++) key[i] = i * 7 % N, rows[i] = (unsigned char *)&a[i];
  show();
  add_bytes(a, rows, key), show();
  widen(a, (unsigned short *)a, key), show();
  widen_either(a, a + N, (unsigned short *)a), show();
}
