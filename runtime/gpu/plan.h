/* Chooses the shape of a launch and lays out its scratch. Makes no call to the driver. */
#ifndef KPAR_GPU_PLAN_H
#define KPAR_GPU_PLAN_H

#include "core/device.h"

#include <kpar/grid.h>

struct kpar_plan {
  unsigned blocks;
  unsigned threads;
  size_t shared_bytes;    /* dynamic */
  size_t workspace_bytes; /* device memory for grid.workspace, aligned to 256 */
  size_t zeroed_bytes;    /* of the workspace's start, to be cleared before the launch */
  struct kpar_grid grid;
  bool is_brief; /* it may take the GPU less time than its launch takes the host */
  bool tuning;   /* kpar_tune_launch_end is owed once the kernel is queued */
};

/* Also places launch->scratch. A request that cannot be met is a fatal error. */
void kpar_plan_launch(struct kpar_launch *launch, const struct kpar_limits *limits,
                      struct kpar_plan *plan);
void kpar_plan_schedule(struct kpar_launch *launch, const struct kpar_schedule *schedule,
                        const struct kpar_limits *limits, struct kpar_plan *plan);

#endif
