/* Transfers of ordinary host memory, as in core/backend.h. */
#ifndef KPAR_GPU_STAGING_H
#define KPAR_GPU_STAGING_H

#include "core/backend.h"

void kpar_gpu_send(void *device, size_t bytes, kpar_chunk_handler *produce, void *context);
void kpar_gpu_fetch(const void *device, size_t bytes, kpar_chunk_handler *consume, void *context);

#endif
