/* Decides where on the device each touch of a launch lies. */
#include "backend.h"
#include "memory/mirrors.h"
#include "memory/stages.h"

#include <kpar.h>

struct kpar_placement kpar_placement;

/* The one allocation for all spans that go no further than this launch. */
static struct {
  void *memory;
  size_t bytes;
} block;

/* The placed spans by their device addresses, if the kernel stores pointers. */
static KPAR_LIST(struct kpar_ranked) by_device;
static size_t largest_element;

static const char *text_of(const struct kpar_span *span) {
  return kpar_touch_text(kpar_ordered_touch(span->first));
}

static void merge_touches(void) {
  struct kpar_placement *placement = &kpar_placement;
  placement->order.count = placement->spans.count = 0;
  KPAR_EACH (touch, kpar_frame.touches)
    if (kpar_ordinary(touch->kind))
      KPAR_APPEND(placement->order) =
          (struct kpar_ranked){touch->at.start, (size_t)(touch - kpar_frame.touches.items)};
  KPAR_SORT(placement->order, kpar_by_address);
  for (size_t rank = 0; rank < placement->order.count;) {
    struct kpar_span span = {.at = kpar_ordered_touch(rank)->at, .first = rank};
    do {
      span.at = kpar_hull(span.at, kpar_ordered_touch(rank)->at);
      span.flags |= kpar_ordered_touch(rank)->flags;
    } while (++rank < placement->order.count && placement->order.items[rank].key < span.at.end);
    span.end = rank;
    KPAR_APPEND(placement->spans) = span;
  }
}

bool kpar_spans_find(void) {
  merge_touches();
  KPAR_EACH (span, kpar_placement.spans) {
    if (!kpar_partly_resident(span->at)) continue;
    span->home = KPAR_MIRRORED;
    if (!kpar_mirrors_cover(&(struct kpar_extent){span->at.start, span->at.end}, 1, text_of(span)))
      return false;
  }
  return true;
}

/* It must also be sent whole, with no hole in it. */
static bool may_keep(const struct kpar_span *span) {
  if (span->flags != KPAR_READ || kpar_length(span->at) > KPAR_KEPT_BYTES || kpar_frame.stores ||
      kpar_placement.spans.count > KPAR_KEPT_SLOTS / 2)
    return false;
  uintptr_t end = span->at.start;
  for (size_t rank = span->first; rank < span->end; rank++) {
    const struct kpar_touch *touch = kpar_ordered_touch(rank);
    if (touch->flags && touch->at.start <= end) end = kpar_max(end, touch->at.end);
  }
  return end == span->at.end;
}

/* Written spans first, so that they come back in one copy; then by root, so that a tool hears of
 * each argument once. */
static struct kpar_ranked packing_rank(const struct kpar_span *span) {
  enum { ROOT_SHIFT = 40, READ_ONLY_SHIFT = 63 };
  size_t index = (size_t)(span - kpar_placement.spans.items);
  uintptr_t key = (uintptr_t)kpar_ordered_touch(span->first)->root << ROOT_SHIFT | index;
  if (!(span->flags & KPAR_WRITTEN)) key |= (uintptr_t)1 << READ_ONLY_SHIFT;
  return (struct kpar_ranked){key, index};
}

static bool pack_spans(void) {
  static KPAR_LIST(struct kpar_ranked) packed;
  packed.count = 0;
  KPAR_EACH (span, kpar_placement.spans)
    if (span->home == KPAR_PACKED) KPAR_APPEND(packed) = packing_rank(span);
  if (!packed.count) return true;
  KPAR_SORT(packed, kpar_by_address);
  struct kpar_packing packing = {.margin = kpar_max(KPAR_MARGIN, 2 * largest_element + 1)};
  const struct kpar_span *largest = &kpar_placement.spans.items[packed.items->index];
  KPAR_EACH (rank, packed) {
    struct kpar_span *span = &kpar_placement.spans.items[rank->index];
    span->shift = kpar_pack(&packing, span->at, &span->padding) - span->at.start;
    if (kpar_length(span->at) > kpar_length(largest->at)) largest = span;
  }
  block.bytes = kpar_packed_bytes(&packing);
  block.memory = kpar_device_allocate(block.bytes, text_of(largest));
  KPAR_EACH (rank, packed) kpar_placement.spans.items[rank->index].shift += (uintptr_t)block.memory;
  return block.memory != NULL;
}

static void choose_home(struct kpar_span *span) {
  if (span->home == KPAR_MIRRORED) {
    span->shift = kpar_mirror_at(span->at.start)->shift;
  } else if (may_keep(span) &&
             (span->kept = kpar_kept_find(span->at, text_of(span), &span->shift))) {
    span->home = KPAR_KEPT;
  } else if (span->flags) {
    span->home = KPAR_PACKED;
  }
}

bool kpar_spans_place(void) {
  largest_element = by_device.count = 0;
  if (kpar_frame.stores)
    KPAR_EACH (touch, kpar_frame.touches)
      if (touch->layout && touch->layout->open)
        largest_element = kpar_max(largest_element, touch->layout->element);
  KPAR_EACH (span, kpar_placement.spans) choose_home(span);
  if (!pack_spans()) return false;
  KPAR_EACH (span, kpar_placement.spans)
    for (size_t rank = span->first; rank < span->end; rank++)
      kpar_ordered_touch(rank)->shift = span->shift;
  return true;
}

static void rank_by_device(void) {
  KPAR_EACH (span, kpar_placement.spans)
    if (span->home != KPAR_UNPLACED)
      KPAR_APPEND(by_device) = (struct kpar_ranked){span->at.start + span->shift,
                                                    (size_t)(span - kpar_placement.spans.items)};
  KPAR_SORT(by_device, kpar_by_address);
}

/* A pointer belongs to the nearest span, if it is inside it or within an element of it. */
uintptr_t kpar_host_pointer(uintptr_t device) {
  if (!by_device.count) rank_by_device();
  size_t low = 0, high = by_device.count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (by_device.items[middle].key <= device)
      low = middle + 1;
    else
      high = middle;
  }
  uintptr_t host = device, nearest = largest_element + 1;
  for (size_t i = low ? low - 1 : 0; i <= low && i < by_device.count; i++) {
    const struct kpar_span *span = &kpar_placement.spans.items[by_device.items[i].index];
    uintptr_t start = by_device.items[i].key, end = start + kpar_length(span->at);
    uintptr_t distance = device < start ? start - device : device - kpar_min(device, end);
    if (distance >= nearest) continue;
    nearest = distance;
    host = device - span->shift;
  }
  return host;
}

void kpar_spans_release(void) {
  if (block.memory) kpar_backend->release(KPAR_DEVICE, block.memory, block.bytes);
  block.memory = NULL;
}
