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

bool kpar_known_object(uintptr_t address, struct kpar_object *object) {
  struct kpar_object block;
  if (!kpar_allocation_at(address, object))
    return kpar_blocks_find(address, object, true) || kpar_static_at(address, object);
  if (object->kind == KPAR_OBJECT_BLOCK && kpar_blocks_find(address, &block, true)) *object = block;
  return true;
}

bool kpar_unknown_object(uintptr_t address, struct kpar_object *object) {
  *object = (struct kpar_object){.kind = KPAR_OBJECT_GAP};
  if (!kpar_stack_at(address, &object->at) && !kpar_segment_at(address, &object->at)) {
    if (kpar_backend->locate && kpar_backend->locate(address, object)) return true;
    if (!kpar_mapping_at(address, &object->at)) return false;
    object->kind = KPAR_OBJECT_MAPPING;
  }
  /* A thread's stack may itself be a block. */
  bool outside = kpar_blocks_clip(address, &object->at) || object->kind == KPAR_OBJECT_GAP;
  return outside && kpar_statics_clip(address, &object->at);
}

bool kpar_object_at(uintptr_t address, struct kpar_object *object) {
  return kpar_plausible(address) &&
         (kpar_known_object(address, object) || kpar_unknown_object(address, object));
}

enum { ITSELF, BEFORE, AFTER };

struct search {
  uintptr_t probes[AFTER + 1];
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
    if (covered || search->count > AFTER || !find(address, &object)) continue;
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

unsigned kpar_objects_near(uintptr_t pointer, size_t element,
                           struct kpar_object objects[KPAR_MAX_NEAR]) {
  if (!kpar_plausible(pointer)) return 0;
  struct search search = {{pointer, pointer - 1, pointer + element}, objects, 0};
  try_probes(&search, kpar_known_object);
  /* Only the allocator's own bytes lie beside a block. */
  for (unsigned i = 0; i < search.count; i++)
    if (objects[i].kind != KPAR_OBJECT_VARIABLE || objects[i].padded) return search.count;
  try_probes(&search, kpar_unknown_object);
  return search.count;
}

/* A program may place mappings side by side, to make one array. If kpar has not seen it call mmap,
 * only the range that a launch uses can show that. */
static void add_neighbours(struct kpar_object *object, struct kpar_extent used) {
  struct kpar_object next;
  if (object->kind != KPAR_OBJECT_MAPPING || kpar_heap_interposed()) return;
  while (object->at.end < used.end && kpar_object_at(object->at.end, &next) &&
         next.kind == KPAR_OBJECT_MAPPING)
    object->at.end = next.at.end;
  while (object->at.start > used.start && kpar_object_at(object->at.start - 1, &next) &&
         next.kind == KPAR_OBJECT_MAPPING)
    object->at.start = next.at.start;
}

/* The analysis computes some offsets only modulo 2^32, so one that is far off finds no object. */
static bool find_by_use(uintptr_t pointer, struct kpar_extent used, struct kpar_object *object) {
  const uintptr_t far = (uintptr_t)1 << 31;
  uintptr_t middle = used.start + kpar_length(used) / 2;
  if (used.start - pointer + far >= 2 * far || !kpar_object_at(middle, object)) return false;
  add_neighbours(object, used);
  return kpar_length(kpar_common(object->at, used)) > kpar_length(used) / 2;
}

static bool is_listed(const struct kpar_object *objects, unsigned count, struct kpar_object one) {
  for (unsigned i = 0; i < count; i++)
    if (kpar_overlap(objects[i].at, one.at) ||
        kpar_ordinary(objects[i].kind) != kpar_ordinary(one.kind))
      return true;
  return false;
}

/* An object that holds all that is used is the one, wherever the pointer lies. But `used` leaves
 * out most conditions, so it may reach past the object's ends. */
unsigned kpar_objects_used(uintptr_t pointer, size_t element, struct kpar_extent used, bool whole,
                           struct kpar_object objects[KPAR_MAX_NEAR]) {
  struct kpar_object main;
  bool has_main = find_by_use(pointer, used, &main);
  unsigned count =
      has_main && kpar_covers(main.at, used) ? 0 : kpar_objects_near(pointer, element, objects);
  if (has_main && !is_listed(objects, count, main)) objects[count++] = main;
  unsigned kept = 0;
  for (unsigned i = 0; i < count; i++) {
    struct kpar_object object = objects[i];
    if (!kpar_overlap(object.at, used)) continue;
    if (object.kind == KPAR_OBJECT_MAPPING && kept &&
        kpar_covers(objects[kept - 1].at, kpar_common(object.at, used)))
      continue;
    add_neighbours(&object, used);
    if (kpar_ordinary(object.kind) && !(whole && kpar_length(object.span)))
      object.at = kpar_common(object.at, used);
    objects[kept++] = object;
  }
  return kept ? kept : count;
}

static bool covers_most(struct kpar_extent part, struct kpar_extent whole) {
  return kpar_length(kpar_common(part, whole)) > kpar_length(whole) / 2;
}

/* A range that only hangs over its object's end, as a stencil's does, takes in little of the next.
 */
bool kpar_may_mean_another(uintptr_t pointer, size_t element, struct kpar_extent used,
                           const struct kpar_object *objects, unsigned count) {
  enum { SAMPLES = 1024 };
  struct kpar_object object;
  bool is_likely = false, in_gap = count && objects->kind == KPAR_OBJECT_GAP;
  for (unsigned i = 0; i < count; i++) {
    if (!kpar_ordinary(objects[i].kind) || kpar_covers(objects[i].at, used)) return false;
    is_likely |= covers_most(objects[i].at, used);
  }
  if (kpar_known_object(pointer + element, &object) && object.at.start >= pointer) return false;
  if (kpar_known_object(pointer, &object) && object.at.start == pointer) return false;
  for (uintptr_t at = used.start; at < used.end; at += kpar_length(used) / SAMPLES + 1) {
    if (!kpar_known_object(at, &object)) continue;
    /* An object of unknown extent often has variables for neighbours. */
    if (!is_listed(objects, count, object) && !(in_gap && object.kind == KPAR_OBJECT_VARIABLE) &&
        (!is_likely || covers_most(used, object.at)))
      return true;
    at = kpar_max(at, object.at.end - 1);
  }
  return false;
}
