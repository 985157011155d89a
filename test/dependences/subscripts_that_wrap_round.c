// RUN: %same %s --falls-back='the loops have dependences'
// RUN: %kparcc -O2 %s -o %t && %t 2>&1 | grep -c 'runs in order' | grep -x 12
// Under some of these sums a huge number stands for a small one.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 3000, ROOM = 4 * N };
static unsigned *a;

static void constant(const unsigned *from, unsigned *to, unsigned n) {
#pragma kpar parallel_for
  for (unsigned i = 1; i < n; i++) to[i] += from[i + -1];
}

static void wide_quotient(unsigned *x, int n, unsigned head, unsigned tail) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < (long)(int)(tail - head) / 2; j++) x[i * 2 + j] = x[i * 2 + j] / 2 + i;
}

static void difference(unsigned *x, unsigned n, unsigned now, unsigned then) {
#pragma kpar parallel_for
  for (unsigned i = 0; i < n; i++) x[i + (now - then)] += x[i];
}

static void narrowed(unsigned *x, int n, long back) {
#pragma kpar parallel_for
  for (int i = 1; i < n; i++) x[i] += x[(int)(i + back)];
}

static void stride(unsigned *x, unsigned n, unsigned step) {
#pragma kpar parallel_for
  for (unsigned i = 0; i < n; i++) x[n + i * step] += x[n + 1 + i * step];
}

static void neighbours(unsigned *x, unsigned n, const unsigned *offsets) {
#pragma kpar parallel_for
  for (unsigned i = 1; i < n; i++) x[i] += x[i + offsets[i]];
}

static void packed(unsigned *x, int n, const uint64_t *keys) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) x[(unsigned)keys[i]] = x[(unsigned)keys[i]] * 3 + i;
}

static void inner_bound(unsigned *x, unsigned n, unsigned back) {
#pragma kpar parallel_for
  for (unsigned i = 0; i < n; i++)
    for (unsigned k = 0; k < 2 - back; k++) x[2 * i + k] = x[2 * i + k] * 3 + i;
}

static void in_lanes(unsigned *x, unsigned n, unsigned back) {
#pragma kpar team
  for (int team = 0; team < 1; team++) {
#pragma kpar parallel_for
    for (unsigned i = 1; i < n; i++) x[i] += x[i + back];
  }
}

static void down_past_zero(unsigned *x, int n, unsigned width) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++)
    for (unsigned k = width - 1; k != -1U; k--) x[2 * i + k] = x[2 * i + k] * 3 + i;
}

static void compared_unsigned(unsigned *x, int n) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++)
    for (int k = -2; k >= -5U; k--) x[2 * i + k] = x[2 * i + k] * 3 + i;
}

static void halves_round_zero(unsigned *x, int n) {
#pragma kpar parallel_for
  for (int i = -n; i < n; i += 2) x[(i + 1) / 2] = x[(i + 1) / 2] * 3 + i;
}

static void independent(unsigned *x, unsigned n, unsigned back) {
#pragma kpar parallel_for
  for (unsigned i = n; i < 2 * n; i++) x[i] += x[i + back];
}

static void show_and_fill(void) {
  unsigned hash = 0;
  for (unsigned i = 0; i < ROOM; i++) hash = hash * 31 + a[i], a[i] = i * 2654435761U >> 12;
  printf("%u\n", hash);
}

int main(void) {
  a = calloc(ROOM, sizeof *a);
  show_and_fill();
  static unsigned offsets[N];
  static uint64_t keys[N];
  for (uint64_t i = 0; i < N; i++) offsets[i] = -1, keys[i] = i << 32 | i / 700;
  constant(a, a, N), show_and_fill();
  wide_quotient(a, N, -1, 7), show_and_fill();
  difference(a, N, 0x80000004, 0x7fffffff), show_and_fill();
  narrowed(a, N, 0xffffffff), show_and_fill();
  stride(a, N, -1), show_and_fill();
  neighbours(a, N, offsets), show_and_fill();
  packed(a, N, keys), show_and_fill();
  inner_bound(a, N, -1), show_and_fill();
  in_lanes(a, N, -1), show_and_fill();
  down_past_zero(a, N, 3), show_and_fill();
  compared_unsigned(a + 8, N), show_and_fill();
  halves_round_zero(a + N, N), show_and_fill();
  independent(a, N, -N), show_and_fill();
  free(a);
}
