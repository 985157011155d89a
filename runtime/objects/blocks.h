/* The extents of the live heap blocks. Thread-safe. */
#ifndef KPAR_OBJECTS_BLOCKS_H
#define KPAR_OBJECTS_BLOCKS_H

#include "support/ranges.h"

/* No two blocks may start closer together than this. */
enum { KPAR_BLOCK_GRAIN = 16 };

/* Once, before any other call. Fails if there is no address space for the index. */
bool kpar_blocks_open(void);

void kpar_blocks_add(uintptr_t start, size_t bytes);

/* Told before a block is freed. With `keep`, its current bytes must go there, as far as they fit.
 */
typedef void kpar_block_watcher(struct kpar_extent block, void *keep, size_t keep_bytes);

struct kpar_removal {
  size_t bytes;                /* 0 if the block was unknown */
  kpar_block_watcher *watcher; /* for the caller to call */
};
struct kpar_removal kpar_blocks_remove(uintptr_t start);

bool kpar_blocks_find(uintptr_t address, struct kpar_extent *block);

void kpar_blocks_watch(struct kpar_extent block, kpar_block_watcher *watcher);

/* As kpar_range_clip. Only large blocks count, since small ones are quicker sent than found. */
void kpar_blocks_clip(uintptr_t address, struct kpar_extent *gap);

#endif
