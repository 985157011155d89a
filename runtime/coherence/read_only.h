/* Small objects that kernels only read stay on the device between launches, and are sent again
 * only when they have changed. Needs the memory lock. */
#ifndef KPAR_COHERENCE_READ_ONLY_H
#define KPAR_COHERENCE_READ_ONLY_H

#include "support/ranges.h"

enum { KPAR_READ_ONLY_BYTES = 64 << 10, KPAR_READ_ONLY_SLOTS = 64 };

/* Finds or makes the copy, in place of the least recently used. Null if the device is full. */
struct kpar_read_only *kpar_read_only_find(struct kpar_extent extent, const char *text,
                                           uintptr_t *shift);

/* Returns whether the device needs `image`, and assumes that it will get it. */
bool kpar_read_only_refresh(struct kpar_read_only *copy, const char *image);

/* After a reset of the device. */
void kpar_read_only_forget(void);

#endif
