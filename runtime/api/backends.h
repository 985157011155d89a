/* The choice of backend. */
#ifndef KPAR_API_BACKENDS_H
#define KPAR_API_BACKENDS_H

#include "core/backend.h"

/* By KPAR_BACKEND, or by what the program and the machine have. */
const struct kpar_backend *kpar_choose_backend(void);

/* Whether that choice may yet be a GPU. */
bool kpar_gpu_possible(void);

#endif
