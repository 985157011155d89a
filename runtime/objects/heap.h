/* Learns the program's heap blocks by standing in front of its allocator. */
#ifndef KPAR_OBJECTS_HEAP_H
#define KPAR_OBJECTS_HEAP_H

#include "support/ranges.h"

/* Once it has been stopped it stays so, since frees have been missed. */
void kpar_heap_track(void);
void kpar_heap_stop(void);

/* As memalign, for a block that the runtime makes on the program's behalf. */
void *kpar_heap_allocate(size_t alignment, size_t bytes);

/* Zeroes a new block without touching most of it, and returns it. */
void *kpar_heap_zero(void *block, size_t bytes);

/* The allocator's own memalign and free. */
void *kpar_heap_pages(size_t alignment, size_t bytes);
void kpar_heap_free_pages(void *pages);

/* Whether the loader finds the runtime's functions before the C library's and any sanitizer's. */
bool kpar_heap_interposed(void);

/* Whether the program's allocations do pass through here. */
bool kpar_heap_tracked(void);

/* Whether the allocator is known to keep bytes of its own between any two blocks. */
bool kpar_heap_spaced(void);

/* Whether the address, unless a known block holds it, is the allocator's own or freed.
 * Uninitialised memory is full of such pointers. */
bool kpar_heap_debris(uintptr_t address);

/* In between, freed blocks stay mapped: a dangling pointer may have led a launch to any of them.
 * Needs the memory lock. */
void kpar_heap_hold(void);
void kpar_heap_resume(void);

#endif
