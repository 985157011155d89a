/* Device and pinned memory. Thread-safe. */
#ifndef KPAR_GPU_POOL_H
#define KPAR_GPU_POOL_H

#include <stdbool.h>
#include <stddef.h>

/* As in core/backend.h. */
void *kpar_gpu_allocate(int space, size_t bytes);
void kpar_gpu_release(int space, void *memory, size_t bytes);

/* Gives idle memory back to the driver. Returns whether there was any. */
bool kpar_gpu_trim(void);

/* Zeroed pinned memory that lasts until a reset. Running out is an error. */
void *kpar_gpu_pinned(size_t bytes);

#endif
