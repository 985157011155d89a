/* A backend for any vendor's GPU. */
#ifndef KPAR_GPU_BACKEND_H
#define KPAR_GPU_BACKEND_H

#include "core/device.h"

/* Opens the GPU; or returns null, and says why. */
const struct kpar_backend *kpar_gpu_backend(const struct kpar_device *driver, char *why,
                                            size_t size);

#endif
