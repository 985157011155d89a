/* The parts of the CUDA emitter. What the text calls is in <kpar/device.cuh>. */
#ifndef KPAR_EMIT_CUDA_H
#define KPAR_EMIT_CUDA_H

#include "shared.h"

struct cuda {
  struct text out;
  const struct kernel *kernel;
};

/* cuda_targets.c */

/* File-scope definitions for a loop's targets. */
void cuda_target_types(struct cuda *cuda, const struct parallel *parallel);

/* Declares kpar_p<id>_total, the targets' values now, and _start, their identities. */
void cuda_start_partials(struct cuda *cuda, const struct parallel *parallel);

/* Gives the body its names for the targets, in kpar_p<id>_own. */
void cuda_bind_targets(struct cuda *cuda, const struct parallel *parallel);
void cuda_offer_locations(struct cuda *cuda, const struct parallel *parallel);

/* A kernel's large arrays: before the loop, after it, and in the last block to finish. */
void cuda_open_arrays(struct cuda *cuda, const struct parallel *parallel);
void cuda_close_arrays(struct cuda *cuda, const struct parallel *parallel);
void cuda_fold_arrays(struct cuda *cuda, const struct parallel *parallel);

/* cuda_tree.c */

/* A lambda that runs one iteration. `group` names the threads that run it, if there are several. */
void cuda_iteration(struct cuda *cuda, const struct parallel *parallel, const char *group);

#endif
