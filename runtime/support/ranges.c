/* Ordered sets of disjoint address ranges. */
#include "support/ranges.h"

static uint64_t priority(const struct kpar_range *range) { return kpar_mix((uintptr_t)range); }

static struct kpar_range **toward(struct kpar_range *node, const struct kpar_range *range) {
  return range->at.start < node->at.start ? &node->below : &node->above;
}

void kpar_range_insert(struct kpar_range **set, struct kpar_range *range) {
  while (*set && priority(*set) > priority(range)) set = toward(*set, range);
  struct kpar_range **below = &range->below, **above = &range->above;
  for (struct kpar_range *node = *set; node; node = *toward(node, range)) {
    if (range->at.start < node->at.start) {
      *above = node;
      above = &node->below;
    } else {
      *below = node;
      below = &node->above;
    }
  }
  *below = *above = NULL;
  *set = range;
}

void kpar_range_remove(struct kpar_range **set, const struct kpar_range *range) {
  while (*set != range) set = toward(*set, range);
  struct kpar_range *below = range->below, *above = range->above;
  while (below && above) {
    if (priority(below) > priority(above)) {
      *set = below;
      set = &below->above;
      below = below->above;
    } else {
      *set = above;
      set = &above->below;
      above = above->below;
    }
  }
  *set = below ? below : above;
}

void *kpar_range_within(struct kpar_range *set, uintptr_t start, uintptr_t end) {
  struct kpar_range *best = NULL;
  while (set) {
    if (set->at.end > start) best = set;
    set = set->at.end > start ? set->below : set->above;
  }
  return best && best->at.start < end && start < end ? best : NULL;
}

void *kpar_range_before(struct kpar_range *set, uintptr_t address) {
  struct kpar_range *best = NULL;
  while (set) {
    if (set->at.end <= address) best = set;
    set = set->at.end <= address ? set->above : set->below;
  }
  return best;
}

void kpar_range_clip(struct kpar_range *set, uintptr_t address, struct kpar_extent *gap) {
  const struct kpar_range *before = kpar_range_before(set, address);
  const struct kpar_range *after = kpar_range_within(set, address, gap->end);
  if (before) gap->start = kpar_max(gap->start, before->at.end);
  if (after) gap->end = after->at.start;
}
