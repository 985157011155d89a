/* From a pointer to the objects that it may belong to. These need the memory lock. */
#ifndef KPAR_OBJECTS_OBJECTS_H
#define KPAR_OBJECTS_OBJECTS_H

#include "core/object.h"

/* Whether any object could lie at `address`. */
static inline bool kpar_plausible(uintptr_t address) { return address >= 4096 && !(address >> 56); }

/* The heap block, variable or kpar_alloc block that holds the byte. */
bool kpar_known_object(uintptr_t address, struct kpar_object *object);

/* For a byte of no known object: the gap round it, or memory from the device's own interface. */
bool kpar_unknown_object(uintptr_t address, struct kpar_object *object);

/* The first of those two that holds the byte. Ordinary memory that it finds is readable, unless it
 * is guarded. */
bool kpar_object_at(uintptr_t address, struct kpar_object *object);

/* Whether it is address space set aside, as an arena is, and far larger than the data in it. */
bool kpar_is_reserve(struct kpar_object object);

bool kpar_gpu_only(uintptr_t address);

/* A pointer may be inside an object, one past the end of another, and one element before a third.
 * Returns how many it found; they are all ordinary, or all of one kind. */
enum { KPAR_MAX_NEAR = 4 };
unsigned kpar_objects_near(uintptr_t pointer, size_t element,
                           struct kpar_object objects[KPAR_MAX_NEAR]);

/* The same, for a pointer through which nothing outside `used` is touched. It gives only those
 * parts of the objects, unless they are to stay `whole` where they can be guarded. */
unsigned kpar_objects_used(uintptr_t pointer, size_t element, struct kpar_extent used, bool whole,
                           struct kpar_object objects[KPAR_MAX_NEAR]);

/* Whether such a pointer may be meant for another object than those that were found, as `rain =
 * block - 1900` is where conditions keep it within the block. */
bool kpar_may_mean_another(uintptr_t pointer, size_t element, struct kpar_extent used,
                           const struct kpar_object *objects, unsigned count);

#endif
