/* Moves the device's copy of resident data when the device is lost.
 *
 * Neither copy can simply replace the other, since each may be the newer in places. So the child of
 * a fork keeps both, as KPAR_CHECK does on the host. After a reset the host's copy is sent again,
 * but what kernels had written and nobody had fetched is gone, and using it is an error. */
#include "coherence/relocation.h"

#include "coherence/attachments.h"
#include "coherence/mirrors.h"
#include "coherence/read_only.h"
#include "coherence/residence.h"
#include "core/backend.h"
#include "core/lock.h"
#include "core/refusal.h"
#include "objects/allocations.h"

#include <stdlib.h>

static const struct kpar_extent everything = {0, UINTPTR_MAX};

#define EACH_MIRROR(mirror)                                                                        \
  for (struct kpar_mirror * (mirror) = kpar_range_within(kpar_mirrors, 0, UINTPTR_MAX); (mirror);  \
       (mirror) = kpar_range_within(kpar_mirrors, (mirror)->range.at.end, UINTPTR_MAX))

static uintptr_t successor_shift(const struct kpar_mirror *mirror) {
  return mirror->shift + (uintptr_t)mirror->store->successor - (uintptr_t)mirror->store->memory;
}

static void adopt_successors(void) {
  kpar_attachments_drop(everything);
  EACH_MIRROR(mirror) mirror->shift = successor_shift(mirror);
  EACH_MIRROR(mirror) {
    struct kpar_store *store = mirror->store;
    if (store->successor) store->memory = store->successor;
    store->successor = NULL;
    mirror->exported = false;
  }
  kpar_mirrors_lost = false;
  kpar_residence_epoch++;
}

void kpar_relocation_before_fork(void) {
  if (kpar_any_resident) kpar_device_notice_reset();
  EACH_MIRROR(mirror) {
    if (!mirror->store->successor)
      mirror->store->successor = kpar_resized(NULL, mirror->store->bytes, 1);
    KPAR_EACH_RESIDENT (resident, mirror->range.at)
      if (!resident->lost)
        kpar_read_current(kpar_pointer(resident->range.at.start + successor_shift(mirror)),
                          resident->range.at, KPAR_OBJECT_BLOCK, "fork");
  }
}

void kpar_relocation_after_fork(bool child) {
  if (child) adopt_successors();
  EACH_MIRROR(mirror) {
    free(mirror->store->successor);
    mirror->store->successor = NULL;
  }
}

void kpar_relocation_after_reset(void) {
  kpar_allocations_lose();
  kpar_read_only_forget();
  kpar_attachments_drop(everything);
  KPAR_EACH_RESIDENT (resident, everything) {
    resident->lost |= (resident->written || kpar_mirror_at(resident->range.at.start)->exported) &&
                      resident->fetched != kpar_launch_count + 1;
    resident->written = false;
  }
  kpar_mirrors_lost = true;
  kpar_residence_epoch++;
}

void kpar_relocation_settle(void) {
  kpar_device_notice_reset();
  if (!kpar_mirrors_lost) return;
  EACH_MIRROR(mirror) {
    struct kpar_store *store = mirror->store;
    if (!store->successor) store->successor = kpar_device_allocate(store->bytes, store->text);
    if (!store->successor) kpar_task_fail("%s", kpar_refusal_text());
  }
  adopt_successors();
  struct kpar_pieces pieces = {.cause = KPAR_COPY_DIRECTIVE};
  KPAR_EACH_RESIDENT (resident, everything)
    if (!resident->lost)
      KPAR_APPEND(pieces.list) = kpar_mirror_piece(resident->range.at, "(reset)");
  kpar_send(&pieces);
  free(pieces.list.items);
}
