/* Learns the program's heap blocks by standing in front of its allocator. Where a sanitizer stands
 * further in front, sanitizers.c serves instead.
 *
 * libkpar.so defines malloc and its relatives, and passes each call on. Unless kernels have a
 * memory of their own, that is all it does. */
#include "objects/heap.h"

#include "objects/blocks.h"
#include "objects/sanitizers.h"
#include "support/loaded_files.h"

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
#include <unistd.h>

void *__sbrk(intptr_t delta); /* NOLINT: the C library's other name for it */

#define EXPORTED __attribute__((visibility("default")))

enum mode { UNRESOLVED, RESOLVING, PASSING, INTERPOSING, HOOKED, STOPPED };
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
#define NEXT(call)                                                                                 \
  __extension__({                                                                                  \
    inside = true;                                                                                 \
    __auto_type result = next.call;                                                                \
    inside = false;                                                                                \
    result;                                                                                        \
  })

static inline void next_free(void *block) {
  inside = true;
  next.free(block);
  inside = false;
}

static inline bool interposing(void) { return mode == INTERPOSING && !inside; }

/* Some allocators pack tiny blocks closer than the index can tell apart. */
static inline size_t padded(size_t bytes) { return kpar_max(bytes, KPAR_BLOCK_GRAIN); }

static inline void *learn(void *block, size_t bytes) {
  if (block) kpar_blocks_add((uintptr_t)block, bytes);
  return block;
}

/* Returns the block's size, or 0. With `keep`, its watcher is to leave the current bytes in it. */
static inline size_t forget(void *block, bool keep) {
  uintptr_t start = (uintptr_t)block;
  struct kpar_removal removal = kpar_blocks_remove(start);
  if (removal.watcher)
    removal.watcher((struct kpar_extent){start, start + removal.bytes}, keep ? block : NULL,
                    removal.bytes);
  return removal.bytes;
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

__attribute__((noinline)) static void *move_block(void *old, size_t old_size, size_t size) {
  void *block = size ? NEXT(malloc(padded(size))) : NULL;
  if (block) memcpy(block, old, kpar_min(old_size, size));
  if (block || !size) free_later(old);
  return block;
}

EXPORTED void *malloc(size_t size) {
  if (interposing()) return learn(NEXT(malloc(padded(size))), size);
  return ready() ? next.malloc(size) : NULL;
}

EXPORTED void *calloc(size_t nmemb, size_t size) {
  size_t bytes;
  if (interposing() && !__builtin_mul_overflow(nmemb, size, &bytes))
    return learn(NEXT(calloc(1, padded(bytes))), bytes);
  return ready() ? next.calloc(nmemb, size) : NULL;
}

EXPORTED void free(void *ptr) {
  if (!ptr) return;
  if (!interposing()) {
    if (ready()) next.free(ptr);
  } else if (forget(ptr, false) && holding) {
    free_later(ptr);
  } else {
    next_free(ptr);
  }
}

EXPORTED void *realloc(void *ptr, size_t size) {
  if (!interposing()) return ready() ? next.realloc(ptr, size) : NULL;
  size_t old_size = ptr ? forget(ptr, true) : 0;
  void *block = old_size && holding ? move_block(ptr, old_size, size)
                                    : NEXT(realloc(ptr, ptr && !size ? 0 : padded(size)));
  if (!block && size && old_size) learn(ptr, old_size);
  return learn(block, size);
}

EXPORTED int posix_memalign(void **memptr, size_t alignment, size_t size) {
  if (!interposing()) return ready() ? next.posix_memalign(memptr, alignment, size) : ENOMEM;
  int error = NEXT(posix_memalign(memptr, alignment, padded(size)));
  if (!error) learn(*memptr, size);
  return error;
}

EXPORTED void *memalign(size_t alignment, size_t size) {
  if (interposing()) return learn(NEXT(memalign(alignment, padded(size))), size);
  return ready() ? next.memalign(alignment, size) : NULL;
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size) {
  if (interposing()) return learn(NEXT(aligned_alloc(alignment, padded(size))), size);
  return ready() ? next.aligned_alloc(alignment, size) : NULL;
}

EXPORTED void *valloc(size_t size) {
  if (interposing()) return learn(NEXT(valloc(size)), size);
  return ready() ? next.valloc(size) : NULL;
}

EXPORTED void *pvalloc(size_t size) {
  if (interposing()) return learn(NEXT(pvalloc(size)), kpar_round_up(size, (size_t)getpagesize()));
  return ready() ? next.pvalloc(size) : NULL;
}

/* Other allocators have these three too, and would free a block unseen. */

EXPORTED void *reallocarray(void *ptr, size_t nmemb, size_t size) {
  size_t bytes;
  return realloc(ptr, __builtin_mul_overflow(nmemb, size, &bytes) ? SIZE_MAX : bytes);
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
  struct kpar_extent block;
  if (interposing() && kpar_blocks_find((uintptr_t)ptr, &block)) return block.end - block.start;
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
  struct kpar_extent extent;
  char *block;
  mode = attempt;
  if (asprintf(&block, "%d", attempt) < 0) return false;
  bool seen = kpar_blocks_find((uintptr_t)block, &extent);
  free(block);
  return seen;
}

static bool spaced;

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

void kpar_heap_track(bool on) {
  if (!ready() || (on && mode != PASSING)) return;
  if (!on || !kpar_blocks_open() ||
      !(probe(INTERPOSING) || (kpar_sanitizer_follow() && probe(HOOKED))))
    mode = STOPPED;
  if (mode == STOPPED) kpar_sanitizer_ignore();
  spaced = mode == INTERPOSING && next_is_glibc();
  if (spaced) tracked_from = top_of_heap();
}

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

bool kpar_heap_lies_in(struct kpar_extent extent) {
  static void *sample;
  if (kpar_heap_tracked()) return false;
  if (!sample) sample = strdup("");
  return kpar_holds(extent, (uintptr_t)sample);
}
