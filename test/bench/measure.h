/* Checks and times every side's version of one row's kernel. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include "rows.h"

enum { MAX_PEERS = 8 };

struct timing {
  const char *peer;
  double microseconds; /* the median */
  double target;       /* 0 for none */
  bool wrong;
};

/* `sides` ends with null. The first is kpar, and so is the first timing. The first peer that has
 * the kernel gives the wanted output. Returns the number of timings. */
int measure(const struct side *const *sides, const struct row *row, long size,
            struct timing timings[MAX_PEERS]);

#endif
