/* Learns the program's heap blocks by standing in front of its allocator. Where a sanitizer stands
 * further in front, sanitizers.c serves instead.
 *
 * libkpar.so defines malloc and its relatives, and passes each call on. Unless kernels have a
 * memory of their own, that is all it does.
 *
 * A page can be guarded only if nothing but the program's data lies on it. So where the C library's
 * allocator serves, the program's small blocks come from slabs, and its large ones are padded to
 * whole pages. Any other allocator gets each request as it was made. */
#include "objects/heap.h"

#include "core/busy.h"
#include "objects/blocks.h"
#include "objects/sanitizers.h"
#include "objects/slabs.h"
#include "support/loaded_files.h"
#include "support/pages.h"

#include <dlfcn.h>
#include <errno.h>
#include <gnu/lib-names.h>
#include <kpar/allocator.h>
#include <locale.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void *__sbrk(intptr_t delta); /* NOLINT: the C library's other name for it */

#define EXPORTED __attribute__((visibility("default")))

enum mode { UNRESOLVED, RESOLVING, PASSING, INTERPOSING, HOOKED, DRAINING, STOPPED };
static _Atomic enum mode mode;

/* The allocator that does the work: the program's own, or else the next in the loader's order. */
static struct kpar_allocator next;
extern const struct kpar_allocator kpar_own_allocator __attribute__((weak, visibility("default")));

#define RESOLVE(result, name, parameters, arguments)                                               \
  next.name = &kpar_own_allocator ? kpar_own_allocator.name : NULL;                                \
  if (!next.name) *(void **)&next.name = dlsym(RTLD_NEXT, #name);

/* Happens before there are threads. An old dlsym allocates, and copes with a refusal. */
__attribute__((cold, noinline)) static bool resolve(void) {
  if (mode == RESOLVING) return false;
  mode = RESOLVING;
  KPAR_BASIC_ALLOCATOR_FUNCTIONS(RESOLVE)
  mode = PASSING;
  return true;
}

static inline bool ready(void) { return __builtin_expect(mode >= PASSING, 1) || resolve(); }

/* An allocator may call its own functions by their public names, as its calloc does malloc. Such
 * calls pass straight through. */
static _Thread_local bool inside;

static inline void enter_allocator(void) {
  kpar_busy_begin();
  inside = true;
}

static inline void leave_allocator(void) {
  inside = false;
  kpar_busy_end();
}

#define NEXT(call)                                                                                 \
  __extension__({                                                                                  \
    enter_allocator();                                                                             \
    __auto_type result = next.call;                                                                \
    leave_allocator();                                                                             \
    result;                                                                                        \
  })

static inline void next_free(void *block) {
  enter_allocator();
  next.free(block);
  leave_allocator();
}

static inline bool interposing(void) { return mode == INTERPOSING && !inside; }

static inline struct kpar_slab *slab_of(const void *block) {
  return mode == INTERPOSING || mode == DRAINING ? kpar_slab_at((uintptr_t)block) : NULL;
}

/* Some allocators pack tiny blocks closer than the index can tell apart. */
static inline size_t padded(size_t bytes) { return kpar_max(bytes, KPAR_BLOCK_GRAIN); }

static bool spaced; /* the allocator is the C library's */

enum { LARGE_BYTES = 16 << 10, HUGE_BYTES = 4 << 20 };

#define CALLER ((uintptr_t)__builtin_return_address(0))

static inline void *learn(void *block, size_t bytes, uintptr_t caller) {
  if (block && bytes >= LARGE_BYTES && kpar_pool_for(caller, 0))
    kpar_blocks_add_guardable((uintptr_t)block, bytes, bytes);
  else if (block)
    kpar_blocks_add((uintptr_t)block, bytes);
  return block;
}

/* Changing the protection of a GiB takes some 17 ms on small pages, and 0.04 ms on huge ones. But
 * those would waste memory in a vast block that is sparsely used. */
static void ask_for_huge_pages(void *block, size_t bytes) {
  if (bytes >= HUGE_BYTES && bytes / kpar_page_bytes() < (size_t)sysconf(_SC_PHYS_PAGES) / 8)
    madvise(block, bytes, MADV_HUGEPAGE);
}

void *kpar_heap_pages(size_t alignment, size_t bytes) { return NEXT(memalign(alignment, bytes)); }

void kpar_heap_free_pages(void *pages) { next_free(pages); }

/* `spare` bytes follow the block, for it to grow into. */
static void *place_large(size_t alignment, size_t bytes, size_t spare) {
  size_t room = kpar_round_up(bytes + 1, kpar_page_bytes());
  kpar_busy_begin();
  void *block = kpar_heap_pages(kpar_max(alignment, kpar_page_bytes()), room + spare);
  if (block) ask_for_huge_pages(block, room);
  if (block) kpar_blocks_add_guardable((uintptr_t)block, bytes, room);
  kpar_busy_end();
  return block;
}

/* Returns null if the block is to be the allocator's affair. */
static inline void *place(size_t alignment, size_t bytes, size_t spare, uintptr_t caller) {
  if (!spaced || bytes > PTRDIFF_MAX / 2 || alignment & (alignment - 1)) return NULL;
  size_t slot_bytes =
      alignment > KPAR_SLAB_GRAIN ? SIZE_MAX : kpar_round_up(bytes + 1, kpar_max(alignment, 1));
  struct kpar_pool *pool = kpar_pool_for(caller, slot_bytes <= KPAR_LARGEST_SLOT ? slot_bytes : 0);
  if (!pool) return NULL;
  return slot_bytes <= KPAR_LARGEST_SLOT ? kpar_slabs_take(pool, bytes)
                                         : place_large(alignment, bytes, spare);
}

void *kpar_heap_allocate(size_t alignment, size_t bytes) {
  void *block = interposing() ? place(alignment, bytes, 0, KPAR_OWN_SITE) : NULL;
  if (block) return block;
  if (!interposing()) return posix_memalign(&block, alignment, bytes) ? NULL : block;
  return NEXT(posix_memalign(&block, alignment, padded(bytes)))
             ? NULL
             : learn(block, bytes, KPAR_OWN_SITE);
}

/* Dropped pages read as zeros, and are placed by the thread that first touches them: on a machine
 * with several memory nodes, the one that runs that part of the kernel. */
void *kpar_heap_zero(void *block, size_t bytes) {
  struct kpar_extent all = {(uintptr_t)block, (uintptr_t)block + bytes};
  struct kpar_extent pages = kpar_pages_within(all);
  kpar_busy_begin();
  bool dropped = bytes > KPAR_LARGEST_SLOT &&
                 !madvise(kpar_pointer(pages.start), kpar_length(pages), MADV_DONTNEED);
  kpar_busy_end();
  if (!dropped) return memset(block, 0, bytes);
  memset(kpar_pointer(pages.end), 0, all.end - pages.end);
  return memset(block, 0, pages.start - all.start);
}

static atomic_bool holding;
static void *_Atomic held_blocks; /* linked through their first words */

__attribute__((noinline)) static void free_later(void *block) {
  void *head = held_blocks;
  do *(void **)block = head;
  while (!atomic_compare_exchange_weak(&held_blocks, &head, block));
}

void kpar_heap_hold(void) { holding = true; }

void kpar_heap_resume(void) {
  atomic_store_explicit(&holding, false, memory_order_release);
  if (!held_blocks) return;
  for (void *block = atomic_exchange(&held_blocks, NULL), *rest; block; block = rest) {
    rest = *(void **)block;
    next_free(block);
  }
}

static inline void *allocate(size_t bytes, size_t spare, uintptr_t caller) {
  if (!interposing()) return next.malloc(bytes);
  void *block = place(0, bytes, spare, caller);
  return block ? block : learn(NEXT(malloc(padded(bytes))), bytes, caller);
}

/* The allocator cannot resize a block that kpar has placed, nor one that a launch may be reading.
 * One that grows gets room to grow further, so that many small steps take linear time. */
__attribute__((noinline)) static void *move_block(struct kpar_object old, size_t bytes,
                                                  uintptr_t caller) {
  void *from = kpar_pointer(old.at.start);
  size_t old_bytes = kpar_length(old.at), room = kpar_round_up(bytes + 1, kpar_page_bytes());
  struct kpar_slab *slab = kpar_slab_at(old.at.start);
  if (slab && bytes && kpar_slabs_resize(slab, from, bytes)) return from;
  if (!slab && old.padded && bytes > KPAR_LARGEST_SLOT && bytes < room &&
      room <= next.malloc_usable_size(from) && room >= next.malloc_usable_size(from) / 2) {
    kpar_blocks_remove(old.at.start, true);
    kpar_blocks_add_guardable(old.at.start, bytes, room);
    return from;
  }
  void *block = bytes ? allocate(bytes, bytes > old_bytes ? bytes / 2 : 0, caller) : NULL;
  if (block) memcpy(block, from, kpar_min(old_bytes, bytes));
  if (block || !bytes) free(from);
  return block;
}

static void *reallocate(void *old, size_t bytes, uintptr_t caller) {
  if (!old) return allocate(bytes, 0, caller);
  struct kpar_object found;
  bool known = kpar_blocks_find((uintptr_t)old, &found, false);
  if (known && (found.padded || holding || (spaced && kpar_pool_for(caller, 0))))
    return move_block(found, bytes, caller);
  size_t old_bytes = kpar_blocks_remove((uintptr_t)old, true);
  void *block = NEXT(realloc(old, bytes ? padded(bytes) : 0));
  if (!block && bytes && old_bytes) learn(old, old_bytes, caller);
  return learn(block, bytes, caller);
}

EXPORTED void *malloc(size_t size) {
  if (interposing()) return allocate(size, 0, CALLER);
  return ready() ? next.malloc(size) : NULL;
}

EXPORTED void *calloc(size_t nmemb, size_t size) {
  size_t bytes;
  if (!interposing() || __builtin_mul_overflow(nmemb, size, &bytes))
    return ready() ? next.calloc(nmemb, size) : NULL;
  void *block = place(0, bytes, 0, CALLER);
  return block ? kpar_heap_zero(block, bytes)
               : learn(NEXT(calloc(1, padded(bytes))), bytes, CALLER);
}

EXPORTED void free(void *ptr) {
  if (!ptr) return;
  struct kpar_slab *slab = slab_of(ptr);
  if (slab) {
    kpar_slabs_give(slab, ptr);
  } else if (!interposing()) {
    if (ready()) next.free(ptr);
  } else if (kpar_blocks_remove((uintptr_t)ptr, false) && holding) {
    free_later(ptr);
  } else {
    next_free(ptr);
  }
}

EXPORTED void *realloc(void *ptr, size_t size) {
  if (interposing() || slab_of(ptr)) return reallocate(ptr, size, CALLER);
  return ready() ? next.realloc(ptr, size) : NULL;
}

EXPORTED int posix_memalign(void **memptr, size_t alignment, size_t size) {
  if (!interposing()) return ready() ? next.posix_memalign(memptr, alignment, size) : ENOMEM;
  void *block = alignment < sizeof(void *) ? NULL : place(alignment, size, 0, CALLER);
  int error = block ? 0 : NEXT(posix_memalign(memptr, alignment, padded(size)));
  if (!error) *memptr = block ? block : learn(*memptr, size, CALLER);
  return error;
}

EXPORTED void *memalign(size_t alignment, size_t size) {
  if (!interposing()) return ready() ? next.memalign(alignment, size) : NULL;
  void *block = place(alignment, size, 0, CALLER);
  return block ? block : learn(NEXT(memalign(alignment, padded(size))), size, CALLER);
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size) {
  if (!interposing()) return ready() ? next.aligned_alloc(alignment, size) : NULL;
  void *block = place(alignment, size, 0, CALLER);
  return block ? block : learn(NEXT(aligned_alloc(alignment, padded(size))), size, CALLER);
}

EXPORTED void *valloc(size_t size) {
  if (!interposing()) return ready() ? next.valloc(size) : NULL;
  void *block = place(kpar_page_bytes(), size, 0, CALLER);
  return block ? block : learn(NEXT(valloc(size)), size, CALLER);
}

EXPORTED void *pvalloc(size_t size) {
  if (!interposing()) return ready() ? next.pvalloc(size) : NULL;
  return learn(NEXT(pvalloc(size)), kpar_round_up(size, kpar_page_bytes()), CALLER);
}

/* Other allocators have these three too, and would free a block unseen. */

EXPORTED void *reallocarray(void *ptr, size_t nmemb, size_t size) {
  size_t bytes;
  if (__builtin_mul_overflow(nmemb, size, &bytes)) bytes = SIZE_MAX;
  return interposing() ? reallocate(ptr, bytes, CALLER) : realloc(ptr, bytes);
}

EXPORTED void free_sized(void *ptr, size_t size) {
  (void)size;
  free(ptr);
}

EXPORTED void free_aligned_sized(void *ptr, size_t alignment, size_t size) {
  (void)alignment, (void)size;
  free(ptr);
}

/* A program that uses the slack of a block must not be promised bytes that would not be sent. */
EXPORTED size_t malloc_usable_size(void *ptr) {
  struct kpar_object block;
  if ((interposing() || slab_of(ptr)) && kpar_blocks_find((uintptr_t)ptr, &block, false))
    return kpar_length(block.at);
  return ready() ? next.malloc_usable_size(ptr) : 0;
}

#define ENTRY(result, name, parameters, arguments) name,
EXPORTED const struct kpar_allocator *kpar_tracking_allocator(void) {
  static const struct kpar_allocator functions = {KPAR_ALLOCATOR_FUNCTIONS(ENTRY)};
  return &functions;
}

static _Atomic uintptr_t tracked_from; /* in glibc's main heap, every block from here on is known */

/* What the program takes for itself is no block, nor the allocator's. */
EXPORTED void *sbrk(intptr_t delta) {
  void *start = __sbrk(delta);
  if (delta) tracked_from = (uintptr_t)__sbrk(0);
  return start;
}

EXPORTED int brk(void *addr) {
  return (intptr_t)sbrk((intptr_t)addr - (intptr_t)sbrk(0)) == -1 ? -1 : 0;
}

/* Allocates inside the C library, and looks for the block. An allocator may have its own strdup. */
static bool probe(enum mode attempt) {
  struct kpar_object found;
  char *block;
  mode = attempt;
  if (asprintf(&block, "%d", attempt) < 0) return false;
  bool seen = kpar_blocks_find((uintptr_t)block, &found, false);
  free(block);
  return seen;
}

static bool next_is_glibc(void) {
  Dl_info info;
  return dladdr(*(void **)&next.malloc, &info) && strstr(info.dli_fname, LIBC_SO);
}

static uintptr_t top_of_heap(void) {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations" /* mallinfo2 needs glibc 2.33 */
  return (uintptr_t)sbrk(0) - (unsigned)mallinfo().keepcost;
#pragma GCC diagnostic pop
}

void kpar_heap_track(void) {
  if (!ready() || mode != PASSING) return;
  if (!kpar_blocks_open() || !(probe(INTERPOSING) || (kpar_sanitizer_follow() && probe(HOOKED))))
    mode = STOPPED;
  if (mode == INTERPOSING) kpar_slabs_open();
  spaced = mode == INTERPOSING && next_is_glibc();
  if (spaced) tracked_from = top_of_heap();
}

/* The blocks that are in slabs by now must still be told from the allocator's. */
void kpar_heap_stop(void) {
  kpar_sanitizer_ignore();
  if (ready()) mode = kpar_slabs_close() ? DRAINING : STOPPED;
}

bool kpar_heap_interposed(void) { return mode == INTERPOSING; }

bool kpar_heap_spaced(void) { return spaced; }

bool kpar_heap_debris(uintptr_t address) {
  static struct kpar_extent libc_data;
  if (!spaced) return false;
  /* The heads of its lists of free blocks lie there. */
  if (!libc_data.end) kpar_segment_at((uintptr_t)localeconv(), &libc_data);
  return kpar_holds(libc_data, address) ||
         (address >= tracked_from && address < (uintptr_t)__sbrk(0));
}

bool kpar_heap_tracked(void) { return mode == INTERPOSING || mode == HOOKED; }
