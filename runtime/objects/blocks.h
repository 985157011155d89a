/* The extents of the live heap blocks. Thread-safe. */
#ifndef KPAR_OBJECTS_BLOCKS_H
#define KPAR_OBJECTS_BLOCKS_H

#include "core/object.h"

/* No two blocks may start closer together than this. */
enum { KPAR_BLOCK_GRAIN = 16 };

/* Once, before any other call. Fails if there is no address space for the index. */
bool kpar_blocks_open(void);

void kpar_blocks_add(uintptr_t start, size_t bytes);

/* One whose pages may be guarded. If `room` is above `bytes`, it has that many to itself. */
void kpar_blocks_add_guardable(uintptr_t start, size_t bytes, size_t room);

/* Told before a watched block is freed; `moves` if its bytes are still wanted. coherence/ sets it.
 */
extern void (*kpar_block_watcher)(struct kpar_object block, bool moves);

/* Returns its size, or 0 if the block was unknown. */
size_t kpar_blocks_remove(uintptr_t start, bool moves);

/* Also finds the blocks of slabs. With `watch`, one that may be guarded is watched from now on. */
bool kpar_blocks_find(uintptr_t address, struct kpar_object *block, bool watch);

/* Whether it may be guarded or not. */
void kpar_blocks_watch(struct kpar_extent block);

/* A private mapping of the program's counts as a block, until any part of it is changed. */
void kpar_blocks_add_mapping(struct kpar_extent mapping);
void kpar_blocks_end_mappings(struct kpar_extent changed, bool moves);

/* As kpar_range_clip. Only large blocks count, since small ones are quicker sent than found.
 * Returns false if the address is in the padding of one, or in a slab. */
bool kpar_blocks_clip(uintptr_t address, struct kpar_extent *gap);

/* A slab holds blocks of one size, and nothing else; slabs.c deals them out. Its extent is a
 * multiple of KPAR_SLAB_GRAIN. */
enum { KPAR_SLAB_GRAIN = 16 << 10, KPAR_SLOT_USED = 1 << 29, KPAR_SLOT_WATCHED = 1 << 30 };

struct kpar_slab {
  struct kpar_extent at;
  uint32_t slot_bytes, slot_count;
  uint32_t used, first_free, fresh; /* the slots from `fresh` on have never been used */
  struct kpar_pool *pool;
  struct kpar_slab *previous, *next; /* among the pool's slabs that have room */
  /* For a slot in use, its block's size with those flags. For another, the next free slot. */
  _Atomic uint32_t slots[];
};

bool kpar_blocks_add_slab(struct kpar_slab *slab);
void kpar_blocks_remove_slab(const struct kpar_slab *slab);

/* For the address of a live block. Null if it is in no slab. */
struct kpar_slab *kpar_slab_at(uintptr_t address);

#endif
