/* Arithmetic on numbers of iterations, threads and blocks. */
#ifndef KPAR_GPU_COUNTS_H
#define KPAR_GPU_COUNTS_H

#include "core/device.h"

typedef unsigned long count;

static inline count smaller(count a, count b) { return a < b ? a : b; }
static inline count larger(count a, count b) { return a > b ? a : b; }
static inline count pieces(count n, count size) { return n / size + (n % size != 0); }
static inline unsigned log2_up(count n) { return n > 1 ? 64 - (unsigned)__builtin_clzl(n - 1) : 0; }
static inline count power_up(count n) { return 1UL << log2_up(smaller(n, 1UL << 62)); }
static inline count power_down(count n) { return power_up(n + 1) / 2; }

/* It stops growing where it would wrap. */
static inline count product(const count *counts, unsigned first, unsigned end) {
  count all = 1;
  for (unsigned d = first; d < end; d++)
    if (__builtin_mul_overflow(all, counts[d], &all)) all = -1UL;
  return all;
}

/* The threads that the device holds at once. */
static inline count capacity(const struct kpar_limits *limits) {
  return (count)limits->multiprocessors * limits->threads_per_multiprocessor;
}

#endif
