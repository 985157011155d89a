// Loops that look dependent, and are not.
// RUN: %same %s
// RUN: %kparcc -O2 %s -o %t && env KPAR_CHECK=1 %t 2>&1 | not grep kpar:
#include <stdio.h>
#include <stdlib.h>

enum { N = 1024, SIDE = 32 };
static unsigned a[2 * N], marks[N];
static int order[N], owner[N];

static void show(void) {
  unsigned hash = 0;
  for (int i = 0; i < 2 * N; i++) hash = hash * 31 + a[i] + marks[i / 2];
  printf("%u\n", hash);
}

static void combine(unsigned *w, const unsigned *x, int n) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) w[i] = 3 * x[i] + w[i];
}

static void shared_elements(int k) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) marks[order[i] % 7] = 1;
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) marks[order[i] % 9] |= 4;
#pragma kpar parallel_for
  for (int i = 0; i < N; i++)
    if (!marks[order[i] % 99]) marks[order[i] % 99] = 1;
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) a[i] = a[owner[i]];
#pragma kpar parallel_for
  for (int i = 0; i < SIDE; i++)
    for (int j = 0; j < SIDE; j++) {
      unsigned through = a[i * SIDE + k] + a[k * SIDE + j];
      a[i * SIDE + j] = through < a[i * SIDE + j] ? through : a[i * SIDE + j];
    }
}

/* Only its author can know that row k gains nothing. */
static void vouched(int k) {
#pragma kpar parallel_for independent
  for (int i = 0; i < SIDE; i++)
    for (int j = 0; j < SIDE; j++) a[i * SIDE + j] += (i != k) * a[k * SIDE + j];
}

int main(int argc, char **argv) {
  (void)argv;
  for (int i = 0; i < 2 * N; i++) a[i] = i * 2654435761U >> 12;
  for (int i = 0; i < N; i++) order[i] = i * 389 % N, owner[i] = i - i % 4;
  combine(a, a, N);
  combine(a + N, a, N);
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) a[order[i]] += i;
  for (int span = 1; span < N; span *= 2) {
#pragma kpar parallel_for
    for (int i = 0; i < N; i++)
      if (!(i & span)) a[i] += a[i ^ span], a[i ^ span] *= 3;
  }
  for (int colour = 0; colour < 2; colour++) {
#pragma kpar parallel_for
    for (int i = 1; i < N; i++)
      if (i % 2 == colour) a[i] = a[i - 1] + a[i + 1];
  }
#pragma kpar parallel_for
  for (int i = 0; i < (argc < 3 ? argc + 1 : 3); i++) a[i] = a[i + 3];
  show();
  for (int i = 0; i < N; i++) a[i] %= 1000;
  shared_elements(argc);
  vouched(argc);
  show();
}
