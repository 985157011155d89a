/* Moments in the GPU's queue, as in core/backend.h. */
#ifndef KPAR_GPU_TIMESTAMPS_H
#define KPAR_GPU_TIMESTAMPS_H

#include "core/backend.h"

struct kpar_timestamp *kpar_gpu_timestamp_record(void);
bool kpar_gpu_timestamp_reached(struct kpar_timestamp *stamp);
double kpar_gpu_timestamp_seconds(struct kpar_timestamp *from, struct kpar_timestamp *to);
void kpar_gpu_timestamp_recycle(struct kpar_timestamp *stamp);

#endif
