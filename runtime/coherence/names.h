/* The memory that the data directives in force have named. Needs the memory lock. */
#ifndef KPAR_COHERENCE_NAMES_H
#define KPAR_COHERENCE_NAMES_H

#include "core/object.h"

/* Counts a directive that names the extent, or its end. The last returns what is no longer named.
 */
void kpar_names_add(struct kpar_extent extent);
struct kpar_extent kpar_names_remove(struct kpar_extent extent);

/* For memory that is freed. */
void kpar_names_forget(struct kpar_extent extent);

/* The named bytes round the address; empty if it is in none. */
struct kpar_extent kpar_named_at(uintptr_t address);

#endif
