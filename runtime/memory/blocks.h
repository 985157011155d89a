/* The extents of the live heap blocks. Thread-safe. */
#ifndef KPAR_MEMORY_BLOCKS_H
#define KPAR_MEMORY_BLOCKS_H

#include "support/ranges.h"

/* No two blocks may start closer together than this. */
enum { KPAR_BLOCK_GRAIN = 16 };

/* Once, before any other call. Fails if there is no address space for the index. */
bool kpar_blocks_open(void);

void kpar_blocks_add(uintptr_t start, size_t bytes);

struct kpar_removal {
  size_t bytes; /* 0 if the block was unknown */
  bool watched;
};
struct kpar_removal kpar_blocks_remove(uintptr_t start);

bool kpar_blocks_find(uintptr_t address, struct kpar_extent *block);

/* Its removal will say so. */
void kpar_blocks_watch(struct kpar_extent block);

/* As kpar_range_clip. Only large blocks count, since small ones are quicker sent than found. */
void kpar_blocks_clip(uintptr_t address, struct kpar_extent *gap);

#endif
