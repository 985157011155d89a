/* Pointers in guarded pages. */
#include "coherence/attachments.h"

#include "coherence/pages.h"
#include "coherence/transfer.h"
#include "support/bytes.h"

#include <stdlib.h>
#include <string.h>

enum { SLOT = sizeof(void *) };

struct attachments {
  KPAR_LIST(struct kpar_attachment) list; /* by address */
};

static struct attachments attachments;
static size_t live_count;
static bool any_followed;

/* Slots of the device's copy that are to be read or written together. */
struct word {
  uintptr_t address, value;
};
static KPAR_LIST(struct word) words;

static struct kpar_attachment *first_from(uintptr_t address) {
  size_t low = 0, high = attachments.list.count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (attachments.list.items[middle].address + SLOT <= address)
      low = middle + 1;
    else
      high = middle;
  }
  return attachments.list.items + low;
}

static struct kpar_attachment *next_live(struct kpar_attachment *attachment, uintptr_t end) {
  for (; attachment < attachments.list.items + attachments.list.count && attachment->address < end;
       attachment++)
    if (!attachment->dead) return attachment;
  return NULL;
}

struct kpar_attachment *kpar_first_attachment(struct kpar_extent extent) {
  return live_count ? next_live(first_from(extent.start), extent.end) : NULL;
}

struct kpar_attachment *kpar_next_attachment(struct kpar_attachment *attachment, uintptr_t end) {
  return next_live(attachment + 1, end);
}

static struct kpar_attachment *attachment_at(uintptr_t slot) {
  KPAR_EACH_ATTACHMENT (attachment, ((struct kpar_extent){slot, slot + 1}))
    if (attachment->address == slot) return attachment;
  return NULL;
}

bool kpar_attached_pointer(uintptr_t slot, uintptr_t *host) {
  const struct kpar_attachment *attachment = attachment_at(slot);
  if (attachment) *host = attachment->host;
  return attachment != NULL;
}

void kpar_attachments_hide(char *copy, struct kpar_extent extent) {
  KPAR_EACH_ATTACHMENT (attachment, extent) {
    struct kpar_extent part =
        kpar_common(extent, (struct kpar_extent){attachment->address, attachment->address + SLOT});
    kpar_raw_copy(copy + (part.start - extent.start),
                  (const char *)&attachment->host + (part.start - attachment->address),
                  kpar_length(part));
  }
}

/* The words from `first` on that lie in one mirror. Returns their end. */
static size_t batch_from(size_t first, struct kpar_extent *hull) {
  hull->start = words.items[first].address;
  uintptr_t limit = kpar_mirror_at(hull->start)->range.at.end;
  while (first < words.count && words.items[first].address < limit) first++;
  hull->end = words.items[first - 1].address + SLOT;
  return first;
}

/* Each mirror's slots travel as one piece. What lies between them is fetched and sent back. */
static void exchange(bool writing) {
  static struct kpar_pieces all = {.cause = KPAR_COPY_DIRECTIVE},
                            wanted = {.cause = KPAR_COPY_DIRECTIVE};
  all.list.count = wanted.list.count = 0;
  KPAR_SORT(words, kpar_by_address);
  for (size_t first = 0, end; first < words.count; first = end) {
    struct kpar_extent hull;
    end = batch_from(first, &hull);
    struct kpar_mirror *mirror = kpar_mirror_at(hull.start);
    struct kpar_piece piece = {.device = hull.start + mirror->shift,
                               .host = kpar_zeroed(kpar_length(hull)),
                               .bytes = kpar_length(hull),
                               .text = "(pointers)"};
    if (writing) kpar_mirror_renew(mirror);
    KPAR_APPEND(all.list) = piece;
    if (!writing || piece.bytes != (end - first) * SLOT) KPAR_APPEND(wanted.list) = piece;
  }
  kpar_fetch(&wanted);
  size_t next = 0;
  KPAR_EACH (piece, all.list) {
    struct kpar_extent hull;
    for (size_t end = batch_from(next, &hull); next < end; next++) {
      struct word *word = &words.items[next];
      char *slot = piece->host + (word->address - hull.start);
      if (writing)
        memcpy(slot, &word->value, SLOT);
      else
        memcpy(&word->value, slot, SLOT);
    }
  }
  if (writing) kpar_send(&all);
  KPAR_EACH (piece, all.list) free(piece->host);
}

void kpar_attachments_flush(void) {
  if (any_followed)
    KPAR_EACH (attachment, attachments.list) attachment->followed = false;
  any_followed = false;
  if (words.count) exchange(true);
  words.count = 0;
}

static void drop(struct kpar_attachment *attachment) {
  attachment->dead = true;
  live_count--;
}

void kpar_detach_one(struct kpar_attachment *attachment) {
  kpar_mirror_renew(kpar_mirror_at(attachment->address));
  if (attachment->device != attachment->host)
    KPAR_APPEND(words) = (struct word){attachment->address, attachment->host};
  drop(attachment);
}

void kpar_detach(struct kpar_extent extent) {
  KPAR_EACH_ATTACHMENT (attachment, extent) kpar_detach_one(attachment);
}

void kpar_attachments_drop(struct kpar_extent extent) {
  KPAR_EACH_ATTACHMENT (attachment, extent) drop(attachment);
}

void kpar_attach(const struct kpar_slots *slots) {
  if (!slots->list.count) return;
  any_followed = true;
  static struct attachments merged;
  merged.list.count = 0;
  size_t old = 0;
  KPAR_EACH (slot, slots->list) {
    bool current = false;
    for (; old < attachments.list.count && attachments.list.items[old].address <= slot->address;
         old++) {
      const struct kpar_attachment *attachment = &attachments.list.items[old];
      if (attachment->dead) continue;
      if (attachment->address < slot->address) KPAR_APPEND(merged.list) = *attachment;
      current = attachment->address == slot->address && attachment->device == slot->device;
    }
    if (!current) KPAR_APPEND(words) = (struct word){slot->address, slot->device};
    KPAR_APPEND(merged.list) = (struct kpar_attachment){
        slot->address, slot->host, slot->device, slot->group, true, slot->stored, false};
  }
  for (; old < attachments.list.count; old++)
    if (!attachments.list.items[old].dead) KPAR_APPEND(merged.list) = attachments.list.items[old];
  struct attachments spare = attachments;
  attachments = merged;
  merged = spare;
  live_count = attachments.list.count;
}

void kpar_attachments_collect(uintptr_t (*to_host)(void *context, uintptr_t device),
                              void *context) {
  KPAR_EACH (attachment, attachments.list) {
    if (attachment->stored && !attachment->dead)
      KPAR_APPEND(words) = (struct word){attachment->address, 0};
    attachment->stored = false;
  }
  exchange(false);
  KPAR_EACH (word, words) {
    struct kpar_attachment *attachment = attachment_at(word->address);
    if (!attachment || attachment->device == word->value) continue;
    attachment->device = word->value;
    attachment->host = to_host(context, word->value);
    kpar_mirror_renew(kpar_mirror_at(word->address));
  }
  words.count = 0;
}
