/* The extents of the live heap blocks.
 *
 * This is on the path of every malloc and free. A small or medium block is one slot in a table that
 * its address indexes: no lock, and no two blocks share a slot. A look-up reads at most 33 slots of
 * each table. Large blocks, and those that are watched, are in a tree. */
#include "objects/blocks.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
  ADDRESS_BITS = 48,
  REGION_BITS = 26,
  SMALL_SHIFT = 4,  /* a slot for every 16 bytes */
  MEDIUM_SHIFT = 9, /* blocks of 512 bytes and more: a slot for every 512 */
  LARGE_SHIFT = 14,
  REACH = 32 /* slots that a block may cover */
};

/* A slot is 0, or the size of the block that starts there, above the offset of its start. Only the
 * pages that are written take memory. */
struct region {
  _Atomic uint16_t small[1 << (REGION_BITS - SMALL_SHIFT)];
  _Atomic uint32_t medium[1 << (REGION_BITS - MEDIUM_SHIFT)];
};

struct large_block {
  struct kpar_range range;
  kpar_block_watcher *watcher;
};

static struct region *_Atomic *_Atomic regions;
static struct kpar_range *large_blocks;
static pthread_mutex_t large_lock = PTHREAD_MUTEX_INITIALIZER;

static void lock(void) { pthread_mutex_lock(&large_lock); }
static void unlock(void) { pthread_mutex_unlock(&large_lock); }

static void *map_zeros(size_t bytes) {
  int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
  void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, flags, -1, 0);
  return memory == MAP_FAILED ? NULL : memory;
}

bool kpar_blocks_open(void) {
  regions = (struct region * _Atomic *)map_zeros(sizeof(void *) << (ADDRESS_BITS - REGION_BITS));
  pthread_atfork(lock, unlock, unlock);
  return regions != NULL;
}

static inline struct region *region_of(uintptr_t address) {
  return address >> ADDRESS_BITS ? NULL : regions[address >> REGION_BITS];
}

__attribute__((noinline)) static struct region *make_region(uintptr_t address) {
  struct region *made = address >> ADDRESS_BITS ? NULL : map_zeros(sizeof *made), *found = NULL;
  if (!made || atomic_compare_exchange_strong(&regions[address >> REGION_BITS], &found, made))
    return made;
  munmap(made, sizeof *made);
  return found;
}

static inline uintptr_t low_bits(uintptr_t value, unsigned bits) {
  return value & (((uintptr_t)1 << bits) - 1);
}

static inline uint32_t load(struct region *region, uintptr_t address, unsigned shift) {
  size_t index = low_bits(address, REGION_BITS) >> shift;
  return shift == SMALL_SHIFT ? atomic_load_explicit(&region->small[index], memory_order_relaxed)
                              : atomic_load_explicit(&region->medium[index], memory_order_relaxed);
}

static inline void store(struct region *region, uintptr_t address, unsigned shift, size_t bytes) {
  size_t index = low_bits(address, REGION_BITS) >> shift;
  uint32_t slot = bytes ? (uint32_t)(bytes << shift | low_bits(address, shift)) : 0;
  if (shift == SMALL_SHIFT)
    atomic_store_explicit(&region->small[index], (uint16_t)slot, memory_order_relaxed);
  else
    atomic_store_explicit(&region->medium[index], slot, memory_order_relaxed);
}

/* The node comes from malloc, which comes back here: so no lock is held round that call. */
__attribute__((noinline)) static void add_large(uintptr_t start, size_t bytes,
                                                kpar_block_watcher *watcher) {
  struct large_block *block = malloc(sizeof *block);
  if (!block) return;
  *block = (struct large_block){.range.at = {start, start + bytes}, .watcher = watcher};
  lock();
  kpar_range_insert(&large_blocks, &block->range);
  unlock();
}

void kpar_blocks_add(uintptr_t start, size_t bytes) {
  if (bytes >> LARGE_SHIFT) {
    add_large(start, bytes, NULL);
    return;
  }
  struct region *region = region_of(start);
  if (!region) region = make_region(start);
  if (!region) return;
  if (bytes >> MEDIUM_SHIFT)
    store(region, start, MEDIUM_SHIFT, bytes);
  else
    store(region, start, SMALL_SHIFT, bytes ? bytes : 1);
}

/* Returns the size of the block that the slot held. */
static inline size_t clear(struct region *region, uintptr_t start, unsigned shift) {
  uint32_t slot = load(region, start, shift);
  if (!slot || low_bits(slot, shift) != low_bits(start, shift)) return 0;
  store(region, start, shift, 0);
  return slot >> shift;
}

static inline size_t clear_either(uintptr_t start) {
  struct region *region = region_of(start);
  if (!region) return 0;
  size_t bytes = clear(region, start, SMALL_SHIFT);
  return bytes ? bytes : clear(region, start, MEDIUM_SHIFT);
}

__attribute__((noinline)) static struct kpar_removal remove_large(uintptr_t start) {
  lock();
  struct large_block *block = kpar_range_at(large_blocks, start);
  if (block) kpar_range_remove(&large_blocks, &block->range);
  unlock();
  if (!block) return (struct kpar_removal){0};
  struct kpar_removal removal = {block->range.at.end - start, block->watcher};
  free(block);
  return removal;
}

struct kpar_removal kpar_blocks_remove(uintptr_t start) {
  size_t bytes = clear_either(start);
  return bytes ? (struct kpar_removal){bytes, NULL} : remove_large(start);
}

static inline bool find_slot(uintptr_t address, unsigned shift, struct kpar_extent *block) {
  uintptr_t base = address >> shift << shift;
  for (int step = 0; step <= REACH; step++, base -= (uintptr_t)1 << shift) {
    struct region *region = region_of(base);
    if (!region && low_bits(base, REGION_BITS) >> shift > REACH) return false;
    uint32_t slot = region ? load(region, base, shift) : 0;
    uintptr_t start = base + low_bits(slot, shift);
    if (!slot || start > address) continue;
    *block = (struct kpar_extent){start, start + (slot >> shift)};
    return address < block->end;
  }
  return false;
}

bool kpar_blocks_find(uintptr_t address, struct kpar_extent *block) {
  if (!regions) return false;
  if (find_slot(address, SMALL_SHIFT, block) || find_slot(address, MEDIUM_SHIFT, block))
    return true;
  lock();
  const struct kpar_range *large = kpar_range_at(large_blocks, address);
  if (large) *block = large->at;
  unlock();
  return large != NULL;
}

void kpar_blocks_watch(struct kpar_extent block, kpar_block_watcher *watcher) {
  if (!regions) return;
  lock();
  struct large_block *large = kpar_range_at(large_blocks, block.start);
  if (large) large->watcher = watcher;
  unlock();
  if (!large && clear_either(block.start)) add_large(block.start, block.end - block.start, watcher);
}

void kpar_blocks_clip(uintptr_t address, struct kpar_extent *gap) {
  lock();
  kpar_range_clip(large_blocks, address, gap);
  unlock();
}
