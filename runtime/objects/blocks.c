/* The extents of the live heap blocks.
 *
 * This is on the path of every malloc and free. A small or medium block is one slot in a table that
 * its address indexes: no lock, and no two blocks share a slot. A look-up reads at most 33 slots of
 * each table. Large blocks, slabs, and blocks that are watched are in a tree. */
#include "objects/blocks.h"

#include "core/busy.h"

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
  struct kpar_slab *_Atomic slabs[(1 << REGION_BITS) / KPAR_SLAB_GRAIN];
};

struct large_block {
  struct kpar_range range; /* with its padding */
  size_t bytes;
  struct kpar_slab *slab; /* if it is one */
  bool guardable, watched, mapping;
};

void (*kpar_block_watcher)(struct kpar_object block, bool moves);

static struct region *_Atomic *_Atomic regions;
static struct kpar_range *large_blocks;
static pthread_mutex_t large_lock = PTHREAD_MUTEX_INITIALIZER;

static void lock(void) {
  kpar_busy_begin();
  pthread_mutex_lock(&large_lock);
}

static void unlock(void) {
  pthread_mutex_unlock(&large_lock);
  kpar_busy_end();
}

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
__attribute__((noinline)) static bool add_large(struct large_block model) {
  struct large_block *block = malloc(sizeof *block);
  if (!block) return false;
  *block = model;
  lock();
  kpar_range_insert(&large_blocks, &block->range);
  unlock();
  return true;
}

void kpar_blocks_add_guardable(uintptr_t start, size_t bytes, size_t room) {
  add_large(
      (struct large_block){.range.at = {start, start + room}, .bytes = bytes, .guardable = true});
}

void kpar_blocks_add(uintptr_t start, size_t bytes) {
  if (bytes >> LARGE_SHIFT) {
    add_large((struct large_block){.range.at = {start, start + bytes}, .bytes = bytes});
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

static struct kpar_object object_of(const struct large_block *block) {
  struct kpar_extent room = block->range.at;
  return (struct kpar_object){.at = {room.start, room.start + block->bytes},
                              .kind = KPAR_OBJECT_BLOCK,
                              .span = block->guardable ? room : (struct kpar_extent){0},
                              .padded = block->mapping || kpar_length(room) > block->bytes};
}

__attribute__((noinline)) static size_t remove_large(uintptr_t start, bool moves) {
  lock();
  struct large_block *block = kpar_range_at(large_blocks, start);
  if (block) kpar_range_remove(&large_blocks, &block->range);
  unlock();
  if (!block) return 0;
  size_t bytes = block->bytes;
  if (block->watched && kpar_block_watcher) kpar_block_watcher(object_of(block), moves);
  free(block);
  return bytes;
}

size_t kpar_blocks_remove(uintptr_t start, bool moves) {
  size_t bytes = clear_either(start);
  return bytes ? bytes : remove_large(start, moves);
}

void kpar_blocks_add_mapping(struct kpar_extent mapping) {
  add_large((struct large_block){
      .range.at = mapping, .bytes = kpar_length(mapping), .guardable = true, .mapping = true});
}

void kpar_blocks_end_mappings(struct kpar_extent changed, bool moves) {
  for (uintptr_t from = changed.start;;) {
    lock();
    const struct large_block *next = kpar_range_within(large_blocks, from, changed.end);
    struct large_block block = next ? *next : (struct large_block){0};
    unlock();
    if (!next) return;
    if (block.mapping)
      remove_large(block.range.at.start, moves || !kpar_covers(changed, block.range.at));
    from = block.range.at.end;
  }
}

static void index_slab(struct kpar_extent at, struct kpar_slab *slab) {
  for (; at.start < at.end; at.start += KPAR_SLAB_GRAIN)
    region_of(at.start)->slabs[low_bits(at.start, REGION_BITS) / KPAR_SLAB_GRAIN] = slab;
}

bool kpar_blocks_add_slab(struct kpar_slab *slab) {
  struct kpar_extent at = slab->at;
  if ((!region_of(at.start) && !make_region(at.start)) ||
      (!region_of(at.end - 1) && !make_region(at.end - 1)) ||
      !add_large((struct large_block){
          .range.at = at, .bytes = kpar_length(at), .slab = slab, .guardable = true}))
    return false;
  index_slab(at, slab);
  return true;
}

void kpar_blocks_remove_slab(const struct kpar_slab *slab) {
  index_slab(slab->at, NULL);
  remove_large(slab->at.start, false);
}

struct kpar_slab *kpar_slab_at(uintptr_t address) {
  struct region *region = regions ? region_of(address) : NULL;
  return region ? region->slabs[low_bits(address, REGION_BITS) / KPAR_SLAB_GRAIN] : NULL;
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

/* Another thread may be freeing the block, and must then see that it is watched. */
static bool find_in_slab(struct kpar_slab *slab, uintptr_t address, struct kpar_object *block,
                         bool watch) {
  size_t index = (address - slab->at.start) / slab->slot_bytes;
  if (index >= slab->slot_count) return false;
  uint32_t slot = slab->slots[index];
  while (watch && slot & KPAR_SLOT_USED && !(slot & KPAR_SLOT_WATCHED) &&
         !atomic_compare_exchange_weak(&slab->slots[index], &slot, slot | KPAR_SLOT_WATCHED))
    continue;
  block->at.start = slab->at.start + index * slab->slot_bytes;
  block->at.end = block->at.start + slot % KPAR_SLOT_USED;
  block->padded = true;
  return slot & KPAR_SLOT_USED;
}

bool kpar_blocks_find(uintptr_t address, struct kpar_object *block, bool watch) {
  if (!regions) return false;
  *block = (struct kpar_object){.kind = KPAR_OBJECT_BLOCK};
  if (!kpar_slab_at(address) &&
      (find_slot(address, SMALL_SHIFT, &block->at) || find_slot(address, MEDIUM_SHIFT, &block->at)))
    return true;
  lock();
  struct large_block *large = kpar_range_at(large_blocks, address);
  if (large) *block = object_of(large);
  if (large) large->watched |= watch && large->guardable;
  bool found = large && (!large->slab || find_in_slab(large->slab, address, block, watch));
  unlock();
  return found && address < block->at.end;
}

void kpar_blocks_watch(struct kpar_extent block) {
  struct kpar_object found;
  if (!kpar_blocks_find(block.start, &found, true) || kpar_length(found.span)) return;
  lock();
  struct large_block *large = kpar_range_at(large_blocks, block.start);
  if (large) large->watched = true;
  unlock();
  if (!large && clear_either(found.at.start))
    add_large((struct large_block){
        .range.at = found.at, .bytes = kpar_length(found.at), .watched = true});
}

bool kpar_blocks_clip(uintptr_t address, struct kpar_extent *gap) {
  lock();
  bool outside = !kpar_range_at(large_blocks, address);
  if (outside) kpar_range_clip(large_blocks, address, gap);
  unlock();
  return outside;
}
