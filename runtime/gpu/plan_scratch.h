/* Lays out a launch's scratch: in shared memory as far as it fits, and in the workspace beyond. */
#ifndef KPAR_GPU_PLAN_SCRATCH_H
#define KPAR_GPU_PLAN_SCRATCH_H

#include "gpu/plan.h"

/* What one team would like in shared memory. */
size_t kpar_team_scratch_bytes(const struct kpar_launch *launch);

/* The most threads whose own arrays one block should hold. */
size_t kpar_scratch_thread_limit(const struct kpar_launch *launch);

/* Adds to plan->shared_bytes, given the block's shape. Returns the bytes that are left over for
 * global memory, for each block. */
size_t kpar_place_shared(struct kpar_launch *launch, const struct kpar_limits *limits,
                         struct kpar_plan *plan);

size_t kpar_affordable_blocks(size_t bytes_per_block, const struct kpar_limits *limits);

/* Adds to plan->workspace_bytes, given the number of blocks. */
void kpar_place_global(struct kpar_launch *launch, struct kpar_plan *plan);

#endif
