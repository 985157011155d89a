/* The launch cache: what walks found beyond pointers into memory that is on the device already.
 *
 * In a time loop on resident data every launch would follow the same pointers to the same objects,
 * perhaps through a table of thousands of rows. An entry stands for all of that. It holds the shift
 * that translates the pointer, and a summary of the memory reached, for the test of aliasing. Every
 * entry lapses when any resident data moves, or device memory is freed. */
#include "coherence/mirrors.h"
#include "launch/steps.h"
#include "objects/allocations.h"

enum { SET_BITS = 8, WAYS = 4, MAX_FOOTPRINTS = 8 };

struct entry {
  struct kpar_cache_key key;
  unsigned long epoch;
  uintptr_t shift;
  /* One for each device allocation and kind of use, as far as they go. */
  unsigned footprint_count;
  struct kpar_footprint footprints[MAX_FOOTPRINTS];
};

static struct set {
  struct entry ways[WAYS];
  unsigned oldest;
} sets[1 << SET_BITS];

static unsigned long current_epoch(void) { return kpar_residence_epoch + kpar_allocations_freed; }

static struct set *set_of(struct kpar_cache_key key) {
  return &sets[(key.pointer + (uintptr_t)key.shape) * KPAR_GOLDEN >> (64 - SET_BITS)];
}

static inline struct entry *find(struct kpar_cache_key key) {
  struct entry *ways = set_of(key)->ways;
  for (struct entry *entry = ways; entry < ways + WAYS; entry++)
    if (entry->key.pointer == key.pointer && entry->key.shape == key.shape &&
        entry->key.bytes == key.bytes)
      return entry;
  return NULL;
}

bool kpar_cache_find(struct kpar_launch_context *context, struct kpar_cache_key key, unsigned root,
                     uintptr_t *shift) {
  const struct entry *entry = find(key);
  if (!entry || entry->epoch != current_epoch()) return false;
  for (unsigned i = 0; i < entry->footprint_count; i++)
    KPAR_APPEND(context->footprints) =
        (struct kpar_footprint){entry->footprints[i].at, entry->footprints[i].flags, root};
  *shift = entry->shift;
  return true;
}

/* A hit lists no accesses. But translating a stored pointer back needs them all, and so does any
 * change to the pointers in resident memory. */
bool kpar_cache_hits_hold(const struct kpar_launch_context *context) {
  if (context->found.stores || context->found.opaque || context->resident_slots.list.count)
    return false;
  KPAR_EACH (access, context->accesses)
    if (access->layout && access->flags && kpar_any_attached(access->at)) return false;
  return true;
}

/* Memory that the program got from the driver may be freed unnoticed. */
bool kpar_stays_on_device(const struct kpar_access *access) {
  struct kpar_object object;
  if (kpar_ordinary(access->kind)) return kpar_any_resident && kpar_wholly_resident(access->at);
  return access->kind == KPAR_OBJECT_DEVICE && !access->layout->pointers &&
         kpar_allocation_at(access->at.start, &object);
}

static uintptr_t allocation_of(const struct kpar_access *access) {
  return kpar_ordinary(access->kind) ? (uintptr_t)kpar_mirror_at(access->at.start)->store
                                     : access->at.start;
}

/* Returns false if some of the group has to travel. */
static bool summarise(const struct kpar_launch_context *context, const struct kpar_group *group,
                      struct entry *entry) {
  uintptr_t allocations[MAX_FOOTPRINTS];
  for (size_t index = group->first; index < group->end; index++) {
    const struct kpar_access *access = &context->accesses.items[index];
    if (!access->layout) continue; /* a hull, whose parts are there too */
    if (!kpar_stays_on_device(access)) return false;
    if (!access->flags) continue;
    uintptr_t allocation = allocation_of(access);
    struct kpar_extent at = {access->at.start + access->shift, access->at.end + access->shift};
    unsigned i = 0;
    while (i < entry->footprint_count && i < MAX_FOOTPRINTS - 1 &&
           (allocations[i] != allocation || entry->footprints[i].flags != access->flags))
      i++;
    if (i == entry->footprint_count) {
      allocations[i] = allocation;
      entry->footprints[entry->footprint_count++].at = at;
    }
    entry->footprints[i].at = kpar_hull(entry->footprints[i].at, at);
    entry->footprints[i].flags |= access->flags;
  }
  return true;
}

static struct entry *vacate(struct kpar_cache_key key) {
  struct set *set = set_of(key);
  struct entry *same = find(key);
  for (struct entry *entry = set->ways; !same && entry < set->ways + WAYS; entry++)
    if (entry->epoch != current_epoch()) return entry;
  return same ? same : &set->ways[set->oldest++ % WAYS];
}

static bool store_group(const struct kpar_launch_context *context, const struct kpar_group *group) {
  struct entry entry = {.key = group->key,
                        .epoch = current_epoch(),
                        .shift = context->accesses.items[group->entry].shift};
  if (group->loose || !summarise(context, group, &entry)) return false;
  *vacate(group->key) = entry;
  return true;
}

/* If the next launch's hits would not hold either, it would walk twice, so it skips the cache. */
void kpar_cache_store(struct kpar_launch_context *context, bool independent) {
  bool usable = independent && !context->found.stores, all = true;
  if (usable)
    KPAR_EACH (group, context->groups) all &= store_group(context, group);
  KPAR_EACH (slot, context->resident_slots.list) usable &= all && slot->group;
  context->kernel->skips_cache = !usable || context->found.opaque;
}
