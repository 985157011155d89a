/* Compiles generated CUDA with nvcc. */
#ifndef KPARCC_DEVICE_H
#define KPARCC_DEVICE_H

#include "host.h"

/* Returns the fat binary. A failure is fatal. */
Text compile_device_code(const Job *job, Text source);

#endif
