/* The program's small heap blocks, gathered on pages that can be guarded. Thread-safe. */
#ifndef KPAR_OBJECTS_SLABS_H
#define KPAR_OBJECTS_SLABS_H

#include "objects/blocks.h"

enum { KPAR_LARGEST_SLOT = 256 << 10 };

/* Stands for the caller where the runtime allocates for the program. */
enum { KPAR_OWN_SITE = 1 };

/* Closing returns whether any slab was made. Those serve only kpar_slabs_give from then on. */
void kpar_slabs_open(void);
bool kpar_slabs_close(void);

/* The slabs for slots of that size, and a call from that address. Null unless the call is the
 * program's own. */
struct kpar_pool *kpar_pool_for(uintptr_t caller, size_t slot_bytes);

/* Null if there is no memory. */
void *kpar_slabs_take(struct kpar_pool *pool, size_t bytes);
void kpar_slabs_give(struct kpar_slab *slab, void *block);

/* Fails unless the new size suits the block's slot. */
bool kpar_slabs_resize(struct kpar_slab *slab, void *block, size_t bytes);

#endif
