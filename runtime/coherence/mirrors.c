/* Makes mirrors, and ends them. A mirror never moves or grows: one that is too small gives its
 * pages back to the host, and a larger one takes its place. */
#include "coherence/mirrors.h"

#include "coherence/attachments.h"
#include "coherence/loans.h"
#include "coherence/transfer.h"
#include "core/backend.h"
#include "core/lock.h"
#include "core/refusal.h"

#include <kpar.h>
#include <stdlib.h>
#include <string.h>

/* Each may split a mapping in three, and Linux allows a process 65,530 of those. */
enum { MOST_MIRRORS = 16 << 10 };

unsigned long kpar_mirrors_ended;

static size_t mirror_count, too_large = SIZE_MAX;

static struct {
  void *memory;
  size_t bytes;
  unsigned age; /* in launches */
} spare;

static bool drop_spare(void) {
  void *memory = spare.memory;
  spare.memory = NULL;
  if (memory) kpar_backend->release(KPAR_DEVICE, memory, spare.bytes);
  return memory;
}

void kpar_device_keep(void *memory, size_t bytes) {
  drop_spare();
  spare.memory = memory;
  spare.bytes = bytes;
  spare.age = 0;
}

void kpar_device_age(void) {
  enum { OLDEST = 64 };
  if (spare.memory && ++spare.age > OLDEST) drop_spare();
}

void *kpar_device_reuse(size_t *bytes) {
  void *memory = spare.bytes >= *bytes ? spare.memory : NULL;
  if (memory) spare.memory = NULL, *bytes = spare.bytes;
  drop_spare();
  return memory;
}

static struct kpar_side side_of(const struct kpar_mirror *mirror) {
  return kpar_device_side(mirror->text, mirror->range.at.start + mirror->shift);
}

void kpar_mirror_end(struct kpar_mirror *mirror, enum kpar_host_use use) {
  struct kpar_extent pages = kpar_pages_within(mirror->range.at);
  kpar_pages_open(pages, use);
  kpar_attachments_drop(mirror->range.at);
  kpar_loans_lock();
  kpar_range_remove(&kpar_mirrors, &mirror->range);
  kpar_loans_unlock();
  mirror_count--;
  kpar_mirrors_ended++;
  kpar_page_epoch++;
  kpar_hook_free(side_of(mirror), kpar_length(mirror->range.at));
  if (mirror->memory) kpar_backend->release(KPAR_DEVICE, mirror->memory, mirror->bytes);
  free(mirror->twin);
  free(mirror->text);
  free(mirror);
}

void kpar_mirrors_clear(void) {
  struct kpar_mirror *mirror;
  drop_spare();
  for (uintptr_t from = 0; (mirror = kpar_range_within(kpar_mirrors, from, UINTPTR_MAX));) {
    from = mirror->range.at.end;
    if (!mirror->twin) kpar_mirror_end(mirror, KPAR_TO_WRITE);
  }
}

bool kpar_mirrors_evict(void) {
  if (drop_spare()) return true;
  struct kpar_mirror *oldest = NULL;
  KPAR_EACH_MIRROR (mirror, KPAR_EVERYWHERE)
    if (!mirror->twin && mirror->used < (oldest ? oldest->used : kpar_memory_turn)) oldest = mirror;
  if (oldest) kpar_mirror_end(oldest, KPAR_TO_WRITE);
  return oldest != NULL;
}

static bool evict_for(const char *call) {
  if (!kpar_memory_lock_unless_held(call)) return false;
  bool evicted = kpar_mirrors_evict();
  kpar_memory_unlock();
  return evicted;
}

void *kpar_device_obtain(size_t bytes, const char *call) {
  void *memory;
  do memory = kpar_backend->allocate(KPAR_DEVICE, bytes);
  while (!memory && evict_for(call));
  return memory;
}

void *kpar_device_allocate(size_t bytes, const char *text) {
  void *memory;
  do memory = kpar_backend->allocate(KPAR_DEVICE, bytes);
  while (!memory && kpar_mirrors_evict());
  if (!memory)
    kpar_decline(KPAR_GPU_UNFIT, "out of device memory: %zu bytes are needed for '%s'", bytes,
                 text);
  return memory;
}

static struct kpar_mirror *make_mirror(struct kpar_extent at, const char *text) {
  struct kpar_packing packing = {.margin = KPAR_MARGIN};
  size_t padding, offset = kpar_pack(&packing, at, &padding), bytes = kpar_packed_bytes(&packing);
  void *memory = mirror_count < MOST_MIRRORS || kpar_mirrors_evict()
                     ? kpar_device_allocate(bytes, text)
                     : NULL;
  if (!memory) return NULL;
  size_t pages = kpar_length(kpar_pages_round(at)) / kpar_page_bytes();
  struct kpar_mirror *mirror = kpar_zeroed(sizeof *mirror + pages);
  mirror->range.at = at;
  mirror->shift = (uintptr_t)memory + offset - at.start;
  mirror->memory = memory;
  mirror->bytes = bytes;
  mirror->text = kpar_duplicate(text);
  memset(mirror->states, KPAR_ON_HOST, pages);
  kpar_mirror_renew(mirror);
  kpar_loans_lock();
  kpar_range_insert(&kpar_mirrors, &mirror->range);
  kpar_loans_unlock();
  mirror_count++;
  kpar_hook_allocate(side_of(mirror), kpar_length(at));
  return mirror;
}

/* The new mirror takes in those that it replaces, so that two launches do not undo each other's. */
static struct kpar_mirror *replace(struct kpar_extent needed, struct kpar_extent span,
                                   const char *text) {
  bool in_part = kpar_length(span) >= too_large;
  if (in_part) span = kpar_common(span, kpar_pages_round(needed));
  struct kpar_extent wanted = kpar_length(span) ? kpar_hull(needed, span) : needed, at = wanted;
  KPAR_EACH_MIRROR (old, wanted) {
    if (old->twin) return NULL;
    if (!in_part || old->used == kpar_memory_turn) at = kpar_hull(at, old->range.at);
  }
  for (struct kpar_mirror *old; (old = kpar_range_within(kpar_mirrors, at.start, at.end));)
    kpar_mirror_end(old, KPAR_TO_WRITE);
  return make_mirror(at, text);
}

struct kpar_mirror *kpar_mirror_for(struct kpar_extent needed, struct kpar_extent span,
                                    const char *text) {
  struct kpar_mirror *mirror = kpar_mirror_at(needed.start);
  if (!mirror || !kpar_covers(mirror->range.at, needed)) mirror = replace(needed, span, text);
  if (mirror) mirror->used = kpar_memory_turn;
  return mirror;
}

void kpar_mirrors_economise(size_t bytes) { too_large = kpar_min(too_large, bytes); }

void kpar_mirrors_lose(void) {
  spare.memory = NULL;
  for (struct kpar_mirror *mirror; (mirror = kpar_range_within(kpar_mirrors, 0, UINTPTR_MAX));) {
    if (kpar_any_page(mirror->range.at, KPAR_ON_DEVICE))
      kpar_task_fail("the program has reset the GPU in a way that kpar could not follow, and what "
                     "kernels had written to '%s' is lost; set KPAR_GUARD=0",
                     mirror->text);
    mirror->memory = NULL;
    kpar_mirror_end(mirror, KPAR_TO_DISCARD);
  }
}
