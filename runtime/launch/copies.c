/* Sends what a launch reaches and cannot guard, and brings back the bytes that it changed.
 *
 * Other threads, or MPI, may write to the rest of a block meanwhile, so copying it back whole would
 * undo their work. An image of what was sent stays on the host, and only bytes that differ from it
 * are stored. Pointers are translated in the image, never in the program's own memory. */
#include "coherence/names.h"
#include "coherence/read_only.h"
#include "coherence/residence.h"
#include "core/lock.h"
#include "core/refusal.h"
#include "launch/steps.h"
#include "objects/mappings.h"
#include "support/bytes.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { IDLE_BYTES = 64 << 20, HUGE_PAGE = 2 << 20, LINE = 64 };

/* Accesses that are contiguous, and so travel as one. */
struct stretch {
  struct kpar_extent at;
  unsigned flags;
  bool fragile;
  const char *text;
};

static void add_copy(struct kpar_launch_context *context, const struct kpar_cluster *cluster,
                     const struct stretch *stretch, struct kpar_extent at) {
  struct kpar_copy copy = {.written = stretch->flags & KPAR_WRITTEN,
                           .read_only = cluster->read_only};
  copy.piece = (struct kpar_piece){.device = at.start + cluster->shift,
                                   .host = kpar_pointer(at.start),
                                   .bytes = kpar_length(at),
                                   .padding = at.start == cluster->at.start ? cluster->padding : 0,
                                   .fragile = stretch->fragile,
                                   .text = stretch->text};
  KPAR_APPEND(context->copies) = copy;
}

static void add_stretch(struct kpar_launch_context *context, const struct kpar_cluster *cluster,
                        const struct stretch *stretch) {
  if (cluster->home == KPAR_MIRRORED) {
    const struct kpar_mirror *mirror = kpar_mirror_at(cluster->at.start);
    KPAR_EACH_RUN (run, mirror, stretch->at, KPAR_ON_HOST) add_copy(context, cluster, stretch, run);
  } else if (kpar_length(stretch->at)) {
    add_copy(context, cluster, stretch, stretch->at);
  }
}

static void add_cluster(struct kpar_launch_context *context, const struct kpar_cluster *cluster) {
  struct stretch stretch = {0};
  for (size_t rank = cluster->first; rank < cluster->end; rank++) {
    const struct kpar_access *access = kpar_access_by_address(context, rank);
    if (!access->flags) continue;
    if (!stretch.flags || access->object.at.start > stretch.at.end) {
      add_stretch(context, cluster, &stretch);
      stretch =
          (struct stretch){.at = access->object.at, .text = kpar_access_text(context, access)};
    }
    stretch.at = kpar_hull(stretch.at, access->object.at);
    stretch.flags |= access->flags;
    stretch.fragile |= access->object.kind == KPAR_OBJECT_MAPPING;
  }
  add_stretch(context, cluster, &stretch);
}

static void assign_slots(struct kpar_launch_context *context) {
  if (!context->sent_slots.list.count) return;
  const struct kpar_slot *slot = context->sent_slots.list.items;
  const struct kpar_slot *end = slot + context->sent_slots.list.count;
  KPAR_EACH (copy, context->copies) {
    uintptr_t start = (uintptr_t)copy->piece.host;
    while (slot < end && slot->address < start) slot++;
    copy->slots = slot;
    while (slot < end && slot->address + sizeof(void *) <= start + copy->piece.bytes) slot++;
    copy->slots_end = slot;
  }
}

static bool has_slots(const struct kpar_copy *copy) { return copy->slots != copy->slots_end; }

static unsigned buffers_of(const struct kpar_copy *copy) {
  if (has_slots(copy)) return 1 + copy->written;
  return copy->written || copy->read_only;
}

static void free_images(struct kpar_launch_context *context) {
  if (context->images) munmap(context->images, context->image_bytes);
  context->images = NULL;
  context->image_bytes = 0;
}

/* Huge pages, since faulting in small ones would take longer than the transfer. The system may
 * promise more memory than it has, and kill the program once that is used. */
static bool reserve_images(struct kpar_launch_context *context, size_t bytes) {
  if (bytes <= context->image_bytes) return true;
  free_images(context);
  size_t unit = bytes < HUGE_PAGE ? 4096 : HUGE_PAGE;
  bytes = kpar_round_up(bytes, unit);
  void *memory = MAP_FAILED;
  if (bytes / (size_t)getpagesize() <= (size_t)sysconf(_SC_PHYS_PAGES) / 2)
    memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED)
    return kpar_decline(KPAR_GPU_UNFIT,
                        "out of host memory: %zu bytes are needed to tell what it changes", bytes);
  if (unit == HUGE_PAGE) madvise(memory, bytes, MADV_HUGEPAGE);
  context->images = memory;
  context->image_bytes = bytes;
  return true;
}

static bool assign_buffers(struct kpar_launch_context *context) {
  size_t total = 0;
  KPAR_EACH (copy, context->copies)
    total += buffers_of(copy) * kpar_round_up(copy->piece.bytes, LINE);
  if (!reserve_images(context, total)) return false;
  size_t offset = 0;
  KPAR_EACH (copy, context->copies) {
    size_t bytes = kpar_round_up(copy->piece.bytes, LINE);
    unsigned buffers = buffers_of(copy);
    if (buffers > 0) copy->piece.image = context->images + offset;
    if (buffers > 1) copy->after = context->images + offset + bytes;
    offset += buffers * bytes;
  }
  return true;
}

static size_t offset_of(const struct kpar_copy *copy, const struct kpar_slot *slot) {
  return slot->address - (uintptr_t)copy->piece.host;
}

static void prepare_image(struct kpar_copy *copy) {
  struct kpar_piece *piece = &copy->piece;
  kpar_piece_read(piece, 0, piece->image, piece->bytes);
  for (const struct kpar_slot *slot = copy->slots; slot != copy->slots_end; slot++)
    memcpy(piece->image + offset_of(copy, slot), &slot->device, sizeof slot->device);
  piece->prepared = true;
}

bool kpar_copy_in(struct kpar_launch_context *context) {
  context->copies.count = context->pieces.list.count = 0;
  KPAR_EACH (cluster, context->clusters) add_cluster(context, cluster);
  if (!context->copies.count) return true;
  context->pieces.cause = KPAR_COPY_AUTOMATIC;
  assign_slots(context);
  if (!assign_buffers(context)) return false;
  KPAR_EACH (copy, context->copies) {
    if (has_slots(copy) || copy->read_only) prepare_image(copy);
    if (!copy->read_only || kpar_read_only_refresh(copy->read_only, copy->piece.image))
      KPAR_APPEND(context->pieces.list) = copy->piece;
  }
  kpar_send(&context->pieces);
  return true;
}

/* A pointer that changed is stored whole, as the host's; the other bytes as they changed. */
static void unpack(struct kpar_launch_context *context, const struct kpar_copy *copy) {
  const struct kpar_piece *piece = &copy->piece;
  for (const struct kpar_slot *slot = copy->slots; slot != copy->slots_end; slot++) {
    char *after = copy->after + offset_of(copy, slot);
    uintptr_t value = kpar_load_pointer(after);
    if (value == slot->device) continue;
    value = kpar_host_pointer(context, value);
    kpar_raw_copy(kpar_pointer(slot->address), &value, sizeof value);
    memcpy(after, &slot->device, sizeof slot->device);
  }
  kpar_store_changes(piece->host, piece->image, copy->after, piece->bytes);
}

/* A directive asks for speed, but on the stack only whole pages of a large array can be guarded. */
static void note_round_trip(const struct kpar_piece *piece) {
  enum { MANY = 2000 };
  static unsigned count;
  struct kpar_extent stack;
  if (count < MANY && kpar_length(kpar_named_at((uintptr_t)piece->host)) &&
      kpar_stack_at((uintptr_t)piece->host, &stack) && ++count == MANY && !kpar_residence_explain())
    kpar_task_warn(
        "'%s' lies on the stack, so every launch copies its ends and waits; make it static, "
        "or use malloc",
        piece->text);
}

bool kpar_copy_out(struct kpar_launch_context *context) {
  context->pieces.list.count = 0;
  KPAR_EACH (copy, context->copies) {
    struct kpar_piece piece = copy->piece;
    if (copy->after) {
      piece.host = copy->after;
      piece.image = NULL;
    }
    if (!copy->written) continue;
    note_round_trip(&copy->piece);
    KPAR_APPEND(context->pieces.list) = piece;
  }
  kpar_fetch(&context->pieces);
  KPAR_EACH (copy, context->copies)
    if (copy->after) unpack(context, copy);
  if (context->image_bytes > IDLE_BYTES) free_images(context);
  return context->pieces.list.count > 0;
}
