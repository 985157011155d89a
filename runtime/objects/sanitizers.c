/* Learns heap blocks from a sanitizer's hooks. */
#include "objects/sanitizers.h"

#include "objects/blocks.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static atomic_bool following;

/* The hooks do not tell realloc from free. AddressSanitizer's allocates, copies and then frees; the
 * others' announce the free first, so there every free fetches. */
static size_t (*allocation_stack)(void *block, void **frames, size_t count, int *thread);
static _Thread_local struct kpar_extent newest; /* unless a free has followed */

static void *realloc_sites[2];

/* The place in the sanitizer that allocated the block. */
static void *site_of(void *block) {
  void *frame = NULL;
  int thread;
  allocation_stack(block, &frame, 1, &thread);
  return frame;
}

static void learn_realloc_sites(void) {
  void *volatile none = NULL;
  void *blocks[] = {realloc(none, 1), reallocarray(none, 1, 1)};
  for (int i = 0; i < 2; i++) {
    realloc_sites[i] = site_of(blocks[i]);
    free(blocks[i]);
  }
}

static bool reallocated_to(struct kpar_extent to, struct kpar_extent from) {
  void *site = to.start ? site_of(kpar_pointer(to.start)) : NULL;
  return site && (site == realloc_sites[0] || site == realloc_sites[1]) &&
         !memcmp(kpar_pointer(to.start), kpar_pointer(from.start),
                 kpar_min(kpar_length(to), kpar_length(from)));
}

static void after_malloc(const volatile void *block, size_t bytes) {
  if (!block || !following) return;
  kpar_blocks_add((uintptr_t)block, bytes);
  newest = (struct kpar_extent){(uintptr_t)block, (uintptr_t)block + bytes};
}

static void before_free(const volatile void *block) {
  if (!block || !following) return;
  struct kpar_extent keep = newest, freed = {(uintptr_t)block, (uintptr_t)block};
  struct kpar_removal removal = kpar_blocks_remove(freed.start);
  freed.end += removal.bytes;
  if (removal.watcher) {
    if (!allocation_stack)
      keep = freed;
    else if (!reallocated_to(keep, freed))
      keep.start = 0;
    removal.watcher(freed, kpar_pointer(keep.start), kpar_length(keep));
  }
  newest.start = 0;
}

bool kpar_sanitizer_follow(void) {
  int (*install)(void (*)(const volatile void *, size_t), void (*)(const volatile void *));
  *(void **)&install = dlsym(RTLD_DEFAULT, "__sanitizer_install_malloc_and_free_hooks");
  *(void **)&allocation_stack = dlsym(RTLD_DEFAULT, "__asan_get_alloc_stack");
  if (allocation_stack) learn_realloc_sites();
  following = install && install(after_malloc, before_free);
  return following;
}

void kpar_sanitizer_ignore(void) { following = false; }
