/* The blocks of kpar_alloc. Thread-safe. */
#ifndef KPAR_OBJECTS_ALLOCATIONS_H
#define KPAR_OBJECTS_ALLOCATIONS_H

#include "core/object.h"

#include <stdatomic.h>

struct kpar_allocation {
  struct kpar_range range; /* never empty */
  size_t bytes;
  int space; /* KPAR_HOST unless there is a GPU */
  bool lost;
  char label[];
};

void kpar_allocations_add(struct kpar_allocation *allocation);

/* Returns the block that holds `p`, or null. Removes it if it starts there. */
struct kpar_allocation *kpar_allocations_take(const void *p);

struct kpar_place {
  int space;         /* KPAR_HOST, KPAR_DEVICE or KPAR_PINNED; KPAR_DEVICE only on a GPU */
  const char *label; /* empty unless from kpar_alloc; valid until the memory is freed */
  const void *base;  /* of the kpar_alloc block; else null */
  size_t bytes;
};

/* Of any pointer. */
struct kpar_place kpar_place_of(const void *p);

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
