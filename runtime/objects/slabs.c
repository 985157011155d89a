/* A slab allocator, in the manner of Bonwick (1994), with all of its records outside the slabs.
 *
 * Blocks of about one size from one call of malloc tend to be used alike: they are the rows of one
 * table, or else all stay on the host. So each place that calls has its own pools, and a kernel's
 * rows seldom share a page with what the host is busy with. Threads have their own pools too, so
 * that they do not wait for each other. A slot is at least a byte longer than its block, so that a
 * pointer to the end of one block is never the start of the next. */
#include "objects/slabs.h"

#include "core/busy.h"
#include "objects/heap.h"
#include "objects/libraries.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum {
  CLASSES = 97, /* steps of 16 bytes up to 256, and then eight to each doubling */
  SITE_BITS = 14,
  MOST_PROBES = 64,
  LOCKS = 64,
  LARGEST_SLAB = 4 << 20
};

struct kpar_pool {
  struct kpar_slab *roomy;
  pthread_mutex_t *lock;
  uint32_t slot_bytes;
  uint32_t held_bytes; /* the next slab is this large, so that few are needed */
};

/* A calling address, for the threads that share one lock. */
static struct site {
  _Atomic uintptr_t key;
  struct kpar_pool *_Atomic pools; /* null if the caller is not the program */
} sites[1 << SITE_BITS];

static struct {
  _Alignas(64) pthread_mutex_t mutex;
} locks[LOCKS];

static atomic_bool is_open, any_made;

static void lock_all(void) {
  kpar_busy_begin();
  for (int i = 0; i < LOCKS; i++) pthread_mutex_lock(&locks[i].mutex);
}

static void unlock_all(void) {
  for (int i = 0; i < LOCKS; i++) pthread_mutex_unlock(&locks[i].mutex);
  kpar_busy_end();
}

void kpar_slabs_open(void) {
  pthread_atfork(lock_all, unlock_all, unlock_all);
  is_open = true;
}

bool kpar_slabs_close(void) {
  is_open = false;
  return any_made;
}

static unsigned class_of(size_t bytes) {
  if (bytes <= 256) return (unsigned)(bytes + 15) / 16;
  unsigned shift = 60 - (unsigned)__builtin_clzl(bytes - 1);
  return (shift - 4) * 8 + (unsigned)((bytes - 1) >> shift) + 1;
}

static uint32_t bytes_of(unsigned class) {
  return class <= 16 ? 16 * class : ((class - 1) % 8 + 9) << ((class - 1) / 8 + 3);
}

__attribute__((noinline)) static struct kpar_pool *make_pools(uintptr_t caller, unsigned lock) {
  kpar_busy_begin();
  bool is_program = caller == KPAR_OWN_SITE || !kpar_is_system_code(caller);
  struct kpar_pool *pools = is_program ? calloc(CLASSES, sizeof *pools) : NULL;
  for (unsigned i = 0; pools && i < CLASSES; i++)
    pools[i] = (struct kpar_pool){.lock = &locks[lock].mutex, .slot_bytes = bytes_of(i)};
  kpar_busy_end();
  return pools;
}

static unsigned own_lock(void) {
  static atomic_uint threads;
  static _Thread_local unsigned number;
  if (!number) number = ++threads;
  return number % LOCKS;
}

struct kpar_pool *kpar_pool_for(uintptr_t caller, size_t slot_bytes) {
  if (kpar_busy || !is_open) return NULL;
  uintptr_t key = caller * LOCKS + own_lock(), hash = key * KPAR_GOLDEN >> (64 - SITE_BITS);
  for (unsigned probe = 0; probe < MOST_PROBES; probe++) {
    struct site *site = &sites[(hash + probe) % (1 << SITE_BITS)];
    uintptr_t found = site->key;
    if (!found && atomic_compare_exchange_strong(&site->key, &found, key))
      site->pools = make_pools(caller, own_lock());
    else if (found != key)
      continue;
    struct kpar_pool *pools = site->pools;
    return pools ? &pools[class_of(slot_bytes)] : NULL;
  }
  return NULL;
}

static void link_slab(struct kpar_slab *slab) {
  slab->previous = NULL;
  slab->next = slab->pool->roomy;
  if (slab->next) slab->next->previous = slab;
  slab->pool->roomy = slab;
}

static void unlink_slab(const struct kpar_slab *slab) {
  *(slab->previous ? &slab->previous->next : &slab->pool->roomy) = slab->next;
  if (slab->next) slab->next->previous = slab->previous;
}

__attribute__((noinline)) static void add_slab(struct kpar_pool *pool) {
  size_t bytes = kpar_round_up(kpar_max(pool->held_bytes, pool->slot_bytes), KPAR_SLAB_GRAIN);
  uint32_t count = (uint32_t)(bytes / pool->slot_bytes);
  struct kpar_slab *slab = calloc(1, sizeof *slab + count * sizeof *slab->slots);
  void *pages = slab ? kpar_heap_pages(KPAR_SLAB_GRAIN, bytes) : NULL;
  if (pages) {
    slab->at = (struct kpar_extent){(uintptr_t)pages, (uintptr_t)pages + bytes};
    slab->slot_bytes = pool->slot_bytes;
    slab->slot_count = count;
    slab->pool = pool;
  }
  if (!pages || !kpar_blocks_add_slab(slab)) {
    kpar_heap_free_pages(pages);
    free(slab);
    return;
  }
  any_made = true;
  pool->held_bytes = (uint32_t)kpar_min(pool->held_bytes + bytes, LARGEST_SLAB);
  link_slab(slab);
}

static void *take_slot(struct kpar_slab *slab, size_t bytes) {
  uint32_t index = slab->used == slab->fresh ? slab->fresh++ : slab->first_free;
  slab->first_free = slab->slots[index];
  atomic_store_explicit(&slab->slots[index], KPAR_SLOT_USED | (uint32_t)kpar_max(bytes, 1),
                        memory_order_release);
  if (++slab->used == slab->slot_count) unlink_slab(slab);
  return kpar_pointer(slab->at.start + (size_t)index * slab->slot_bytes);
}

void *kpar_slabs_take(struct kpar_pool *pool, size_t bytes) {
  kpar_busy_begin();
  pthread_mutex_lock(pool->lock);
  if (!pool->roomy) add_slab(pool);
  void *block = pool->roomy ? take_slot(pool->roomy, bytes) : NULL;
  pthread_mutex_unlock(pool->lock);
  kpar_busy_end();
  return block;
}

/* Ends the block that starts there, and returns its slot's number. */
static uint32_t retire(struct kpar_slab *slab, const void *block, bool moves) {
  uintptr_t start = (uintptr_t)block;
  uint32_t offset = (uint32_t)(start - slab->at.start), index = offset / slab->slot_bytes;
  bool is_start = offset % slab->slot_bytes == 0 && index < slab->slot_count;
  uint32_t slot = is_start ? atomic_exchange(&slab->slots[index], 0) : 0;
  if (!(slot & KPAR_SLOT_USED)) {
    fprintf(stderr, "kpar: %p was freed already, or is not the start of a block\n", block);
    abort();
  }
  struct kpar_object ended = {
      .at = {start, start + slot % KPAR_SLOT_USED}, .kind = KPAR_OBJECT_BLOCK, .span = slab->at};
  if (slot & KPAR_SLOT_WATCHED && kpar_block_watcher) kpar_block_watcher(ended, moves);
  return index;
}

/* An empty slab is kept if it is the only one with room. */
void kpar_slabs_give(struct kpar_slab *slab, void *block) {
  uint32_t index = retire(slab, block, false);
  pthread_mutex_t *lock = slab->pool->lock;
  kpar_busy_begin();
  pthread_mutex_lock(lock);
  atomic_store_explicit(&slab->slots[index], slab->first_free, memory_order_relaxed);
  slab->first_free = index;
  if (slab->used-- == slab->slot_count) link_slab(slab);
  bool is_spare = !slab->used && (slab->previous || slab->next);
  if (is_spare) unlink_slab(slab);
  pthread_mutex_unlock(lock);
  if (is_spare) {
    kpar_blocks_remove_slab(slab);
    kpar_heap_free_pages(kpar_pointer(slab->at.start));
    free(slab);
  }
  kpar_busy_end();
}

bool kpar_slabs_resize(struct kpar_slab *slab, void *block, size_t bytes) {
  if (bytes >= slab->slot_bytes || bytes < slab->slot_bytes / 2) return false;
  slab->slots[retire(slab, block, true)] = KPAR_SLOT_USED | (uint32_t)bytes;
  return true;
}
