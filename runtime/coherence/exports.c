/* Objects whose device address the program has.
 *
 * Nothing tells when a library writes there, so their pages are handed to the device again at every
 * launch, fence and data directive, and round other code's calls of the driver. A page that the
 * host has opened meanwhile may have been written on both sides. The mirror's twin holds what the
 * two last agreed on, so their changes can be told apart and merged, as in TreadMarks (Keleher and
 * others, 1994). */
#include "coherence/exports.h"

#include "coherence/attachments.h"
#include "coherence/mirrors.h"
#include "coherence/transfer.h"
#include "core/backend.h"

#include <stdlib.h>

atomic_bool kpar_any_exported;

static KPAR_LIST(struct kpar_object) exports;
static unsigned long settled; /* the epoch at which the device had all their pages */

static char *twin_of(const struct kpar_mirror *mirror, struct kpar_extent run) {
  return mirror->twin + (run.start - mirror->range.at.start);
}

static void send_run(const struct kpar_mirror *mirror, struct kpar_extent run) {
  struct kpar_piece piece = {.device = run.start + mirror->shift,
                             .host = kpar_pointer(run.start),
                             .bytes = kpar_length(run),
                             .image = twin_of(mirror, run),
                             .text = mirror->text};
  kpar_send(&(struct kpar_pieces){{&piece, 1, 1}, KPAR_COPY_DIRECTIVE});
}

/* Where both have changed a byte, the host's stands. */
static void merge_run(const struct kpar_mirror *mirror, struct kpar_extent run) {
  size_t bytes = kpar_length(run);
  char *host = kpar_pointer(run.start), *twin = twin_of(mirror, run);
  char *device = kpar_resized(NULL, bytes, 1);
  bool differs = false;
  kpar_fetch_bytes(device, run.start + mirror->shift, bytes);
  for (size_t i = 0; i < bytes; i++) {
    if (device[i] != twin[i] && host[i] == twin[i]) host[i] = device[i];
    differs |= host[i] != device[i];
    twin[i] = device[i];
  }
  free(device);
  if (differs) send_run(mirror, run);
}

/* Returns whether all of it could be guarded. */
static bool hand_over(struct kpar_mirror *mirror, const struct kpar_object *object) {
  kpar_pages_send(mirror, object, true, mirror->text, KPAR_COPY_DIRECTIVE);
  kpar_pages_hand_over(object->at);
  return !kpar_any_page(object->at, KPAR_ON_HOST);
}

/* A library may read it without regard for the order of kpar's work, so sends are waited for. */
void kpar_exports_settle(void) {
  if (!exports.count || settled == kpar_page_epoch) return;
  bool all_guarded = true, any_sent = false;
  KPAR_EACH (object, exports) {
    struct kpar_mirror *mirror = kpar_mirror_at(object->at.start);
    KPAR_EACH_RUN (run, mirror, object->at, KPAR_ON_HOST) {
      merge_run(mirror, run);
      any_sent = true;
    }
    all_guarded &= hand_over(mirror, object);
  }
  if (any_sent) kpar_backend->fence();
  settled = all_guarded ? kpar_page_epoch : 0;
}

struct kpar_mirror *kpar_export(struct kpar_object object, const char *text) {
  kpar_exports_settle();
  if (kpar_length(object.span))
    object.at = kpar_hull(object.at, kpar_common(kpar_pages_round(object.at), object.span));
  struct kpar_mirror *mirror = kpar_mirror_for(object.at, object.span, text);
  if (!mirror) return NULL;
  KPAR_EACH (other, exports)
    if (kpar_covers(other->at, object.at)) return mirror;
  if (!mirror->twin) mirror->twin = kpar_zeroed(kpar_length(mirror->range.at));
  kpar_detach(mirror->range.at);
  kpar_attachments_flush();
  hand_over(mirror, &object);
  KPAR_EACH_RUN (run, mirror, object.at, KPAR_ON_HOST) send_run(mirror, run);
  kpar_backend->fence();
  KPAR_APPEND(exports) = object;
  kpar_any_exported = true;
  settled = 0;
  return mirror;
}

void kpar_exports_unguard(struct kpar_extent extent) {
  kpar_exports_settle();
  KPAR_EACH (object, exports)
    if (kpar_overlap(object->span, extent)) object->span = (struct kpar_extent){0};
  kpar_pages_open(kpar_pages_within(extent), KPAR_TO_WRITE);
}

static void unpin_unless_exported(struct kpar_mirror *mirror) {
  KPAR_EACH (object, exports)
    if (kpar_overlap(object->at, mirror->range.at)) return;
  free(mirror->twin);
  mirror->twin = NULL;
}

void kpar_exports_end(struct kpar_extent extent) {
  for (size_t i = exports.count; i-- > 0;) {
    struct kpar_extent at = exports.items[i].at;
    if (!kpar_overlap(at, extent)) continue;
    exports.items[i] = exports.items[--exports.count];
    unpin_unless_exported(kpar_mirror_at(at.start));
  }
  kpar_any_exported = exports.count > 0;
}
