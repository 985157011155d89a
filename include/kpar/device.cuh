// All that generated CUDA calls. Not for users.
#ifndef KPAR_DEVICE_CUH
#define KPAR_DEVICE_CUH

#include "device/atomic.cuh"
#include "device/complex.cuh"
#include "device/language.cuh"
#include "device/library.cuh"
#include "device/loops.cuh"
#include "device/ordered.cuh"
#include "device/reduce.cuh"
#include "device/report.cuh"
#include "device/scan.cuh"
#include "device/scratch.cuh"

#endif
