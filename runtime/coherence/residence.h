/* Makes data resident, moves it, and ends its residence. */
#ifndef KPAR_COHERENCE_RESIDENCE_H
#define KPAR_COHERENCE_RESIDENCE_H

#include "coherence/items.h"

#include <stdatomic.h>

/* Whether a directive in force has found the device full. */
extern atomic_bool kpar_any_refused;

/* A kpar_block_watcher. Takes the memory lock. */
void kpar_residence_end(struct kpar_extent block, void *keep, size_t keep_bytes);

/* The rest needs the memory lock. */

enum kpar_hold { KPAR_HOLD_REGION, KPAR_HOLD_ENTER };

/* Moves the ranges that the device has no room for to `refused`. */
void kpar_residence_acquire(struct kpar_item_ranges *ranges, enum kpar_hold hold);

/* What became resident after the turn `since` is not this holder's to release. */
void kpar_residence_release(const struct kpar_item_ranges *ranges, enum kpar_hold hold,
                            unsigned long since);

void kpar_residence_update(const struct kpar_item_ranges *ranges);

/* Reads bytes of an object of that kind as a kernel would see them. */
void kpar_read_current(void *to, struct kpar_extent from, enum kpar_object_kind kind,
                       const char *text);

#endif
