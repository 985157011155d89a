/* Decides whether a launch may use the kernel's entry point with `restrict` parameters.
 *
 * A few footprints are compared in pairs. More are swept in order of address, with a record for
 * each root of how far its reads and its writes have reached; one that starts short of another
 * root's frontier overlaps it.
 *
 * A hit in the cache lists only the hulls of its rows, and those of two tables may be interleaved.
 * So where hulls overlap, the rows themselves are swept, and the answer is remembered. */
#include "launch/steps.h"

static bool distinct_in_pairs(const struct kpar_launch_context *context) {
  KPAR_EACH (a, context->footprints)
    for (const struct kpar_footprint *b = context->footprints.items; b < a; b++)
      if (a->at.start < b->at.end && b->at.start < a->at.end && a->root != b->root &&
          (a->flags | b->flags) & KPAR_WRITTEN)
        return false;
  return true;
}

static bool distinct_by_sweep(struct kpar_launch_context *context) {
  KPAR_SORT(context->footprints, kpar_by_address);
  context->frontiers.count = 0;
  while (context->frontiers.count < context->roots.count)
    KPAR_APPEND(context->frontiers) = (struct kpar_frontier){0};
  uintptr_t farthest = 0;
  KPAR_EACH (footprint, context->footprints) {
    struct kpar_frontier *own = &context->frontiers.items[footprint->root];
    struct kpar_extent at = footprint->at;
    bool written = footprint->flags & KPAR_WRITTEN;
    if (at.start < farthest)
      KPAR_EACH (other, context->frontiers)
        if (other != own && at.start < (written ? other->used : other->written)) return false;
    own->used = kpar_max(own->used, at.end);
    if (written) own->written = kpar_max(own->written, at.end);
    farthest = kpar_max(farthest, at.end);
  }
  return true;
}

static void list_accesses(struct kpar_launch_context *context) {
  KPAR_EACH (access, context->accesses)
    if (access->flags)
      KPAR_APPEND(context->footprints) = (struct kpar_footprint){
          {access->object.at.start + access->shift, access->object.at.end + access->shift},
          access->flags,
          access->root};
}

static uint64_t mixed(uint64_t hash, uint64_t value) {
  return (hash ^ hash >> 29) * KPAR_GOLDEN + value;
}

static bool distinct_by_rows(struct kpar_launch_context *context) {
  enum { REMEMBERED = 256 };
  static struct {
    uint64_t hash;
    bool is_distinct;
  } answers[REMEMBERED];
  uint64_t hash = 1;
  KPAR_EACH (hit, context->hits) hash = mixed(mixed(hash, hit->serial), hit->root);
  KPAR_EACH (each, context->footprints)
    hash = mixed(mixed(mixed(mixed(hash, each->at.start), each->at.end), each->flags), each->root);
  __auto_type answer = &answers[kpar_mix(hash) % REMEMBERED];
  if (answer->hash == hash) return answer->is_distinct;
  context->footprints.count = 0;
  list_accesses(context);
  KPAR_EACH (hit, context->hits)
    KPAR_EACH (row, hit->exact->list)
      KPAR_APPEND(context->footprints) = (struct kpar_footprint){row->at, row->flags, hit->root};
  answer->hash = hash;
  return answer->is_distinct = distinct_by_sweep(context);
}

bool kpar_roots_are_distinct(struct kpar_launch_context *context) {
  enum { FEW = 16 };
  if (context->found.opaque) return false;
  list_accesses(context);
  return (context->footprints.count <= FEW ? distinct_in_pairs(context)
                                           : distinct_by_sweep(context)) ||
         (context->hits.count && distinct_by_rows(context));
}
