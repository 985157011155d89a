/* Which host bytes are resident, and where their device copies lie. */
#include "coherence/mirrors.h"

#include "core/backend.h"
#include "core/lock.h"
#include "core/state.h"

#include <kpar.h>
#include <stdlib.h>

struct kpar_range *kpar_mirrors;
unsigned long kpar_residence_epoch = 1, kpar_launch_count;
bool kpar_mirrors_lost;
atomic_bool kpar_any_resident;

static struct kpar_side side_of(const struct kpar_store *store) {
  return kpar_device_side(store->text, (uintptr_t)store->memory);
}

static void drop_mirror(struct kpar_mirror *mirror) {
  struct kpar_store *store = mirror->store;
  kpar_range_remove(&kpar_mirrors, &mirror->range);
  kpar_any_resident = kpar_mirrors != NULL;
  free(mirror);
  if (--store->users) return;
  kpar_hook_free(side_of(store), store->mirrored_bytes);
  if (!kpar_mirrors_lost) kpar_backend->release(KPAR_DEVICE, store->memory, store->bytes);
  free(store->text);
  free(store);
}

struct kpar_extent kpar_first_absent(struct kpar_extent extent) {
  const struct kpar_mirror *mirror = kpar_mirror_at(extent.start);
  if (mirror && mirror->resident_bytes == kpar_length(mirror->range.at))
    extent.start = kpar_min(extent.end, mirror->range.at.end);
  KPAR_EACH_RESIDENT (resident, extent) {
    if (resident->range.at.start > extent.start)
      return (struct kpar_extent){extent.start, resident->range.at.start};
    extent.start = kpar_min(extent.end, resident->range.at.end);
  }
  return extent;
}

/* Widens the extents to the mirrors that they overlap, merges them, and keeps those that need a
 * new mirror. */
static size_t plan_mirrors(struct kpar_extent *extents, size_t count) {
  for (size_t i = 0; i < count; i++) {
    const struct kpar_mirror *first = kpar_mirror_at(extents[i].start);
    const struct kpar_mirror *last = kpar_mirror_at(extents[i].end - 1);
    if (first) extents[i].start = first->range.at.start;
    if (last) extents[i].end = last->range.at.end;
  }
  kpar_sort(extents, count, sizeof *extents, kpar_by_address);
  size_t kept = 0;
  for (size_t i = 0; i < count;) {
    struct kpar_extent merged = extents[i];
    for (i++; i < count && extents[i].start < merged.end; i++)
      merged = kpar_hull(merged, extents[i]);
    const struct kpar_mirror *mirror = kpar_mirror_at(merged.start);
    if (!mirror || mirror->range.at.end < merged.end) extents[kept++] = merged;
  }
  return kept;
}

static void absorb(struct kpar_mirror *mirror, struct kpar_mirror *old, const char *text) {
  if (old->exported)
    kpar_task_fail("'%s' must lie beside '%s' on the device, which cannot move because "
                   "kpar_device_pointer has given out its address; make both resident first, with "
                   "one section that spans them",
                   text, old->store->text);
  KPAR_EACH_RESIDENT (resident, old->range.at) {
    uintptr_t start = resident->range.at.start;
    kpar_backend->move(kpar_pointer(start + mirror->shift), kpar_pointer(start + old->shift),
                       kpar_length(resident->range.at));
  }
  mirror->resident_bytes += old->resident_bytes;
  drop_mirror(old);
}

bool kpar_mirrors_cover(struct kpar_extent *extents, size_t count, const char *text) {
  count = plan_mirrors(extents, count);
  if (!count) return true;
  struct kpar_packing packing = {.margin = KPAR_MARGIN};
  size_t mirrored_bytes = 0;
  for (size_t i = 0, padding; i < count; i++) {
    kpar_pack(&packing, extents[i], &padding);
    mirrored_bytes += kpar_length(extents[i]);
  }
  size_t bytes = kpar_packed_bytes(&packing);
  void *memory = kpar_device_allocate(bytes, text);
  if (!memory) return false;
  struct kpar_store *store = kpar_zeroed(sizeof *store);
  *store = (struct kpar_store){memory, bytes, mirrored_bytes, count, kpar_duplicate(text), NULL};
  kpar_hook_allocate(side_of(store), store->mirrored_bytes);

  packing = (struct kpar_packing){.margin = KPAR_MARGIN};
  for (size_t i = 0; i < count; i++) {
    struct kpar_extent at = extents[i];
    struct kpar_mirror *mirror = kpar_zeroed(sizeof *mirror), *old;
    mirror->range.at = at;
    mirror->store = store;
    mirror->shift = (uintptr_t)store->memory + kpar_pack(&packing, at, &mirror->padding) - at.start;
    while ((old = kpar_range_within(kpar_mirrors, at.start, at.end))) absorb(mirror, old, text);
    kpar_range_insert(&kpar_mirrors, &mirror->range);
  }
  kpar_any_resident = true;
  kpar_residence_epoch++;
  return true;
}

struct kpar_resident *kpar_resident_add(struct kpar_extent extent, struct kpar_object object) {
  struct kpar_resident *resident = kpar_zeroed(sizeof *resident);
  *resident = (struct kpar_resident){
      .range.at = extent, .object = object, .turn = kpar_memory_turn, .owner = pthread_self()};
  kpar_range_insert(&kpar_residents, &resident->range);
  kpar_mirror_at(extent.start)->resident_bytes += kpar_length(extent);
  kpar_residence_epoch++;
  return resident;
}

void kpar_resident_split(uintptr_t address) {
  struct kpar_resident *lower = kpar_range_at(kpar_residents, address);
  if (!lower || lower->range.at.start == address) return;
  struct kpar_resident *upper = kpar_zeroed(sizeof *upper);
  *upper = *lower;
  lower->range.at.end = upper->range.at.start = address;
  kpar_range_insert(&kpar_residents, &upper->range);
}

void kpar_resident_remove(struct kpar_resident *resident) {
  struct kpar_mirror *mirror = kpar_mirror_at(resident->range.at.start);
  mirror->resident_bytes -= kpar_length(resident->range.at);
  kpar_range_remove(&kpar_residents, &resident->range);
  free(resident);
  if (!mirror->resident_bytes) drop_mirror(mirror);
  kpar_residence_epoch++;
}

static void refuse_if_lost(const struct kpar_resident *resident) {
  if (resident->lost)
    kpar_task_fail("the program has reset the GPU while '%s' was resident, and what kernels had "
                   "written to it is lost; end its residence, or update the host, before the reset",
                   kpar_mirror_at(resident->range.at.start)->store->text);
}

void kpar_residents_use(struct kpar_extent extent, bool written) {
  KPAR_EACH_RESIDENT (resident, extent) {
    refuse_if_lost(resident);
    resident->written |= written;
  }
}

bool kpar_resident_changed(const struct kpar_resident *resident) {
  refuse_if_lost(resident);
  return !kpar_mirrors_lost && (resident->written || kpar_checking || !kpar_on_gpu() ||
                                kpar_mirror_at(resident->range.at.start)->exported);
}

struct kpar_piece kpar_mirror_piece(struct kpar_extent extent, const char *text) {
  const struct kpar_mirror *mirror = kpar_mirror_at(extent.start);
  return (struct kpar_piece){.device = extent.start + mirror->shift,
                             .host = kpar_pointer(extent.start),
                             .bytes = kpar_length(extent),
                             .padding =
                                 extent.start == mirror->range.at.start ? mirror->padding : 0,
                             .text = text};
}
