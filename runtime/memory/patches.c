/* Pointers in resident memory. */
#include "memory/patches.h"

#include "memory/mirrors.h"
#include "memory/stages.h"
#include "support/bytes.h"

#include <stdlib.h>
#include <string.h>

enum { CELL = sizeof(void *) };

struct patch {
  uintptr_t address;
  uintptr_t host, device;
  unsigned group;
  bool followed, stored; /* by the launch in progress */
  bool dead;             /* it goes at the next merge */
};

struct patches {
  KPAR_LIST(struct patch) list; /* by address */
};

static struct patches patches;
static size_t live_count;

/* Cells of the device's copy that are to be read or written together. */
struct access {
  uintptr_t address, value;
};
static KPAR_LIST(struct access) accesses;

static struct patch *first_from(uintptr_t address) {
  size_t low = 0, high = patches.list.count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (patches.list.items[middle].address + CELL <= address)
      low = middle + 1;
    else
      high = middle;
  }
  return patches.list.items + low;
}

static struct patch *next_live(struct patch *patch, uintptr_t end) {
  for (; patch < patches.list.items + patches.list.count && patch->address < end; patch++)
    if (!patch->dead) return patch;
  return NULL;
}

#define EACH_PATCH(patch, extent)                                                                  \
  for (struct patch * (patch) = live_count ? next_live(first_from((extent).start), (extent).end)   \
                                           : NULL;                                                 \
       (patch); (patch) = next_live((patch) + 1, (extent).end))

bool kpar_patches_within(struct kpar_extent extent) {
  return live_count && next_live(first_from(extent.start), extent.end);
}

static struct patch *patch_at(uintptr_t cell) {
  EACH_PATCH (patch, ((struct kpar_extent){cell, cell + 1}))
    if (patch->address == cell) return patch;
  return NULL;
}

static KPAR_LIST(struct kpar_mirror *) fetched;

uintptr_t kpar_patches_read(uintptr_t cell) {
  const struct patch *patch = patch_at(cell);
  if (patch) return patch->host;
  if (!kpar_resident_changed(kpar_range_at(kpar_residents, cell)))
    return kpar_load_pointer(kpar_pointer(cell));
  struct kpar_mirror *mirror = kpar_mirror_at(cell);
  struct kpar_extent at = mirror->range.at;
  if (!mirror->image) {
    mirror->image = kpar_zeroed(kpar_length(at) + CELL);
    kpar_fetch_bytes(mirror->image, at.start + mirror->shift, kpar_length(at));
    KPAR_APPEND(fetched) = mirror;
  }
  return kpar_load_pointer(mirror->image + (cell - at.start));
}

void kpar_patches_end_reading(void) {
  KPAR_EACH (mirror, fetched) {
    free((*mirror)->image);
    (*mirror)->image = NULL;
  }
  fetched.count = 0;
}

void kpar_patches_unmask(char *copy, struct kpar_extent extent) {
  EACH_PATCH (patch, extent) {
    struct kpar_extent part =
        kpar_common(extent, (struct kpar_extent){patch->address, patch->address + CELL});
    kpar_raw_copy(copy + (part.start - extent.start),
                  (const char *)&patch->host + (part.start - patch->address), kpar_length(part));
  }
}

/* The accesses from `first` on that lie in one mirror. Returns their end. */
static size_t batch_from(size_t first, struct kpar_extent *hull) {
  hull->start = accesses.items[first].address;
  uintptr_t limit = kpar_mirror_at(hull->start)->range.at.end;
  while (first < accesses.count && accesses.items[first].address < limit) first++;
  hull->end = accesses.items[first - 1].address + CELL;
  return first;
}

/* Each mirror's cells travel as one piece. What lies between them is fetched and sent back. */
static void exchange(bool writing) {
  static struct kpar_pieces all = {.cause = KPAR_COPY_DIRECTIVE},
                            wanted = {.cause = KPAR_COPY_DIRECTIVE};
  all.list.count = wanted.list.count = 0;
  KPAR_SORT(accesses, kpar_by_address);
  for (size_t first = 0, end; first < accesses.count; first = end) {
    struct kpar_extent hull;
    end = batch_from(first, &hull);
    struct kpar_piece piece = kpar_mirror_piece(hull, "(pointers)");
    piece.host = kpar_zeroed(piece.bytes);
    KPAR_APPEND(all.list) = piece;
    if (!writing || piece.bytes != (end - first) * CELL) KPAR_APPEND(wanted.list) = piece;
  }
  kpar_fetch(&wanted);
  size_t next = 0;
  KPAR_EACH (piece, all.list) {
    struct kpar_extent hull;
    for (size_t end = batch_from(next, &hull); next < end; next++) {
      struct access *access = &accesses.items[next];
      char *cell = piece->host + (access->address - hull.start);
      if (writing)
        memcpy(cell, &access->value, CELL);
      else
        memcpy(&access->value, cell, CELL);
    }
  }
  if (writing) kpar_send(&all);
  KPAR_EACH (piece, all.list) free(piece->host);
}

void kpar_patches_flush(void) {
  if (accesses.count) exchange(true);
  accesses.count = 0;
}

static void drop(struct patch *patch) {
  patch->dead = true;
  live_count--;
  kpar_residence_epoch++;
}

static void undo(struct patch *patch) {
  if (patch->device != patch->host)
    KPAR_APPEND(accesses) = (struct access){patch->address, patch->host};
  drop(patch);
}

void kpar_patches_undo(struct kpar_extent extent) {
  EACH_PATCH (patch, extent) undo(patch);
}

void kpar_patches_drop(struct kpar_extent extent) {
  EACH_PATCH (patch, extent) drop(patch);
}

static void merge_cells(void) {
  static struct patches merged;
  merged.list.count = 0;
  size_t old = 0;
  KPAR_EACH (cell, kpar_frame.resident_cells.list) {
    bool current = false;
    for (; old < patches.list.count && patches.list.items[old].address <= cell->address; old++) {
      const struct patch *patch = &patches.list.items[old];
      if (patch->dead) continue;
      if (patch->address < cell->address) KPAR_APPEND(merged.list) = *patch;
      current = patch->address == cell->address && patch->device == cell->device;
    }
    if (!current) KPAR_APPEND(accesses) = (struct access){cell->address, cell->device};
    KPAR_APPEND(merged.list) = (struct patch){
        cell->address, cell->host, cell->device, cell->group, true, cell->stored, false};
  }
  for (; old < patches.list.count; old++)
    if (!patches.list.items[old].dead) KPAR_APPEND(merged.list) = patches.list.items[old];
  struct patches spare = patches;
  patches = merged;
  merged = spare;
  live_count = patches.list.count;
  if (accesses.count) kpar_residence_epoch++;
}

/* Returns false if the touch relies on a patch that another group asked for. */
static bool settle_plain_uses(const struct kpar_touch *touch) {
  bool independent = true;
  EACH_PATCH (patch, touch->at) {
    unsigned use = kpar_layout_plain_use(touch->layout, touch->pointer, patch->address);
    if (!use) continue;
    if (!patch->followed) {
      undo(patch);
      continue;
    }
    patch->stored |= use & KPAR_WRITTEN;
    kpar_frame.stores |= patch->stored;
    independent &= patch->group == touch->group;
  }
  return independent;
}

bool kpar_patches_apply(void) {
  bool independent = true;
  if (kpar_frame.resident_cells.list.count) merge_cells();
  if (!live_count) return true;
  KPAR_EACH (touch, kpar_frame.touches)
    if (touch->layout && touch->flags) independent &= settle_plain_uses(touch);
  if (kpar_frame.resident_cells.list.count)
    KPAR_EACH (patch, patches.list) patch->followed = false;
  kpar_patches_flush();
  return independent;
}

void kpar_patches_collect(void) {
  KPAR_EACH (patch, patches.list) {
    if (patch->stored && !patch->dead) KPAR_APPEND(accesses) = (struct access){patch->address, 0};
    patch->stored = false;
  }
  exchange(false);
  KPAR_EACH (access, accesses) {
    struct patch *patch = patch_at(access->address);
    if (!patch || patch->device == access->value) continue;
    patch->device = access->value;
    patch->host = kpar_host_pointer(access->value);
    kpar_residence_epoch++;
  }
  accesses.count = 0;
}
