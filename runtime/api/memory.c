/* kpar_alloc, kpar_free and kpar_copy. */
#include "api/life.h"
#include "coherence/copy.h"
#include "coherence/mirrors.h"
#include "coherence/residence.h"
#include "core/backend.h"
#include "core/lock.h"
#include "objects/allocations.h"
#include "objects/heap.h"
#include "support/allocate.h"
#include "support/error.h"
#include "tools/hooks.h"

#include <kpar.h>
#include <stdlib.h>
#include <string.h>

enum {
  HOST_ALIGNMENT = 64,
  /* Follows each block of a GPU's, so that an end pointer is never the start of another block. */
  PADDING = 256
};

static struct kpar_side side_of(const struct kpar_allocation *allocation) {
  return (struct kpar_side){allocation->space, allocation->label,
                            kpar_pointer(allocation->range.at.start)};
}

/* Where the allocator's calls are not seen, this is all that tells of the block's end. */
static void end_exports(struct kpar_extent block) {
  if (kpar_heap_tracked() || !kpar_memory_lock_unless_held("kpar_free")) return;
  kpar_residence_end(block, KPAR_TO_DISCARD);
  kpar_memory_unlock();
}

static void *obtain(int space, size_t bytes, bool zeroed) {
  void *memory;
  if (space == KPAR_HOST) {
    memory = kpar_heap_allocate(HOST_ALIGNMENT, bytes);
    return memory && zeroed ? kpar_heap_zero(memory, bytes) : memory;
  }
  memory = space == KPAR_DEVICE ? kpar_device_obtain(bytes + PADDING, "kpar_alloc")
                                : kpar_backend->allocate(space, bytes + PADDING);
  if (memory && zeroed && space == KPAR_PINNED) memset(memory, 0, bytes);
  if (memory && zeroed && space == KPAR_DEVICE) kpar_backend->fill(memory, 0, bytes);
  /* The program may hand it to a library that knows nothing of kpar's stream. */
  if (memory && zeroed) kpar_backend->fence();
  return memory;
}

void *kpar_alloc(int space, const char *label, size_t bytes) {
  kpar_ensure_started("kpar_alloc");
  if (!label) label = "";
  bool zeroed = !(space & KPAR_UNINITIALIZED);
  space &= ~KPAR_UNINITIALIZED;
  if (space != KPAR_HOST && space != KPAR_DEVICE && space != KPAR_PINNED)
    kpar_fail("kpar_alloc of '%s': %d is not KPAR_HOST, KPAR_DEVICE or KPAR_PINNED", label, space);
  if (!kpar_on_gpu()) space = KPAR_HOST;
  size_t extent = kpar_max(bytes, 1), label_bytes = strlen(label) + 1;
  void *memory = bytes > PTRDIFF_MAX / 2 ? NULL : obtain(space, extent, zeroed);
  if (!memory) return NULL;

  struct kpar_allocation *allocation = kpar_zeroed(sizeof *allocation + label_bytes);
  allocation->range.at = (struct kpar_extent){(uintptr_t)memory, (uintptr_t)memory + extent};
  allocation->bytes = bytes;
  allocation->space = space;
  memcpy(allocation->label, label, label_bytes);
  kpar_allocations_add(allocation);
  kpar_hook_allocate(side_of(allocation), bytes);
  return memory;
}

void kpar_free(void *p) {
  if (!p) return;
  kpar_device_notice_reset();
  struct kpar_allocation *allocation = kpar_allocations_take(p);
  if (!allocation) kpar_fail("kpar_free: %p was freed already, or did not come from kpar_alloc", p);
  struct kpar_extent at = allocation->range.at;
  if (at.start != (uintptr_t)p)
    kpar_fail("kpar_free: %p is inside '%s', not at its start", p, allocation->label);

  kpar_hook_free(side_of(allocation), allocation->bytes);
  if (allocation->space == KPAR_HOST) {
    if (kpar_separate_memory) end_exports(at);
    free(p);
  } else if (!allocation->lost && kpar_on_gpu()) {
    kpar_backend->release(allocation->space, p, kpar_length(at) + PADDING);
  }
  free(allocation);
}

static struct kpar_side checked_side(const char *role, const void *p, size_t bytes) {
  if (!p && bytes) kpar_fail("kpar_copy: the %s is null", role);
  struct kpar_place place = kpar_place_of(p);
  size_t room = (uintptr_t)place.base + place.bytes - (uintptr_t)p;
  if (place.base && bytes > room)
    kpar_fail("kpar_copy: %zu bytes run past the end of the %s '%s', which has room for %zu", bytes,
              role, place.label, room);
  return (struct kpar_side){place.space, place.label, p};
}

void kpar_copy(void *dst, const void *src, size_t bytes) {
  kpar_ensure_started("kpar_copy");
  struct kpar_side to = checked_side("destination", dst, bytes);
  struct kpar_side from = checked_side("source", src, bytes);
  kpar_hook_begin_copy(to, from, bytes, KPAR_COPY_CALL);
  kpar_copy_between(dst, to.space, src, from.space, bytes);
  kpar_hook_end_copy();
}
