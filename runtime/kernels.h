/* What the rest of the runtime may ask about running kernels. */
#ifndef KPAR_KERNELS_H
#define KPAR_KERNELS_H

#include <stdbool.h>

/* Whether this thread is running the body of a host kernel. */
bool kpar_in_worker(void);

#endif
