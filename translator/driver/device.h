/* Compiles generated CUDA with nvcc, and turns the fat binary into C. */
#ifndef KPARCC_DEVICE_H
#define KPARCC_DEVICE_H

#include "host.h"

/* Returns the fat binary. A failure is fatal. */
Text compile_device_code(const Job *job, Text source);

/* Defines the `kpar_image` that the translator declared. */
void append_image(Text *host_text, Text image);

#endif
