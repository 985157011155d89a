/* The blocks of kpar_alloc. */
#include "objects/allocations.h"

#include "core/backend.h"
#include "support/error.h"
#include "support/list.h"

#include <kpar.h>
#include <pthread.h>

atomic_ulong kpar_allocations_freed, kpar_allocations_on_device;

static struct kpar_range *allocations;
static atomic_bool any_made; /* most programs make none, and their look-ups need no lock */
static KPAR_LIST(struct kpar_allocation *) lost; /* their addresses may be in use again */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void kpar_allocations_freeze(bool frozen) {
  (frozen ? pthread_mutex_lock : pthread_mutex_unlock)(&lock);
}

void kpar_allocations_add(struct kpar_allocation *allocation) {
  pthread_mutex_lock(&lock);
  any_made = true;
  kpar_range_insert(&allocations, &allocation->range);
  kpar_allocations_on_device += allocation->space == KPAR_DEVICE;
  pthread_mutex_unlock(&lock);
}

void kpar_allocations_lose(void) {
  pthread_mutex_lock(&lock);
  struct kpar_allocation *allocation;
  for (uintptr_t from = 0; (allocation = kpar_range_within(allocations, from, UINTPTR_MAX));) {
    from = allocation->range.at.end;
    if (allocation->space == KPAR_HOST) continue;
    kpar_range_remove(&allocations, &allocation->range);
    allocation->lost = true;
    KPAR_APPEND(lost) = allocation;
  }
  kpar_allocations_on_device = 0;
  kpar_allocations_freed++;
  pthread_mutex_unlock(&lock);
}

static struct kpar_allocation *take_lost(const void *p) {
  KPAR_EACH (entry, lost) {
    struct kpar_allocation *allocation = *entry;
    if (allocation->range.at.start != (uintptr_t)p) continue;
    *entry = lost.items[--lost.count];
    return allocation;
  }
  return NULL;
}

/* A new block may have the address of a lost one. That one goes first, since freeing the new one
 * too early would do harm. */
struct kpar_allocation *kpar_allocations_take(const void *p) {
  pthread_mutex_lock(&lock);
  struct kpar_allocation *allocation = take_lost(p);
  if (!allocation) allocation = kpar_range_at(allocations, (uintptr_t)p);
  if (allocation && !allocation->lost && allocation->range.at.start == (uintptr_t)p) {
    kpar_range_remove(&allocations, &allocation->range);
    kpar_allocations_freed += allocation->space != KPAR_HOST;
    kpar_allocations_on_device -= allocation->space == KPAR_DEVICE;
  }
  pthread_mutex_unlock(&lock);
  return allocation;
}

static struct kpar_place find(uintptr_t address) {
  struct kpar_place place = {.space = KPAR_HOST, .label = ""};
  if (!any_made) return place;
  pthread_mutex_lock(&lock);
  const struct kpar_allocation *found = kpar_range_at(allocations, address);
  if (found)
    place = (struct kpar_place){found->space, found->label, kpar_pointer(found->range.at.start),
                                found->bytes};
  pthread_mutex_unlock(&lock);
  return place;
}

bool kpar_allocation_at(uintptr_t address, struct kpar_object *object) {
  static const enum kpar_object_kind kinds[] = {[KPAR_HOST] = KPAR_OBJECT_BLOCK,
                                                [KPAR_DEVICE] = KPAR_OBJECT_DEVICE,
                                                [KPAR_PINNED] = KPAR_OBJECT_SHARED};
  struct kpar_place place = find(address);
  uintptr_t start = (uintptr_t)place.base;
  *object = (struct kpar_object){.at = {start, start + kpar_max(place.bytes, 1)},
                                 .kind = kinds[place.space]};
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
