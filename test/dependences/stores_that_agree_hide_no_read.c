// RUN: %same %s --falls-back='the loops have dependences'
// RUN: %kparcc -O2 %s -o %t
// RUN: env OMP_NUM_THREADS=1 %t 2>&1 | grep -c 'runs in order' | grep -x 4
// Pairs of iterations share an element. Each loop's stores agree in the order in which they run
// here.
#include <stdio.h>

enum { N = 600 };
static unsigned x[N], y[N];
static int pair[N];

static void show(void) {
  unsigned hash = 0;
  for (int i = 0; i < N; i++) hash = hash * 31 + x[i] + 7 * y[i], x[i] = 0;
  printf("%u\n", hash);
}

static void store_is_skipped(void) {
#pragma kpar parallel_for
  for (unsigned i = 0; i < N; i++)
    if (x[pair[i]] != i % 2) x[pair[i]] = i % 2;
}

static void bits_are_read_back(void) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++)
    if (i % 2) {
      x[pair[i]] |= 1;
      y[i] = x[pair[i]];
    } else {
      x[pair[i]] = 3;
    }
}

static void update_is_overwritten(void) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) {
    if (i % 2 == 0) y[i] = x[pair[i]]++;
    x[pair[i]] = 5;
  }
}

static void read_comes_first(void) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) {
    if (i % 2 == 0) y[i] = x[pair[i]];
    x[pair[i]] = 5;
  }
}

int main(void) {
  for (int i = 0; i < N; i++) pair[i] = i / 2;
  store_is_skipped(), show();
  bits_are_read_back(), show();
  update_is_overwritten(), show();
  read_comes_first(), show();
}
