/* Addresses as numbers, and ordered sets of disjoint address ranges. */
#ifndef KPAR_SUPPORT_RANGES_H
#define KPAR_SUPPORT_RANGES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline void *kpar_pointer(uintptr_t address) { return (void *)address; }

static inline uintptr_t kpar_common_divisor(uintptr_t a, uintptr_t b) {
  return b ? kpar_common_divisor(b, a % b) : a;
}

static inline uintptr_t kpar_min(uintptr_t a, uintptr_t b) { return a < b ? a : b; }
static inline uintptr_t kpar_max(uintptr_t a, uintptr_t b) { return a > b ? a : b; }

/* `unit` is a power of two. */
static inline uintptr_t kpar_round_up(uintptr_t n, uintptr_t unit) {
  return (n + unit - 1) & ~(unit - 1);
}

/* 2^64 over the golden ratio. The high bits of a product with it make a hash. */
#define KPAR_GOLDEN 0x9e3779b97f4a7c15

static inline uint64_t kpar_mix(uint64_t n) {
  n *= KPAR_GOLDEN;
  return (n ^ n >> 32) * 0xd6e8feb86659fd93 >> 16;
}

struct kpar_extent {
  uintptr_t start, end;
};

static inline size_t kpar_length(struct kpar_extent extent) {
  return extent.end > extent.start ? extent.end - extent.start : 0;
}

static inline bool kpar_holds(struct kpar_extent extent, uintptr_t address) {
  return extent.start <= address && address < extent.end;
}

static inline struct kpar_extent kpar_common(struct kpar_extent a, struct kpar_extent b) {
  return (struct kpar_extent){kpar_max(a.start, b.start), kpar_min(a.end, b.end)};
}

static inline struct kpar_extent kpar_hull(struct kpar_extent a, struct kpar_extent b) {
  return (struct kpar_extent){kpar_min(a.start, b.start), kpar_max(a.end, b.end)};
}

/* `so_far` may be empty. */
static inline void kpar_widen(struct kpar_extent *so_far, struct kpar_extent more) {
  *so_far = kpar_length(*so_far) ? kpar_hull(*so_far, more) : more;
}

static inline bool kpar_covers(struct kpar_extent outer, struct kpar_extent inner) {
  return outer.start <= inner.start && inner.end <= outer.end;
}

static inline bool kpar_overlap(struct kpar_extent a, struct kpar_extent b) {
  return kpar_length(kpar_common(a, b)) != 0;
}

/* The first member of whatever a set holds. A set is its root, and null when empty. It is a treap,
 * so every operation takes logarithmic time; none allocates or locks. */
struct kpar_range {
  struct kpar_extent at;
  struct kpar_range *below, *above;
};

void kpar_range_insert(struct kpar_range **set, struct kpar_range *range);
void kpar_range_remove(struct kpar_range **set, const struct kpar_range *range);

/* The lowest range that overlaps start to end, or null. */
void *kpar_range_within(struct kpar_range *set, uintptr_t start, uintptr_t end);

static inline void *kpar_range_at(struct kpar_range *set, uintptr_t address) {
  return kpar_range_within(set, address, address + 1);
}

/* Those that overlap the extent, from the lowest up. The body may not remove `item`. */
/* NOLINTBEGIN(bugprone-macro-parentheses): a declarator */
#define KPAR_EACH_RANGE(type, item, set, extent)                                                   \
  for (type *item = kpar_range_within(set, (extent).start, (extent).end); item;                    \
       item = kpar_range_within(set, item->range.at.end, (extent).end))
/* NOLINTEND(bugprone-macro-parentheses) */

#define KPAR_EVERYWHERE ((struct kpar_extent){0, UINTPTR_MAX})

/* The highest range that ends at or before `address`, or null. */
void *kpar_range_before(struct kpar_range *set, uintptr_t address);

/* Narrows `gap` to what lies between the ranges on either side of `address`, which none holds. */
void kpar_range_clip(struct kpar_range *set, uintptr_t address, struct kpar_extent *gap);

#endif
