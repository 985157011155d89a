/* The host backends. */
#ifndef KPAR_OPENMP_BACKEND_H
#define KPAR_OPENMP_BACKEND_H

#include "core/backend.h"

extern const struct kpar_backend kpar_serial_backend, kpar_openmp_backend;

/* Fails if the program has replaced a function by which OpenMP's threads share out a loop. */
void kpar_check_openmp(void);

#endif
