/* Runs of small kernels. A launch costs the host more than such a kernel costs the GPU, so those of
 * a time loop are held back, and queued together as one graph. Thread-safe. */
#ifndef KPAR_GPU_RUNS_H
#define KPAR_GPU_RUNS_H

#include "core/device.h"

/* The same driver, but that whatever else uses its queue first queues the kernels held back. */
const struct kpar_device *kpar_runs_watch(const struct kpar_device *driver);

/* Queues the kernel now, or before the next other use of the queue. Nothing but that queue may be
 * able to see its memory. `sizes` are those of its parameters. */
kpar_status kpar_runs_add(struct kpar_device_call call, const size_t *sizes, size_t count);

#endif
