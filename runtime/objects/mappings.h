/* Where an address lies, when no known object holds it. These need the memory lock. */
#ifndef KPAR_OBJECTS_MAPPINGS_H
#define KPAR_OBJECTS_MAPPINGS_H

#include "support/loaded_files.h"
#include "support/stack.h"

/* The live part of this thread's stack. Quick. */
bool kpar_stack_at(uintptr_t address, struct kpar_extent *extent);

/* The readable part of any other mapping. The first call of a turn reads the kernel's list. */
bool kpar_mapping_at(uintptr_t address, struct kpar_extent *extent);

/* Of a call of mmap with MAP_FIXED. It needs no lock. */
void kpar_note_placed_mapping(struct kpar_extent at);

/* Whether no other process can share any of it, and none of it is code. It reads that list too. */
bool kpar_is_private(struct kpar_extent extent);

/* Asks the kernel, so it holds for any kind of mapping. Slow. */
bool kpar_can_read(uintptr_t address);

#endif
