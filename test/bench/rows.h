/* The rows of the two tables: which kernel, how large, and how fast kpar is meant to be. */
#ifndef BENCH_ROWS_H
#define BENCH_ROWS_H

#include "problems.h"

/* kpar's speed as a multiple of a peer's. */
struct target {
  const char *peer;
  double ratio;
};

struct row {
  const char *kernel;
  void (*prepare)(struct problem *);
  enum type type;
  int rank;      /* a size is the edge of a cube of this many dimensions */
  long sizes[5]; /* the unused ones are 0, as are the unused targets */
  struct target targets[3];
};

/* The last is all null. */
extern const struct row gpu_rows[], host_rows[];

#endif
