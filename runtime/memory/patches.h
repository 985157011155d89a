/* Pointers in resident memory. Needs the memory lock.
 *
 * The device's copy holds host pointers, except in the cells that some kernel has followed. Those
 * are patched with device pointers, and stay so until their bytes are wanted for anything else. */
#ifndef KPAR_MEMORY_PATCHES_H
#define KPAR_MEMORY_PATCHES_H

#include "support/ranges.h"

bool kpar_patches_within(struct kpar_extent extent);

/* The host pointer that the device's copy of a cell stands for. It may have to fetch the cell's
 * mirror, and keeps that until the second call. */
uintptr_t kpar_patches_read(uintptr_t cell);
void kpar_patches_end_reading(void);

/* Turns a copy of the device's bytes for `extent` into what they stand for. */
void kpar_patches_unmask(char *copy, struct kpar_extent extent);

/* Patches the frame's resident cells, and restores those that the kernel uses as plain bytes.
 * Returns whether each group of the walk would want the same on its own. */
bool kpar_patches_apply(void);

/* Learns what the kernel has stored in them. Waits for it. */
void kpar_patches_collect(void);

/* Restores the host pointers on the device, at the next flush. */
void kpar_patches_undo(struct kpar_extent extent);
void kpar_patches_flush(void);

/* For bytes that cease to be resident. */
void kpar_patches_drop(struct kpar_extent extent);

#endif
