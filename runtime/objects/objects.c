/* From a pointer to the objects that it may belong to. */
#include "objects/objects.h"

#include "core/backend.h"
#include "objects/allocations.h"
#include "objects/blocks.h"
#include "objects/heap.h"
#include "objects/mappings.h"
#include "objects/modules.h"

#include <sys/mman.h>
#include <unistd.h>

struct kpar_range *kpar_residents;

bool kpar_known_object(uintptr_t address, struct kpar_object *object) {
  if (kpar_allocation_at(address, object)) return true;
  const struct kpar_named_range *resident = kpar_range_at(kpar_residents, address);
  if (resident && resident->object.kind != KPAR_OBJECT_SECTION) {
    *object = resident->object;
    return true;
  }
  object->kind = KPAR_OBJECT_BLOCK;
  if (kpar_blocks_find(address, &object->at)) return true;
  object->kind = KPAR_OBJECT_VARIABLE;
  return kpar_static_at(address, &object->at);
}

static const struct kpar_named_range *section_at(uintptr_t address) {
  const struct kpar_named_range *resident = kpar_range_at(kpar_residents, address);
  return resident && resident->object.kind == KPAR_OBJECT_SECTION ? resident : NULL;
}

bool kpar_section_object(uintptr_t address, struct kpar_object *object) {
  const struct kpar_named_range *first = section_at(address), *last = first, *next;
  if (!first) return false;
  while ((next = section_at(first->range.at.start - 1))) first = next;
  while ((next = section_at(last->range.at.end))) last = next;
  *object = (struct kpar_object){{first->range.at.start, last->range.at.end}, KPAR_OBJECT_SECTION};
  return true;
}

/* An unknown object may overlap a section, but never a known object. */
static void clip_by_residents(uintptr_t address, struct kpar_extent *gap) {
  const struct kpar_named_range *other = kpar_range_before(kpar_residents, address);
  while (other && other->range.at.end > gap->start && other->object.kind == KPAR_OBJECT_SECTION)
    other = kpar_range_before(kpar_residents, other->range.at.start);
  if (other) gap->start = kpar_max(gap->start, other->range.at.end);
  other = kpar_range_within(kpar_residents, address, gap->end);
  while (other && other->object.kind == KPAR_OBJECT_SECTION)
    other = kpar_range_within(kpar_residents, other->range.at.end, gap->end);
  if (other) gap->end = other->range.at.start;
}

bool kpar_unknown_object(uintptr_t address, struct kpar_object *object) {
  object->kind = KPAR_OBJECT_GAP;
  if (!kpar_stack_at(address, &object->at) && !kpar_segment_at(address, &object->at)) {
    if (kpar_backend->locate && kpar_backend->locate(address, object)) return true;
    if (!kpar_mapping_at(address, &object->at)) return false;
    object->kind = KPAR_OBJECT_MAPPING;
  }
  kpar_blocks_clip(address, &object->at);
  kpar_statics_clip(address, &object->at);
  clip_by_residents(address, &object->at);
  return true;
}

bool kpar_object_at(uintptr_t address, struct kpar_object *object) {
  return kpar_plausible(address) &&
         (kpar_known_object(address, object) || kpar_section_object(address, object) ||
          kpar_unknown_object(address, object));
}

enum { ITSELF, BEFORE, AFTER };

struct search {
  uintptr_t probes[KPAR_MAX_NEAR];
  struct kpar_object *objects;
  unsigned count;
};

static void try_probes(struct search *search, bool (*find)(uintptr_t, struct kpar_object *)) {
  for (int probe = ITSELF; probe <= AFTER; probe++) {
    uintptr_t address = search->probes[probe];
    bool covered = false;
    for (unsigned i = 0; i < search->count; i++)
      covered |= kpar_holds(search->objects[i].at, address);
    /* No block ends where another starts. */
    covered |= probe == BEFORE && search->count && search->objects->kind == KPAR_OBJECT_BLOCK &&
               kpar_heap_spaced();
    struct kpar_object object;
    if (covered || search->count == KPAR_MAX_NEAR || !find(address, &object)) continue;
    if (search->count && kpar_ordinary(object.kind) != kpar_ordinary(search->objects->kind))
      continue;
    search->objects[search->count++] = object;
    /* It stays where it is, and so do its neighbours. */
    if (!kpar_ordinary(object.kind)) return;
  }
}

static bool mostly_untouched(struct kpar_extent at) {
  enum { SAMPLES = 64 };
  size_t page = (size_t)getpagesize(), touched = 0;
  for (size_t i = 0; i < SAMPLES; i++) {
    unsigned char present = 0;
    uintptr_t address = at.start + kpar_length(at) / SAMPLES * i;
    touched += !mincore(kpar_pointer(address - address % page), 1, &present) && present & 1;
  }
  return touched < SAMPLES / 8;
}

/* One that would fit is sent all the same if kernels may need the GPU for their other memory. */
bool kpar_is_reserve(struct kpar_object object) {
  enum { LARGE = 1 << 30 };
  if (object.kind != KPAR_OBJECT_MAPPING || kpar_length(object.at) < LARGE) return false;
  return kpar_length(object.at) / (size_t)getpagesize() > (size_t)sysconf(_SC_PHYS_PAGES) ||
         (!kpar_allocations_on_device && mostly_untouched(object.at));
}

bool kpar_gpu_only(uintptr_t address) {
  enum { LOWEST_BITS = 32 }; /* the driver maps nothing lower, where most integers are */
  struct kpar_object object;
  return address >> LOWEST_BITS && kpar_plausible(address) &&
         (kpar_known_object(address, &object) || kpar_backend->locate(address, &object)) &&
         object.kind == KPAR_OBJECT_DEVICE;
}

unsigned kpar_objects_near(uintptr_t pointer, size_t element, bool backwards,
                           struct kpar_object objects[KPAR_MAX_NEAR]) {
  if (!kpar_plausible(pointer)) return 0;
  struct search search = {{pointer, pointer - 1, pointer + element}, objects, 0};
  try_probes(&search, kpar_known_object);
  /* Only the allocator's own bytes lie beside a block. */
  for (unsigned i = 0; i < search.count; i++)
    if (objects[i].kind != KPAR_OBJECT_VARIABLE) return search.count;
  /* Resident data would be of no use if its unknown neighbours were always sent with it. */
  if (kpar_range_at(kpar_residents, pointer)) {
    search.count += kpar_section_object(pointer, &objects[search.count]);
    if (!backwards) search.probes[BEFORE] = pointer;
  }
  try_probes(&search, kpar_unknown_object);
  return search.count;
}
