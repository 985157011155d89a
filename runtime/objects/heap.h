/* Learns the program's heap blocks by standing in front of its allocator. */
#ifndef KPAR_OBJECTS_HEAP_H
#define KPAR_OBJECTS_HEAP_H

#include "support/ranges.h"

/* Off at first. Once it has been switched off it stays so, since frees have been missed. */
void kpar_heap_track(bool on);

/* Whether the program's allocations do pass through here. */
bool kpar_heap_tracked(void);

/* Whether the allocator is known to keep bytes of its own between any two blocks. */
bool kpar_heap_spaced(void);

/* Whether an allocator whose blocks are not known takes its memory from there. */
bool kpar_heap_lies_in(struct kpar_extent extent);

/* Whether the address, unless a known block holds it, is the allocator's own or freed.
 * Uninitialised memory is full of such pointers. */
bool kpar_heap_debris(uintptr_t address);

/* In between, freed blocks stay mapped: a dangling pointer may have led a launch to any of them.
 * Needs the memory lock. */
void kpar_heap_hold(void);
void kpar_heap_resume(void);

#endif
