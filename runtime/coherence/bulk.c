/* Large calls of memset and memcpy, carried out where the data is.
 *
 * A time loop often clears or saves an array between two kernels. On the host that would bring the
 * array back, and the next kernel would send it again. So each stretch whose pages are all on the
 * device is done there. The host does the others, without fetching the pages that it overwrites. */
#include "coherence/bulk.h"

#include "coherence/attachments.h"
#include "coherence/exports.h"
#include "coherence/faults.h"
#include "coherence/loans.h"
#include "coherence/residence.h"
#include "core/backend.h"
#include "core/lock.h"
#include "objects/objects.h"
#include "support/bytes.h"

#include <errno.h>
#include <string.h>

/* From the start of `rest`: pages of one mirror, which is returned, that are all guarded. Or else
 * memory that is not. */
static struct kpar_mirror *first_stretch(struct kpar_extent rest, size_t *bytes) {
  KPAR_EACH_MIRROR (mirror, rest) {
    struct kpar_extent run = kpar_first_run(mirror, rest, KPAR_GUARDED);
    if (!kpar_length(run)) continue;
    *bytes = run.start > rest.start ? run.start - rest.start : kpar_length(run);
    return run.start > rest.start ? NULL : mirror;
  }
  *bytes = kpar_length(rest);
  return NULL;
}

static bool is_lent(struct kpar_extent extent) {
  kpar_loans_lock();
  bool lent = kpar_length(kpar_first_lent(kpar_pages_round(extent)));
  kpar_loans_unlock();
  return lent;
}

/* A pointer that is only partly overwritten must not be left half the device's. */
static bool can_write_on_device(const struct kpar_mirror *mirror, struct kpar_extent to) {
  return mirror && !mirror->twin && !kpar_overlap(mirror->tables, to) && !is_lent(to);
}

/* An exported page must be fetched all the same, for its twin. */
static void open_to_overwrite(struct kpar_extent to) {
  if (!kpar_any_exported) kpar_pages_open(kpar_pages_within(to), KPAR_TO_DISCARD);
  kpar_pages_open(to, KPAR_TO_WRITE);
}

/* A fill has no `from`. Returns how many bytes it has done. */
static size_t do_stretch(uintptr_t to, uintptr_t from, int byte, size_t bytes) {
  struct kpar_mirror *target = first_stretch((struct kpar_extent){to, to + bytes}, &bytes);
  struct kpar_mirror *source =
      from ? first_stretch((struct kpar_extent){from, from + bytes}, &bytes) : NULL;
  struct kpar_extent written = {to, to + bytes}, read = {from, from + bytes};
  if (can_write_on_device(target, written) && (!from || (source && !kpar_any_attached(read)))) {
    void *device = kpar_pointer(to + target->shift);
    if (from)
      kpar_backend->move(device, kpar_pointer(from + source->shift), bytes);
    else
      kpar_backend->fill(device, byte, bytes);
    target->used = kpar_memory_turn;
    kpar_pages_hand_over(written);
    return bytes;
  }
  if (from) kpar_pages_open(read, KPAR_TO_READ);
  open_to_overwrite(written);
  if (from)
    kpar_raw_copy(kpar_pointer(to), kpar_pointer(from), bytes);
  else
    memset(kpar_pointer(to), byte, bytes);
  return bytes;
}

/* Parts of a block that nothing uses would cost the host a memset in every step. So the first one
 * gives them to the device. Those that the host does use come back once, and then stay. */
static void guard_whole_fill(struct kpar_extent to) {
  struct kpar_mirror *mirror = kpar_mirror_at(to.start);
  struct kpar_object object;
  if (!can_write_on_device(mirror, to) || kpar_overlap(mirror->filled, to) ||
      !kpar_object_at(to.start, &object))
    return;
  kpar_widen(&mirror->filled, to);
  kpar_find_span(&object);
  kpar_pages_guard(mirror,
                   kpar_pages_within(kpar_common(to, kpar_common(object.span, mirror->range.at))));
}

static bool run(uintptr_t to, uintptr_t from, int byte, size_t bytes) {
  struct kpar_extent written = {to, to + bytes}, read = {from, from ? from + bytes : 0};
  kpar_loans_lock();
  bool guarded = kpar_any_page(written, KPAR_GUARDED) || kpar_any_page(read, KPAR_ON_DEVICE);
  kpar_loans_unlock();
  if (!guarded || kpar_overlap(written, read)) return false;
  int error = errno;
  uintptr_t place = kpar_hooked() ? kpar_calling_place() : 0;
  kpar_memory_lock((struct kpar_task){.call = from ? "memcpy" : "memset"});
  kpar_demand_place = place;
  if (!from) guard_whole_fill(written);
  for (size_t done = 0; done < bytes;)
    done += do_stretch(to + done, from ? from + done : 0, byte, bytes - done);
  kpar_demand_place = 0;
  kpar_memory_unlock();
  errno = error;
  return true;
}

bool kpar_bulk_fill(void *to, int byte, size_t bytes) { return run((uintptr_t)to, 0, byte, bytes); }

bool kpar_bulk_copy(void *to, const void *from, size_t bytes) {
  return from && run((uintptr_t)to, (uintptr_t)from, 0, bytes);
}
