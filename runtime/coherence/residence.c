/* Makes data resident, moves it, and ends its residence. */
#include "coherence/residence.h"

#include "coherence/attachments.h"
#include "coherence/mirrors.h"
#include "core/backend.h"
#include "core/lock.h"
#include "core/refusal.h"
#include "core/state.h"
#include "objects/blocks.h"
#include "support/bytes.h"

#include <errno.h>

/* A NaN as any floating type, and -1 as any integer. */
enum { POISON = 0xff };

static struct kpar_pieces pieces = {.cause = KPAR_COPY_DIRECTIVE};

static unsigned *count_of(struct kpar_resident *resident, enum kpar_hold hold) {
  return hold == KPAR_HOLD_REGION ? &resident->regions : &resident->enters;
}

/* What a directive has left on the host, since the device was full. Until that directive ends, no
 * other makes those bytes resident: it would take itself for the outermost, and might drop what
 * kernels write. */
static KPAR_LIST(struct kpar_extent) refused;
atomic_bool kpar_any_refused;

static bool meets_refused(struct kpar_extent extent) {
  KPAR_EACH (other, refused)
    if (kpar_length(kpar_common(*other, extent))) return !kpar_wholly_resident(extent);
  return false;
}

/* Removes one that equals the extent, or `all` that lie within it. */
static bool drop_refused(struct kpar_extent extent, bool all) {
  size_t before = refused.count;
  for (size_t i = refused.count; i-- > 0 && (all || refused.count == before);)
    if (kpar_length(kpar_common(refused.items[i], extent)) ==
        kpar_max(kpar_length(refused.items[i]), all ? 0 : kpar_length(extent)))
      refused.items[i] = refused.items[--refused.count];
  kpar_any_refused = refused.count > 0;
  return refused.count < before;
}

static void cover_batches(const struct kpar_item_ranges *ranges) {
  static KPAR_LIST(struct kpar_extent) extents;
  KPAR_EACH (range, ranges->list) {
    if (!meets_refused(range->at)) KPAR_APPEND(extents) = range->object.at;
    if (range + 1 != range_end && range[1].batch == range->batch) continue;
    bool covered = kpar_mirrors_cover(extents.items, extents.count, range->text);
    extents.count = 0;
    if (!covered) kpar_refusal_report("some data stays on the host");
  }
}

/* Takes out of the list those that have no place on the device. */
static void set_aside(struct kpar_item_ranges *ranges) {
  size_t kept = 0;
  KPAR_EACH (range, ranges->list) {
    const struct kpar_mirror *mirror = kpar_mirror_at(range->at.start);
    bool placed = mirror && mirror->range.at.end >= range->at.end && !meets_refused(range->at);
    if (range->object.kind == KPAR_OBJECT_BLOCK)
      kpar_blocks_watch(range->object.at, kpar_residence_end);
    if (placed || !kpar_length(range->at))
      ranges->list.items[kept++] = *range;
    else
      KPAR_APPEND(ranges->refused) = range->at;
  }
  ranges->list.count = kept;
  KPAR_EACH (extent, ranges->refused) KPAR_APPEND(refused) = *extent;
  kpar_any_refused = refused.count > 0;
}

static void split_at_ends(struct kpar_extent extent) {
  kpar_resident_split(extent.start);
  kpar_resident_split(extent.end);
}

static void hold_range(const struct kpar_item_range *range, enum kpar_hold hold) {
  struct kpar_extent rest = range->at, absent;
  while (kpar_length(absent = kpar_first_absent(rest))) {
    kpar_resident_add(absent, range->object);
    rest.start = absent.end;
  }
  split_at_ends(range->at);
  KPAR_EACH_RESIDENT (resident, range->at) ++*count_of(resident, hold);
}

/* Whether it is this directive's to fill. Several items may name it, so it says yes only once. */
static bool take_fresh(struct kpar_resident *resident) {
  bool fresh = resident->turn == kpar_memory_turn && !resident->moved;
  resident->moved |= fresh;
  return fresh;
}

/* Whoever has the address of a mirror may read it without regard for the order of kpar's work. */
static void send_pieces(struct kpar_pieces *sent) {
  kpar_send(sent);
  bool exported = false;
  KPAR_EACH (piece, sent->list) exported |= kpar_mirror_at((uintptr_t)piece->host)->exported;
  if (exported) kpar_backend->fence();
}

void kpar_residence_acquire(struct kpar_item_ranges *ranges, enum kpar_hold hold) {
  cover_batches(ranges);
  set_aside(ranges);
  KPAR_EACH (range, ranges->list) hold_range(range, hold);
  pieces.list.count = 0;
  KPAR_EACH (range, ranges->list)
    if (range->motion & KPAR_TO_DEVICE)
      KPAR_EACH_RESIDENT (resident, range->at)
        if (take_fresh(resident))
          KPAR_APPEND(pieces.list) = kpar_mirror_piece(resident->range.at, range->text);
  send_pieces(&pieces);
  if (kpar_checking)
    KPAR_EACH (range, ranges->list)
      KPAR_EACH_RESIDENT (resident, range->at) {
        if (!take_fresh(resident)) continue;
        struct kpar_piece piece = kpar_mirror_piece(resident->range.at, NULL);
        kpar_backend->fill(kpar_pointer(piece.device), POISON, piece.bytes);
      }
}

static void want_fetched(struct kpar_resident *resident, struct kpar_extent part,
                         const char *text) {
  if (!kpar_resident_changed(resident)) return;
  if (kpar_length(part) == kpar_length(resident->range.at))
    resident->fetched = kpar_launch_count + 1;
  struct kpar_piece piece = kpar_mirror_piece(part, text);
  /* It may be read-only, and then none of it has changed. */
  if (resident->object.kind != KPAR_OBJECT_BLOCK) piece.image = piece.host;
  KPAR_APPEND(pieces.list) = piece;
  kpar_detach(part);
}

/* Items may overlap, but the pieces of a transfer may not. */
static void trim_overlaps(void) {
  KPAR_SORT(pieces.list, kpar_by_address);
  size_t kept = 0;
  uintptr_t end = 0;
  KPAR_EACH (piece, pieces.list) {
    if (piece->device + piece->bytes <= end) continue;
    size_t repeated = end - kpar_min(end, piece->device);
    piece->device += repeated;
    piece->host += repeated;
    piece->bytes -= repeated;
    if (piece->image) piece->image += repeated;
    end = piece->device + piece->bytes;
    pieces.list.items[kept++] = *piece;
  }
  pieces.list.count = kept;
}

static void finish_transfer(void (*move)(struct kpar_pieces *)) {
  kpar_attachments_flush();
  trim_overlaps();
  move(&pieces);
}

static bool unheld(const struct kpar_resident *resident) {
  return !resident->regions && !resident->enters;
}

static void remove_residents(struct kpar_extent extent, bool even_held) {
  struct kpar_resident *resident;
  while ((resident = kpar_range_within(kpar_residents, extent.start, extent.end))) {
    extent.start = resident->range.at.end;
    if (!even_held && !unheld(resident)) continue;
    kpar_attachments_drop(resident->range.at);
    kpar_resident_remove(resident);
  }
}

void kpar_residence_release(const struct kpar_item_ranges *ranges, enum kpar_hold hold,
                            unsigned long since) {
  KPAR_EACH (extent, ranges->refused) drop_refused(*extent, false);
  KPAR_EACH (range, ranges->list) {
    if (hold == KPAR_HOLD_ENTER && drop_refused(range->at, false)) continue;
    split_at_ends(range->at);
    KPAR_EACH_RESIDENT (resident, range->at)
      if (resident->turn <= since && *count_of(resident, hold)) --*count_of(resident, hold);
  }
  pieces.list.count = 0;
  KPAR_EACH (range, ranges->list)
    if (range->motion & KPAR_TO_HOST)
      KPAR_EACH_RESIDENT (resident, range->at)
        if (unheld(resident)) want_fetched(resident, resident->range.at, range->text);
  finish_transfer(kpar_fetch);
  KPAR_EACH (range, ranges->list) remove_residents(range->at, false);
}

static void update(const struct kpar_item_ranges *ranges, unsigned motion) {
  pieces.list.count = 0;
  KPAR_EACH (range, ranges->list) {
    if (!(range->motion & motion)) continue;
    KPAR_EACH_RESIDENT (resident, range->at) {
      struct kpar_extent part = kpar_common(resident->range.at, range->at);
      if (motion == KPAR_TO_HOST) {
        want_fetched(resident, part, range->text);
      } else {
        KPAR_APPEND(pieces.list) = kpar_mirror_piece(part, range->text);
        kpar_detach(part);
      }
    }
  }
  finish_transfer(motion == KPAR_TO_HOST ? kpar_fetch : send_pieces);
}

void kpar_residence_update(const struct kpar_item_ranges *ranges) {
  update(ranges, KPAR_TO_HOST);
  update(ranges, KPAR_TO_DEVICE);
}

void kpar_read_current(void *to, struct kpar_extent from, enum kpar_object_kind kind,
                       const char *text) {
  pieces.list.count = 0;
  if (kind == KPAR_OBJECT_DEVICE)
    KPAR_APPEND(pieces.list) = (struct kpar_piece){
        .device = from.start, .host = to, .bytes = kpar_length(from), .text = text};
  else if (to != kpar_pointer(from.start))
    kpar_raw_copy(to, kpar_pointer(from.start), kpar_length(from));
  KPAR_EACH_RESIDENT (resident, from) {
    if (!kpar_resident_changed(resident) || resident->swaps) continue;
    struct kpar_extent part = kpar_common(resident->range.at, from);
    struct kpar_piece piece = kpar_mirror_piece(part, text);
    piece.host = (char *)to + (part.start - from.start);
    KPAR_APPEND(pieces.list) = piece;
  }
  kpar_fetch(&pieces);
  KPAR_EACH (piece, pieces.list) {
    uintptr_t start = from.start + (size_t)(piece->host - (char *)to);
    kpar_attachments_hide(piece->host, (struct kpar_extent){start, start + piece->bytes});
  }
}

void kpar_residence_end(struct kpar_extent block, void *keep, size_t keep_bytes) {
  if (!(kpar_any_resident || kpar_any_refused) || kpar_memory_held()) return;
  int saved = errno;
  kpar_memory_lock((struct kpar_task){.call = keep ? "realloc" : "free"});
  kpar_device_notice_reset();
  drop_refused(block, true);
  struct kpar_extent kept = {block.start, block.start + kpar_min(keep_bytes, kpar_length(block))};
  if (keep) kpar_read_current(keep, kept, KPAR_OBJECT_BLOCK, "realloc");
  remove_residents(block, true);
  kpar_memory_unlock();
  errno = saved;
}
