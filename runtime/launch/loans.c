/* Lends resident data to a kernel that runs on the host in the GPU's place.
 *
 * The kernel must see the device's copy, and leave its results there. But the host's copy may be
 * the newer one in places, such as a halo that awaits its `update device`. So the bytes that differ
 * are only covered while the kernel runs, and come back afterwards unless it has changed them.
 * The memory lock is held throughout, so that no other thread uses either copy meanwhile. */
#include "coherence/mirrors.h"
#include "coherence/residence.h"
#include "launch/steps.h"
#include "support/bytes.h"

#include <stdlib.h>

struct lent {
  struct kpar_extent at;
  bool written;
  const char *text;
  char *own, *given; /* the host's bytes and the device's; null if no kernel had written them */
};

struct kpar_loan {
  KPAR_LIST(struct lent) parts;
};

static void add_residents(struct kpar_loan *loan, struct kpar_extent extent, unsigned flags,
                          const char *text) {
  KPAR_EACH_RESIDENT (resident, extent)
    KPAR_APPEND(loan->parts) =
        (struct lent){kpar_common(resident->range.at, extent), flags & KPAR_WRITTEN, text, 0, 0};
}

static void merge_overlaps(struct kpar_loan *loan) {
  KPAR_SORT(loan->parts, kpar_by_address);
  size_t kept = 0;
  KPAR_EACH (part, loan->parts) {
    struct lent *last = kept ? &loan->parts.items[kept - 1] : NULL;
    if (last && part->at.start < last->at.end) {
      last->at = kpar_hull(last->at, part->at);
      last->written |= part->written;
    } else {
      loan->parts.items[kept++] = *part;
    }
  }
  loan->parts.count = kept;
}

static void cover(struct lent *part) {
  if (!kpar_resident_changed(kpar_range_at(kpar_residents, part->at.start))) return;
  size_t bytes = kpar_length(part->at);
  char *host = kpar_pointer(part->at.start);
  part->own = kpar_raw_copy(kpar_resized(NULL, bytes, 1), host, bytes);
  part->given = kpar_resized(NULL, bytes, 1);
  kpar_read_current(part->given, part->at, KPAR_OBJECT_BLOCK, part->text);
  kpar_store_changes(host, part->own, part->given, bytes);
}

static void uncover(struct lent *part) {
  char *host = kpar_pointer(part->at.start);
  for (size_t i = 0; part->own && i < kpar_length(part->at); i++)
    if (part->own[i] != part->given[i] && host[i] == part->given[i]) host[i] = part->own[i];
  free(part->own);
  free(part->given);
}

struct kpar_loan *kpar_loan_begin(const struct kpar_launch_context *context) {
  struct kpar_loan loan = {0};
  if (context->found.opaque || context->kernel->flags & KPAR_MAKES_POINTERS)
    add_residents(&loan, (struct kpar_extent){0, UINTPTR_MAX}, KPAR_USED, "(all)");
  KPAR_EACH (access, context->accesses)
    if (access->flags)
      add_residents(&loan, access->at, access->flags, kpar_access_text(context, access));
  KPAR_EACH (root, context->roots)
    if (root->path)
      add_residents(&loan, (struct kpar_extent){root->path, root->path + root->bytes}, KPAR_READ,
                    root->argument->text);
  if (!loan.parts.count) return NULL;
  merge_overlaps(&loan);
  KPAR_EACH (part, loan.parts) cover(part);
  return kpar_raw_copy(kpar_zeroed(sizeof loan), &loan, sizeof loan);
}

void kpar_loan_end(struct kpar_loan *loan) {
  struct kpar_item_ranges changed = {0};
  KPAR_EACH (part, loan->parts)
    if (part->written)
      KPAR_APPEND(changed.list) =
          (struct kpar_item_range){.at = part->at, .motion = KPAR_TO_DEVICE, .text = part->text};
  kpar_residence_update(&changed);
  KPAR_EACH (part, loan->parts) uncover(part);
  free(changed.list.items);
  free(loan->parts.items);
  free(loan);
}
