/* Sends what a launch reaches and is not resident, and brings back the bytes that it changed. */
#include "memory/mirrors.h"
#include "memory/stages.h"
#include "refusal.h"
#include "support/bytes.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { IDLE_BYTES = 64 << 20, HUGE_PAGE = 2 << 20, LINE = 64 };

struct parcel {
  struct kpar_piece piece;
  bool written;
  struct kpar_kept *kept;
  const struct kpar_cell *cells, *cells_end; /* the pointers in it */
  char *after; /* where it is fetched to, if it has pointers that may have changed */
};

static KPAR_LIST(struct parcel) parcels; /* by host address */
static struct kpar_pieces pieces = {.cause = KPAR_COPY_AUTOMATIC};

/* Holds the images. */
static struct {
  char *memory;
  size_t bytes;
} arena;

/* Touches that are contiguous, and so travel as one. */
struct stretch {
  struct kpar_extent at;
  unsigned flags;
  bool fragile;
  const char *text;
};

static void add_parcel(const struct kpar_span *span, const struct stretch *stretch,
                       struct kpar_extent at) {
  struct parcel parcel = {.written = stretch->flags & KPAR_WRITTEN, .kept = span->kept};
  parcel.piece = (struct kpar_piece){.device = at.start + span->shift,
                                     .host = kpar_pointer(at.start),
                                     .bytes = kpar_length(at),
                                     .padding = at.start == span->at.start ? span->padding : 0,
                                     .fragile = stretch->fragile,
                                     .text = stretch->text};
  KPAR_APPEND(parcels) = parcel;
}

static void add_stretch(const struct kpar_span *span, const struct stretch *stretch) {
  struct kpar_extent rest = stretch->at, absent;
  while (kpar_length(absent = span->home == KPAR_MIRRORED ? kpar_first_absent(rest) : rest)) {
    add_parcel(span, stretch, absent);
    rest.start = absent.end;
  }
}

static void add_span(const struct kpar_span *span) {
  struct stretch stretch = {0};
  for (size_t rank = span->first; rank < span->end; rank++) {
    const struct kpar_touch *touch = kpar_ordered_touch(rank);
    if (!touch->flags) continue;
    if (span->home == KPAR_MIRRORED)
      KPAR_EACH_RESIDENT (resident, touch->at) {
        if (resident->lost) kpar_resident_changed(resident);
        resident->written |= touch->flags & KPAR_WRITTEN;
      }
    if (!stretch.flags || touch->at.start > stretch.at.end) {
      add_stretch(span, &stretch);
      stretch = (struct stretch){.at = touch->at, .text = kpar_touch_text(touch)};
    }
    stretch.at = kpar_hull(stretch.at, touch->at);
    stretch.flags |= touch->flags;
    stretch.fragile |= touch->kind == KPAR_OBJECT_MAPPING;
  }
  add_stretch(span, &stretch);
}

static void assign_cells(void) {
  if (!kpar_frame.sent_cells.list.count) return;
  const struct kpar_cell *cell = kpar_frame.sent_cells.list.items;
  const struct kpar_cell *end = cell + kpar_frame.sent_cells.list.count;
  KPAR_EACH (parcel, parcels) {
    uintptr_t start = (uintptr_t)parcel->piece.host;
    while (cell < end && cell->address < start) cell++;
    parcel->cells = cell;
    while (cell < end && cell->address + sizeof(void *) <= start + parcel->piece.bytes) cell++;
    parcel->cells_end = cell;
  }
}

static bool has_cells(const struct parcel *parcel) { return parcel->cells != parcel->cells_end; }

static unsigned buffers_of(const struct parcel *parcel) {
  if (has_cells(parcel)) return 1 + parcel->written;
  return parcel->written || parcel->kept;
}

static void free_arena(void) {
  if (arena.memory) munmap(arena.memory, arena.bytes);
  arena.memory = NULL;
  arena.bytes = 0;
}

/* Huge pages, since faulting in small ones would take longer than the transfer. The system may
 * promise more memory than it has, and kill the program once that is used. */
static bool reserve_arena(size_t bytes) {
  if (bytes <= arena.bytes) return true;
  free_arena();
  size_t unit = bytes < HUGE_PAGE ? 4096 : HUGE_PAGE;
  bytes = kpar_round_up(bytes, unit);
  void *memory = MAP_FAILED;
  if (bytes / (size_t)getpagesize() <= (size_t)sysconf(_SC_PHYS_PAGES) / 2)
    memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED)
    return kpar_decline(KPAR_GPU_UNFIT,
                        "out of host memory: %zu bytes are needed to tell what it changes; make "
                        "its arrays resident",
                        bytes);
  if (unit == HUGE_PAGE) madvise(memory, bytes, MADV_HUGEPAGE);
  arena.memory = memory;
  arena.bytes = bytes;
  return true;
}

static bool assign_buffers(void) {
  size_t total = 0;
  KPAR_EACH (parcel, parcels)
    total += buffers_of(parcel) * kpar_round_up(parcel->piece.bytes, LINE);
  if (!reserve_arena(total)) return false;
  size_t offset = 0;
  KPAR_EACH (parcel, parcels) {
    size_t bytes = kpar_round_up(parcel->piece.bytes, LINE);
    unsigned buffers = buffers_of(parcel);
    if (buffers > 0) parcel->piece.image = arena.memory + offset;
    if (buffers > 1) parcel->after = arena.memory + offset + bytes;
    offset += buffers * bytes;
  }
  return true;
}

static size_t offset_of(const struct parcel *parcel, const struct kpar_cell *cell) {
  return cell->address - (uintptr_t)parcel->piece.host;
}

static void prepare_image(struct parcel *parcel) {
  struct kpar_piece *piece = &parcel->piece;
  kpar_piece_read(piece, 0, piece->image, piece->bytes);
  for (const struct kpar_cell *cell = parcel->cells; cell != parcel->cells_end; cell++)
    memcpy(piece->image + offset_of(parcel, cell), &cell->device, sizeof cell->device);
  piece->prepared = true;
}

bool kpar_ship_out(void) {
  parcels.count = pieces.list.count = 0;
  KPAR_EACH (span, kpar_placement.spans) add_span(span);
  if (!parcels.count) return true;
  assign_cells();
  if (!assign_buffers()) return false;
  KPAR_EACH (parcel, parcels) {
    if (has_cells(parcel) || parcel->kept) prepare_image(parcel);
    if (!parcel->kept || kpar_kept_refresh(parcel->kept, parcel->piece.image))
      KPAR_APPEND(pieces.list) = parcel->piece;
  }
  kpar_send(&pieces);
  return true;
}

/* A pointer that changed is stored whole, as the host's; the other bytes as they changed. */
static void unpack(const struct parcel *parcel) {
  const struct kpar_piece *piece = &parcel->piece;
  for (const struct kpar_cell *cell = parcel->cells; cell != parcel->cells_end; cell++) {
    char *after = parcel->after + offset_of(parcel, cell);
    uintptr_t value = kpar_load_pointer(after);
    if (value == cell->device) continue;
    value = kpar_host_pointer(value);
    kpar_raw_copy(kpar_pointer(cell->address), &value, sizeof value);
    memcpy(after, &cell->device, sizeof cell->device);
  }
  kpar_store_changes(piece->host, piece->image, parcel->after, piece->bytes);
}

bool kpar_ship_back(void) {
  pieces.list.count = 0;
  KPAR_EACH (parcel, parcels) {
    struct kpar_piece piece = parcel->piece;
    if (parcel->after) {
      piece.host = parcel->after;
      piece.image = NULL;
    }
    if (parcel->written) KPAR_APPEND(pieces.list) = piece;
  }
  kpar_fetch(&pieces);
  KPAR_EACH (parcel, parcels)
    if (parcel->after) unpack(parcel);
  if (arena.bytes > IDLE_BYTES) free_arena();
  return pieces.list.count > 0;
}
