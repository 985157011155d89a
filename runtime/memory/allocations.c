/* kpar_alloc and kpar_free. */
#include "memory/allocations.h"

#include "backend.h"
#include "error.h"
#include "life.h"
#include "memory/residence.h"
#include "support/list.h"
#include "tools/hooks.h"

#include <kpar.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
  HOST_ALIGNMENT = 64,
  /* Follows each block of a GPU's, so that an end pointer is never the start of another block. */
  PADDING = 256,
  LARGE_BYTES = 4 << 20
};

struct allocation {
  struct kpar_range range; /* never empty */
  size_t bytes;
  int space; /* KPAR_HOST unless there is a GPU */
  char label[];
};

atomic_ulong kpar_allocations_freed, kpar_allocations_on_device;

static struct kpar_range *allocations;
static KPAR_LIST(struct allocation *) lost; /* their addresses may be in use again */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void kpar_allocations_freeze(bool frozen) {
  (frozen ? pthread_mutex_lock : pthread_mutex_unlock)(&lock);
}

static struct kpar_side side_of(const struct allocation *allocation) {
  return (struct kpar_side){allocation->space, allocation->label,
                            kpar_pointer(allocation->range.at.start)};
}

/* Dropped pages read as zeros, and are placed by the thread that first touches them: on a machine
 * with several memory nodes, the one that runs that part of the kernel. */
static void zero_lazily(char *memory, size_t bytes) {
  size_t page = (size_t)getpagesize(), head = -(uintptr_t)memory & (page - 1);
  size_t middle = bytes < LARGE_BYTES ? 0 : (bytes - head) & ~(page - 1);
  if (middle && !madvise(memory + head, middle, MADV_DONTNEED)) {
    memset(memory, 0, head);
    memset(memory + head + middle, 0, bytes - head - middle);
  } else {
    memset(memory, 0, bytes);
  }
}

static void *obtain(int space, size_t bytes, bool zeroed) {
  void *memory;
  if (space == KPAR_HOST) {
    if (posix_memalign(&memory, HOST_ALIGNMENT, bytes)) return NULL;
    if (zeroed) zero_lazily(memory, bytes);
    return memory;
  }
  memory = kpar_backend->allocate(space, bytes + PADDING);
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

  struct allocation *allocation = kpar_zeroed(sizeof *allocation + label_bytes);
  allocation->range.at = (struct kpar_extent){(uintptr_t)memory, (uintptr_t)memory + extent};
  allocation->bytes = bytes;
  allocation->space = space;
  memcpy(allocation->label, label, label_bytes);
  pthread_mutex_lock(&lock);
  kpar_range_insert(&allocations, &allocation->range);
  pthread_mutex_unlock(&lock);
  kpar_allocations_on_device += space == KPAR_DEVICE;
  kpar_hook_allocate(side_of(allocation), bytes);
  return memory;
}

void kpar_allocations_lose(void) {
  pthread_mutex_lock(&lock);
  struct allocation *allocation;
  for (uintptr_t from = 0; (allocation = kpar_range_within(allocations, from, UINTPTR_MAX));) {
    from = allocation->range.at.end;
    if (allocation->space == KPAR_HOST) continue;
    kpar_range_remove(&allocations, &allocation->range);
    KPAR_APPEND(lost) = allocation;
  }
  kpar_allocations_on_device = 0;
  kpar_allocations_freed++;
  pthread_mutex_unlock(&lock);
}

static struct allocation *take_lost(const void *p) {
  KPAR_EACH (entry, lost) {
    struct allocation *allocation = *entry;
    if (allocation->range.at.start != (uintptr_t)p) continue;
    *entry = lost.items[--lost.count];
    return allocation;
  }
  return NULL;
}

/* A new block may have the address of a lost one. That one goes first, since freeing the new one
 * too early would do harm. */
void kpar_free(void *p) {
  if (!p) return;
  kpar_device_notice_reset();
  pthread_mutex_lock(&lock);
  struct allocation *gone = take_lost(p);
  struct allocation *allocation = gone ? gone : kpar_range_at(allocations, (uintptr_t)p);
  bool at_start = allocation && allocation->range.at.start == (uintptr_t)p;
  if (at_start && !gone) kpar_range_remove(&allocations, &allocation->range);
  pthread_mutex_unlock(&lock);
  if (!allocation) kpar_fail("kpar_free: %p was freed already, or did not come from kpar_alloc", p);
  if (!at_start) kpar_fail("kpar_free: %p is inside '%s', not at its start", p, allocation->label);

  kpar_hook_free(side_of(allocation), allocation->bytes);
  struct kpar_extent at = allocation->range.at;
  if (allocation->space == KPAR_HOST) {
    kpar_residence_end(at, NULL, 0);
    free(p);
  } else if (!gone && kpar_on_gpu()) {
    kpar_allocations_freed++;
    kpar_allocations_on_device -= allocation->space == KPAR_DEVICE;
    kpar_backend->release(allocation->space, p, at.end - at.start + PADDING);
  }
  free(allocation);
}

static struct kpar_place find(uintptr_t address) {
  struct kpar_place place = {.space = KPAR_HOST, .label = ""};
  pthread_mutex_lock(&lock);
  const struct allocation *found = kpar_range_at(allocations, address);
  if (found)
    place = (struct kpar_place){found->space, found->label, side_of(found).address, found->bytes};
  pthread_mutex_unlock(&lock);
  return place;
}

bool kpar_allocation_at(uintptr_t address, struct kpar_object *object) {
  static const enum kpar_object_kind kinds[] = {[KPAR_HOST] = KPAR_OBJECT_BLOCK,
                                                [KPAR_DEVICE] = KPAR_OBJECT_DEVICE,
                                                [KPAR_PINNED] = KPAR_OBJECT_SHARED};
  struct kpar_place place = find(address);
  uintptr_t start = (uintptr_t)place.base;
  *object = (struct kpar_object){{start, start + kpar_max(place.bytes, 1)}, kinds[place.space]};
  if (place.space != KPAR_HOST && !kpar_on_gpu()) object->kind = KPAR_OBJECT_DEVICE;
  return place.base != NULL;
}

struct kpar_place kpar_place_of(const void *p) {
  kpar_device_notice_reset();
  struct kpar_place place = find((uintptr_t)p);
  if (place.space != KPAR_HOST && !kpar_on_gpu())
    kpar_fail("'%s' is memory of the GPU, which the child of a fork cannot use; copy it to the "
              "host before the fork",
              place.label);
  struct kpar_object object;
  if (!place.base && kpar_backend->locate && kpar_backend->locate((uintptr_t)p, &object))
    place.space = object.kind == KPAR_OBJECT_DEVICE ? KPAR_DEVICE : KPAR_PINNED;
  return place;
}
