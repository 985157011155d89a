/* The data of each kernel: making it, and checking what a side made of it. */
#ifndef BENCH_PROBLEMS_H
#define BENCH_PROBLEMS_H

#include "bench.h"

#include <stdbool.h>

enum type { F64, F32, I32 };

struct problem {
  struct job job;
  enum type type; /* of `job.out` */
  long outputs;
  long terms;  /* how many numbers of about 1 an output sums, which bounds its rounding error */
  long inputs; /* if above 1, `job.x` is so many arrays of integers, and calls take them in turn */
  void *wanted;
  double wanted_result;

  void *blocks[12]; /* from kpar_alloc */
  int block_count;
  size_t device_bytes;
};

/* Each gets a problem with only `type` and `job.n` set. */
void prepare_triad(struct problem *), prepare_sum(struct problem *), prepare_dot(struct problem *),
    prepare_scan(struct problem *), prepare_compact(struct problem *),
    prepare_histogram(struct problem *), prepare_stencil(struct problem *),
    prepare_matvec(struct problem *), prepare_spmv(struct problem *),
    prepare_softmax(struct problem *), prepare_transpose(struct problem *),
    prepare_matmul(struct problem *), prepare_cg(struct problem *),
    prepare_launch(struct problem *), prepare_upload(struct problem *),
    prepare_download(struct problem *);

void clear_output(struct problem *);
void keep_output_as_wanted(struct problem *);
bool output_is_wanted(const struct problem *);
void release(struct problem *);

#endif
