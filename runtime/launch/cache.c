/* The launch cache: what walks found beyond pointers into memory that can stay on the device.
 *
 * In a time loop every launch would follow the same pointers to the same objects, perhaps through a
 * table of thousands of rows. An entry stands for all of that. It holds the shift that translates
 * the pointer, the pages that must be on the device, and a summary of the memory reached, for the
 * test of aliasing. While no page anywhere has changed its state, a hit has nothing to do.
 * Otherwise it looks at its own mirrors: it sends what the host has written, and lapses only if one
 * of them has a new generation. */
#include "core/lock.h"
#include "gpu/schedules.h"
#include "launch/steps.h"
#include "objects/allocations.h"

enum { SET_BITS = 10, WAYS = 4, MAX_FOOTPRINTS = 8 };

struct kpar_cache_entry {
  struct kpar_cache_key key;
  unsigned long epoch;
  unsigned long settled; /* kpar_page_epoch, when all its pages were last as it needs them */
  uintptr_t shift;
  struct kpar_needs needs;
  KPAR_LIST(struct kpar_mirror *) mirrors;
  /* One for each device allocation and kind of use, as far as they go. */
  unsigned footprint_count;
  struct kpar_footprint footprints[MAX_FOOTPRINTS];
  struct kpar_footprints exact; /* one for each access */
  unsigned long serial;
  struct kpar_row_gaps gaps; /* unknown, unless the kernel wants them */
};

static struct set {
  struct kpar_cache_entry ways[WAYS];
  unsigned oldest;
} sets[1 << SET_BITS];

static unsigned long unloadings = 1;

void kpar_cache_forget(void) { unloadings++; }

static unsigned long current_epoch(void) { return unloadings + kpar_allocations_freed; }

static struct set *set_of(struct kpar_cache_key key) {
  uintptr_t sum =
      key.pointer + (uintptr_t)key.shape + 3 * (uintptr_t)key.low + 5 * (uintptr_t)key.high;
  return &sets[sum * KPAR_GOLDEN >> (64 - SET_BITS)];
}

static inline struct kpar_cache_entry *find(struct kpar_cache_key key) {
  struct kpar_cache_entry *ways = set_of(key)->ways;
  for (struct kpar_cache_entry *entry = ways; entry < ways + WAYS; entry++)
    if (entry->key.pointer == key.pointer && entry->key.shape == key.shape &&
        entry->key.bytes == key.bytes && entry->key.low == key.low && entry->key.high == key.high)
      return entry;
  return NULL;
}

static bool is_met(const struct kpar_need *need) {
  return !kpar_any_page(need->part.at,
                        KPAR_ON_HOST | (need->flags & KPAR_WRITTEN ? KPAR_ON_BOTH : 0));
}

/* A small object that the host keeps changing is left to the walk, which stops guarding it. */
__attribute__((noinline)) static bool refresh(struct kpar_cache_entry *entry) {
  KPAR_EACH (need, entry->needs.list) {
    const struct kpar_mirror *mirror = kpar_mirror_at(need->part.at.start);
    if (!mirror || mirror->generation != need->generation) return false;
  }
  bool settled = true;
  KPAR_EACH (need, entry->needs.list) {
    if (kpar_mirror_at(need->part.at.start)->changed <= entry->settled || is_met(need)) continue;
    if (entry->needs.list.count == 1 && kpar_is_restless(need->part.at, need->flags)) return false;
    kpar_meet_need(need);
    if (kpar_any_page(need->part.at, KPAR_ON_HOST)) return false;
    settled = false;
  }
  if (settled) entry->settled = kpar_page_epoch;
  return true;
}

bool kpar_cache_find(struct kpar_launch_context *context, struct kpar_cache_key key, unsigned root,
                     uintptr_t *shift) {
  struct kpar_cache_entry *entry = find(key);
  if (!entry || entry->epoch != current_epoch()) return false;
  if (entry->settled != kpar_page_epoch && !refresh(entry)) {
    entry->epoch = 0;
    return false;
  }
  KPAR_EACH (mirror, entry->mirrors) (*mirror)->used = kpar_memory_turn;
  for (unsigned i = 0; i < entry->footprint_count; i++)
    KPAR_APPEND(context->footprints) =
        (struct kpar_footprint){entry->footprints[i].at, entry->footprints[i].flags, root};
  KPAR_APPEND(context->hits) =
      (struct kpar_hit){entry, &entry->gaps, &entry->exact, entry->serial, root};
  *shift = entry->shift;
  return true;
}

void kpar_cache_hand_over(const struct kpar_launch_context *context) {
  KPAR_EACH (hit, context->hits)
    if (hit->entry->settled != kpar_page_epoch) kpar_hand_over(&hit->entry->needs);
}

static bool hits_reach(const struct kpar_launch_context *context, struct kpar_extent at) {
  KPAR_EACH (hit, context->hits)
    KPAR_EACH (need, hit->entry->needs.list)
      if (kpar_overlap(need->part.at, at)) return true;
  return false;
}

/* A copy of its own would miss what the kernel writes through a hit, and have another address. */
static bool disturbs_hits(const struct kpar_launch_context *context,
                          const struct kpar_cluster *cluster) {
  if (cluster->home != KPAR_MIRRORED)
    return kpar_range_within(kpar_mirrors, cluster->at.start, cluster->at.end) &&
           hits_reach(context, cluster->at);
  for (size_t rank = cluster->first; rank < cluster->end; rank++) {
    const struct kpar_access *access = kpar_access_by_address(context, rank);
    if (access->flags && kpar_any_attached(access->object.at)) return true;
    if (access->layout && access->layout->pointers && hits_reach(context, access->object.at))
      return true;
  }
  return false;
}

/* A hit lists no accesses. But translating a stored pointer back needs them all, and so does any
 * change to the pointers in resident memory. */
bool kpar_cache_hits_hold(const struct kpar_launch_context *context) {
  if (context->found.stores || context->found.opaque || context->found.misled) return false;
  KPAR_EACH (hit, context->hits)
    KPAR_EACH (need, hit->entry->needs.list)
      if (kpar_mirror_at(need->part.at.start)->generation != need->generation) return false;
  KPAR_EACH (cluster, context->clusters)
    if (disturbs_hits(context, cluster)) return false;
  return true;
}

/* A struct that describes the arrays often holds a counter or a timer too. */
bool kpar_is_restless(struct kpar_extent at, unsigned flags) {
  enum { MOST_BYTES = 1024, REWRITES = 3 };
  if (flags != KPAR_READ || kpar_length(at) > MOST_BYTES) return false;
  const struct kpar_mirror *mirror = kpar_mirror_at(at.start);
  return mirror && mirror->rewrites >= REWRITES && !kpar_any_page(at, KPAR_ON_DEVICE);
}

/* Memory that the program got from the driver may be freed unnoticed. */
bool kpar_can_stay(const struct kpar_access *access) {
  struct kpar_object object = access->object;
  if (kpar_ordinary(object.kind))
    return !access->restless && kpar_length(object.span) &&
           kpar_covers(kpar_pages_within(object.span), object.at);
  return object.kind == KPAR_OBJECT_DEVICE && !access->layout->pointers &&
         kpar_allocation_at(object.at.start, &object);
}

static void add_footprint(struct kpar_cache_entry *entry, uintptr_t allocations[MAX_FOOTPRINTS],
                          const struct kpar_access *access) {
  struct kpar_extent at = access->object.at;
  uintptr_t allocation = kpar_ordinary(access->object.kind) ? access->shift : at.start;
  at = (struct kpar_extent){at.start + access->shift, at.end + access->shift};
  KPAR_APPEND(entry->exact.list) = (struct kpar_footprint){at, access->flags, 0};
  unsigned i = 0;
  while (i < entry->footprint_count && i < MAX_FOOTPRINTS - 1 &&
         (allocations[i] != allocation || entry->footprints[i].flags != access->flags))
    i++;
  if (i == entry->footprint_count) {
    allocations[i] = allocation;
    entry->footprints[entry->footprint_count++] = (struct kpar_footprint){.at = at};
  }
  entry->footprints[i].at = kpar_hull(entry->footprints[i].at, at);
  entry->footprints[i].flags |= access->flags;
}

static bool has_stayed(const struct kpar_access *access) {
  const struct kpar_mirror *mirror = kpar_mirror_at(access->object.at.start);
  return kpar_can_stay(access) &&
         (!kpar_ordinary(access->object.kind) ||
          (mirror && mirror->shift == access->shift &&
           !(access->flags && kpar_any_page(access->object.at, KPAR_ON_HOST))));
}

/* Returns false if some of the group has to travel. */
static bool summarise(const struct kpar_launch_context *context, const struct kpar_group *group,
                      struct kpar_cache_entry *entry) {
  static KPAR_LIST(struct kpar_ranked) order;
  uintptr_t allocations[MAX_FOOTPRINTS];
  order.count = entry->exact.list.count = entry->footprint_count = 0;
  for (size_t index = group->first; index < group->end; index++) {
    const struct kpar_access *access = &context->accesses.items[index];
    if (!access->layout) continue; /* a hull, whose parts are there too */
    if (!has_stayed(access)) return false;
    if (access->flags) add_footprint(entry, allocations, access);
    if (kpar_ordinary(access->object.kind))
      KPAR_APPEND(order) = (struct kpar_ranked){access->object.at.start, index};
  }
  KPAR_SORT(order, kpar_by_address);
  entry->needs.list.count = entry->mirrors.count = 0;
  KPAR_EACH (rank, order) {
    const struct kpar_access *access = &context->accesses.items[rank->index];
    kpar_add_need(&entry->needs, access, kpar_access_text(context, access));
  }
  KPAR_EACH (need, entry->needs.list) {
    struct kpar_mirror *mirror = kpar_mirror_at(need->part.at.start);
    need->generation = mirror->generation;
    if (!entry->mirrors.count || entry->mirrors.items[entry->mirrors.count - 1] != mirror)
      KPAR_APPEND(entry->mirrors) = mirror;
  }
  return true;
}

static struct kpar_cache_entry *vacate(struct kpar_cache_key key) {
  struct set *set = set_of(key);
  struct kpar_cache_entry *same = find(key);
  for (struct kpar_cache_entry *entry = set->ways; !same && entry < set->ways + WAYS; entry++)
    if (entry->epoch != current_epoch()) return entry;
  return same ? same : &set->ways[set->oldest++ % WAYS];
}

static bool store_group(const struct kpar_launch_context *context, const struct kpar_group *group) {
  if (group->loose) return false;
  struct kpar_cache_entry *entry = vacate(group->key);
  static unsigned long serial;
  entry->key = group->key;
  entry->serial = ++serial;
  entry->shift = context->accesses.items[group->entry].shift;
  entry->settled = 0;
  entry->gaps = kpar_wants_rows_apart(context->launch)
                    ? kpar_find_row_gaps(context, context->accesses.items[group->entry].root)
                    : (struct kpar_row_gaps){.count = KPAR_MOST_GAPS + 1};
  entry->epoch = summarise(context, group, entry) ? current_epoch() : 0;
  return entry->epoch != 0;
}

/* If the next launch's hits would not hold either, it would walk twice, so it skips the cache. */
void kpar_cache_store(struct kpar_launch_context *context) {
  bool usable = context->independent && !context->found.stores, all = true;
  if (usable)
    KPAR_EACH (group, context->groups) all &= store_group(context, group);
  KPAR_EACH (slot, context->resident_slots.list) usable &= all && slot->group;
  context->kernel->skips_cache = !usable || context->found.opaque;
}
