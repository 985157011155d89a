/* What a host kernel needs when kernels have a memory of their own. These take the memory lock. */
#ifndef KPAR_MEMORY_HOST_KERNELS_H
#define KPAR_MEMORY_HOST_KERNELS_H

#include <kpar/launch.h>

/* Beside a GPU: an error if the kernel is handed memory that it cannot use. */
void kpar_host_kernel_vet(struct kpar_launch *launch);

/* Under KPAR_CHECK on the host: swaps resident data with its shadow, so that the kernel works on
 * the "device" copy, and back. */
struct kpar_swap *kpar_shadows_swap(struct kpar_launch *launch);
void kpar_shadows_restore(struct kpar_launch *launch, struct kpar_swap *swap);

#endif
