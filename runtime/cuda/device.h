/* NVIDIA's GPUs, through the CUDA driver. */
#ifndef KPAR_CUDA_DEVICE_H
#define KPAR_CUDA_DEVICE_H

#include "core/device.h"

extern const struct kpar_device kpar_cuda_device;

#endif
