/* The blocks of kpar_alloc. Thread-safe. */
#ifndef KPAR_MEMORY_ALLOCATIONS_H
#define KPAR_MEMORY_ALLOCATIONS_H

#include "memory/object.h"

#include <stdatomic.h>

/* How many blocks of device or pinned memory have been freed. */
extern atomic_ulong kpar_allocations_freed;

/* How many blocks of device memory are live. */
extern atomic_ulong kpar_allocations_on_device;

/* Device and pinned memory is gone; from now on such blocks can only be freed. */
void kpar_allocations_lose(void);

bool kpar_allocation_at(uintptr_t address, struct kpar_object *object);

/* Holds and releases their lock, round a fork. */
void kpar_allocations_freeze(bool frozen);

#endif
