/* What the rest of the runtime may ask about running kernels. */
#ifndef KPAR_KERNELS_H
#define KPAR_KERNELS_H

#include <stdbool.h>

/* Whether this thread is running the body of a host kernel. */
bool kpar_in_worker(void);

/* In the child. GCC's OpenMP would wait for ever for the threads that the parent had. */
void kpar_kernels_after_fork(void);

#endif
