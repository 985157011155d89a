/* Decides whether two pointers that a launch finds in memory may lead to the same bytes.
 *
 * They cannot if they lead to different objects. Those into one object, as the rows of a matrix may
 * be, must lie further apart than their ranges reach. Ranges change from launch to launch, so the
 * cache keeps only the least distance for each two shapes. */
#include "launch/steps.h"

static void add_gap(struct kpar_row_gaps *gaps, struct kpar_row_gap gap) {
  unsigned i = 0;
  while (i < gaps->count && i < KPAR_MOST_GAPS &&
         (gaps->items[i].lower != gap.lower || gaps->items[i].upper != gap.upper))
    i++;
  if (i == KPAR_MOST_GAPS)
    gaps->count = KPAR_MOST_GAPS + 1;
  else if (i == gaps->count)
    gaps->items[gaps->count++] = gap;
  else
    gaps->items[i].bytes = kpar_min(gaps->items[i].bytes, gap.bytes);
}

static bool is_written(const struct kpar_launch_context *context, unsigned root) {
  KPAR_EACH (access, context->accesses)
    if (access->root == root && access->flags & KPAR_WRITTEN) return true;
  return false;
}

typedef KPAR_LIST(struct kpar_ranked) pointer_list;

static void list_pointers(const struct kpar_launch_context *context, const struct kpar_slots *slots,
                          unsigned root, pointer_list *pointers) {
  KPAR_EACH (slot, slots->list)
    if (slot->access != KPAR_NO_ACCESS && context->accesses.items[slot->access].root == root)
      KPAR_APPEND(*pointers) = (struct kpar_ranked){slot->host, slot->access};
}

/* A pointer between two objects has an access without a layout, which spans both. */
struct kpar_row_gaps kpar_find_row_gaps(const struct kpar_launch_context *context, unsigned root) {
  static pointer_list pointers;
  struct kpar_row_gaps gaps = {0};
  if (!is_written(context, root)) return gaps;
  pointers.count = 0;
  list_pointers(context, &context->value_slots, root, &pointers);
  list_pointers(context, &context->slots, root, &pointers);
  KPAR_SORT(pointers, kpar_by_address);
  uintptr_t end = 0;
  for (size_t i = 0; i < pointers.count; i++) {
    const struct kpar_ranked *lower = &pointers.items[i ? i - 1 : 0], *upper = &pointers.items[i];
    const struct kpar_access *a = &context->accesses.items[lower->index],
                             *b = &context->accesses.items[upper->index];
    if (b->object.at.start < end)
      add_gap(&gaps,
              (struct kpar_row_gap){a->layout ? a->layout->shape : NULL,
                                    b->layout ? b->layout->shape : NULL, upper->key - lower->key});
    end = kpar_max(end, b->object.at.end);
  }
  return gaps;
}

static bool are_wide_enough(const struct kpar_launch_context *context,
                            const struct kpar_row_gaps *gaps) {
  if (gaps->count > KPAR_MOST_GAPS) return false;
  for (const struct kpar_row_gap *gap = gaps->items; gap < gaps->items + gaps->count; gap++) {
    const long *lower = gap->lower ? kpar_range_of(context, gap->lower) : NULL;
    const long *upper = gap->upper ? kpar_range_of(context, gap->upper) : NULL;
    if (!lower || !upper || lower[1] > (long)gap->bytes + upper[0]) return false;
  }
  return true;
}

/* What a hit stands for is known only as a whole, so it must be all that its root reaches. */
bool kpar_rows_lie_apart(const struct kpar_launch_context *context) {
  unsigned checked = UINT32_MAX;
  KPAR_EACH (hit, context->hits) {
    if (!are_wide_enough(context, hit->gaps)) return false;
    for (const struct kpar_hit *other = context->hits.items; other < hit; other++)
      if (other->root == hit->root) return false;
    KPAR_EACH (access, context->accesses)
      if (access->root == hit->root) return false;
  }
  KPAR_EACH (access, context->accesses) {
    if (access->root == checked) continue;
    const struct kpar_row_gaps gaps = kpar_find_row_gaps(context, checked = access->root);
    if (!are_wide_enough(context, &gaps)) return false;
  }
  return true;
}
