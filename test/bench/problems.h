/* The data of each kernel: making it, and checking what a side made of it. */
#ifndef BENCH_PROBLEMS_H
#define BENCH_PROBLEMS_H

#include "bench.h"

#include <stdbool.h>

enum type { F64, F32, I32 };

struct problem {
  struct job job;
  bool in_device_memory;
  enum type type; /* of `job.out` */
  long outputs;
  long terms;  /* how many numbers of about 1 an output sums, which bounds its rounding error */
  long inputs; /* if above 1, `job.x` is so many arrays of integers, and calls take them in turn */

  struct block {
    void *data;
    void (*release)(void *);
  } blocks[12];
  int block_count;
  size_t device_bytes;
};

/* Each gets a problem with only `job.n`, `in_device_memory` and `type` set. */
void prepare_triad(struct problem *), prepare_sum(struct problem *), prepare_dot(struct problem *),
    prepare_scan(struct problem *), prepare_compact(struct problem *),
    prepare_histogram(struct problem *), prepare_stencil(struct problem *),
    prepare_matvec(struct problem *), prepare_spmv(struct problem *),
    prepare_softmax(struct problem *), prepare_transpose(struct problem *),
    prepare_matmul(struct problem *), prepare_cg(struct problem *),
    prepare_launch(struct problem *), prepare_upload(struct problem *),
    prepare_download(struct problem *);

void clear_output(struct problem *);
struct job copy_output(struct problem *);
bool output_is(const struct problem *, const struct job *wanted);
void release(struct problem *);

#endif
