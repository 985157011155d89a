/* Follows pointers from the roots of a launch, as far as the kernel's shapes lead.
 *
 * It is the mark phase of a conservative garbage collector. Each pointer is traced to the objects
 * that it may belong to, and each of those becomes an access. The shape tells where in it further
 * pointers lie; those are slots, and are followed in turn. Nothing tells how long a table on the
 * stack is, so the words past its likely end are followed too, but as doubtful ones.
 *
 * Where a pointer enters memory that can stay on the device, all that lies beyond is walked as
 * one group, apart from the rest, so that the cache can stand for it at later launches. */
#include "coherence/residence.h"
#include "core/refusal.h"
#include "launch/steps.h"
#include "objects/heap.h"
#include "objects/mappings.h"
#include "objects/objects.h"
#include "objects/sections.h"
#include "support/bytes.h"

#include <stdlib.h>
#include <string.h>

/* Only so many pointers of each root are looked up, and may start a group. Groups are walked apart,
 * so many of them could repeat much work; and the rows of a table would flood the cache. */
enum { MAX_GROUPS = 32 };

enum { WINDOW = 4096 };

struct walk {
  struct kpar_launch_context *context;
  bool with_cache;
  unsigned root, group;
  unsigned tries; /* pointers of this root so far, outside groups */
  size_t seen_count;
  uintptr_t window_start; /* 0, or the page of a mapping that `window` holds */
  char window[WINDOW + sizeof(void *)];
};

/* How a pointer is translated: by the shift of an access, once that is placed, or else by `shift`.
 */
struct destination {
  bool found;
  size_t access;
  uintptr_t shift;
};

static const struct destination nowhere = {false, KPAR_NO_ACCESS, 0};

static struct kpar_access *access_at(const struct walk *walk, size_t index) {
  return &walk->context->accesses.items[index];
}

static const char *root_text(const struct walk *walk) {
  return walk->context->roots.items[walk->root].argument->text;
}

/* Each access is made once. */

struct kpar_seen {
  unsigned long walk; /* the slot is empty unless this is the current one */
  size_t access;
};

static uintptr_t phase_of(const struct kpar_access *access) {
  return access->layout->uniform ? access->pointer % access->layout->element : access->pointer;
}

static bool alike(const struct kpar_access *a, const struct kpar_access *b) {
  return a->object.at.start == b->object.at.start && a->object.at.end == b->object.at.end &&
         a->layout == b->layout && phase_of(a) == phase_of(b) && a->root == b->root &&
         a->group == b->group && a->doubtful == b->doubtful;
}

static struct kpar_seen *find_seen(const struct walk *walk, const struct kpar_access *access) {
  const struct kpar_launch_context *context = walk->context;
  size_t hash =
      kpar_mix(access->object.at.start + kpar_mix((uintptr_t)access->layout + phase_of(access)));
  for (;; hash++) {
    struct kpar_seen *seen = &context->seen[hash & (context->seen_slots - 1)];
    if (seen->walk != context->walks || alike(access_at(walk, seen->access), access)) return seen;
  }
}

static void widen_seen(const struct walk *walk) {
  struct kpar_launch_context *context = walk->context;
  struct kpar_seen *old = context->seen;
  size_t old_slots = context->seen_slots;
  context->seen_slots = kpar_max(4 * old_slots, 256);
  context->seen = kpar_zeroed(context->seen_slots * sizeof *old);
  for (size_t i = 0; i < old_slots; i++)
    if (old[i].walk == context->walks) *find_seen(walk, access_at(walk, old[i].access)) = old[i];
  free(old);
}

static size_t append(const struct walk *walk, struct kpar_access access) {
  struct kpar_launch_context *context = walk->context;
  access.root = walk->root;
  access.group = walk->group;
  context->found.shares |= access.object.kind == KPAR_OBJECT_SHARED && access.flags;
  KPAR_APPEND(context->accesses) = access;
  return context->accesses.count - 1;
}

static size_t append_once(struct walk *walk, struct kpar_access access) {
  struct kpar_launch_context *context = walk->context;
  access.root = walk->root;
  access.group = walk->group;
  if (2 * walk->seen_count >= context->seen_slots) widen_seen(walk);
  struct kpar_seen *seen = find_seen(walk, &access);
  if (seen->walk == context->walks) return seen->access;
  *seen = (struct kpar_seen){context->walks, append(walk, access)};
  walk->seen_count++;
  if (access.layout->pointers && kpar_ordinary(access.object.kind))
    KPAR_APPEND(context->pending) = seen->access;
  else if (access.layout->pointers)
    context->found.opaque = true;
  return seen->access;
}

/* From a pointer to its accesses. */

static void decline(const struct walk *walk, const char *text, const char *why) {
  struct kpar_launch_context *context = walk->context;
  if (context->purpose == KPAR_TO_SEND && !context->found.unsuited)
    kpar_decline(KPAR_KERNEL_UNSUITED, "'%s' %s", text, why);
  context->found.unsuited = true;
}

static bool may_start_group(const struct walk *walk, bool doubtful) {
  return walk->tries <= MAX_GROUPS && !doubtful && !walk->group && !walk->context->found.narrow &&
         walk->context->purpose == KPAR_TO_SEND;
}

static inline bool recall(struct walk *walk, struct kpar_cache_key key, bool doubtful,
                          struct destination *destination) {
  walk->tries += !walk->group && !doubtful;
  if (!may_start_group(walk, doubtful) || !walk->with_cache ||
      !kpar_cache_find(walk->context, key, walk->root, &destination->shift))
    return false;
  destination->found = walk->context->found.cached = true;
  return true;
}

/* Several objects must keep their distances, so one more access spans them all. */
static size_t append_all(struct walk *walk, const struct kpar_access *accesses, unsigned count) {
  if (count == 1) return append_once(walk, *accesses);
  struct kpar_access hull = {.object = {.at = accesses->object.at, .kind = accesses->object.kind},
                             .pointer = accesses->pointer};
  for (unsigned i = 0; i < count; i++) {
    append_once(walk, accesses[i]);
    hull.object.at = kpar_hull(hull.object.at, accesses[i].object.at);
  }
  return append(walk, hull);
}

static void follow_pending(struct walk *walk, size_t floor);

static size_t walk_group(struct walk *walk, struct kpar_cache_key key,
                         const struct kpar_access *accesses, unsigned count) {
  struct kpar_launch_context *context = walk->context;
  size_t floor = context->pending.count;
  KPAR_APPEND(context->groups) = (struct kpar_group){.key = key, .first = context->accesses.count};
  walk->group = (unsigned)context->groups.count;
  size_t entry = append_all(walk, accesses, count);
  follow_pending(walk, floor);
  struct kpar_group *group = &context->groups.items[walk->group - 1];
  group->entry = entry;
  group->end = context->accesses.count;
  walk->group = 0;
  return entry;
}

static struct destination reach(struct walk *walk, struct kpar_cache_key key,
                                const struct kpar_layout *layout, const struct kpar_object *objects,
                                unsigned count, bool doubtful) {
  struct kpar_access accesses[KPAR_MAX_NEAR];
  bool grouped = may_start_group(walk, doubtful);
  for (unsigned i = 0; i < count; i++) {
    struct kpar_access *access = &accesses[i];
    *access = (struct kpar_access){.object = objects[i],
                                   .pointer = key.pointer,
                                   .layout = layout,
                                   .flags = layout->flags,
                                   .doubtful = doubtful};
    if (!layout->open)
      access->object.at = (struct kpar_extent){
          key.pointer, kpar_min(objects[i].at.end, key.pointer + layout->used_bytes)};
    kpar_find_span(&access->object);
    access->restless =
        may_start_group(walk, false) && kpar_is_restless(access->object.at, access->flags);
    grouped = grouped && kpar_can_stay(access);
  }
  if (layout->address_seen && kpar_ordinary(objects->kind))
    decline(walk, root_text(walk), "leads to addresses that it also uses as numbers or bytes");
  size_t access =
      grouped ? walk_group(walk, key, accesses, count) : append_all(walk, accesses, count);
  return (struct destination){true, access, 0};
}

static void note_stray(struct kpar_strays *strays, uintptr_t pointer, const char *text) {
  for (unsigned i = 0; i < strays->count; i++)
    if (strays->items[i].text == text) return;
  if (strays->count < KPAR_MAX_STRAYS)
    strays->items[strays->count++] = (struct kpar_stray){text, pointer};
}

/* The kernel may use a pointer that the walk does not follow. */
static struct destination give_up(const struct walk *walk) {
  walk->context->found.opaque = true;
  if (walk->group) walk->context->groups.items[walk->group - 1].loose = true;
  return nowhere;
}

/* Garbage may point anywhere, and some of the process's mappings are vast. */
static bool worth_a_look(const struct walk *walk, uintptr_t pointer,
                         const struct kpar_layout *layout) {
  struct kpar_object object;
  size_t element = layout->element;
  const long *range = kpar_range_of(walk->context, layout->shape);
  if (range && kpar_known_object(pointer + (uintptr_t)((range[0] + range[1]) / 2), &object))
    return true;
  return kpar_stack_at(pointer, &object.at) || kpar_known_object(pointer, &object) ||
         kpar_known_object(pointer - 1, &object) || kpar_known_object(pointer + element, &object) ||
         kpar_in_own_data(pointer);
}

static struct kpar_extent used_by(uintptr_t pointer, const long *range) {
  struct kpar_extent used = {pointer + (uintptr_t)range[0], pointer + (uintptr_t)range[1]};
  return (struct kpar_extent){used.start > used.end ? 0 : used.start, used.end};
}

/* What a group stands for must hold whatever the ranges are, but for that of its key. So there a
 * range only helps to find the object. `text` is null if the pointer may be garbage. */
static unsigned find_objects(const struct walk *walk, struct kpar_cache_key key,
                             const struct kpar_layout *layout, const char *text,
                             struct kpar_object objects[KPAR_MAX_NEAR]) {
  if (!layout->open) return kpar_object_at(key.pointer, objects);
  size_t element = kpar_max(layout->element, layout->shape->row_size);
  const long *range = kpar_range_of(walk->context, layout->shape);
  if (!range) {
    unsigned count = kpar_objects_near(key.pointer, element, objects);
    if (count && objects->kind == KPAR_OBJECT_MAPPING && !kpar_heap_tracked())
      kpar_residence_explain(); /* it may be the whole heap */
    return count;
  }
  struct kpar_extent used = used_by(key.pointer, range);
  bool whole = walk->group || (layout->pointers && !kpar_lacks_room(walk->context));
  unsigned count = kpar_objects_used(key.pointer, element, used, whole, objects);
  if (text && kpar_may_mean_another(key.pointer, element, used, objects, count))
    decline(walk, text, "is an offset pointer, and it is not clear which object it is meant for");
  return count;
}

static inline struct kpar_cache_key key_for(const struct walk *walk, uintptr_t pointer,
                                            const struct kpar_shape *shape, size_t bytes) {
  const long *range = kpar_range_of(walk->context, shape);
  if (!range || ((shape->target || shape->part_count) && kpar_layout_of(shape, false)->pointers))
    return (struct kpar_cache_key){pointer, shape, bytes, 0, 0};
  return (struct kpar_cache_key){pointer, shape, bytes, range[0], range[1]};
}

/* A table is taken whole, so that the cache can stand for it at any range. But in a block that also
 * holds the rows, as an arena does, their data would pass for slots. One entry serves as a sample.
 */
static bool holds_own_rows(const struct kpar_object *object, uintptr_t pointer,
                           const struct kpar_layout *layout, const long *range) {
  long middle = (range[0] + range[1]) / 2;
  uintptr_t element = pointer + (uintptr_t)(middle - middle % (long)layout->element), row;
  KPAR_EACH (field, layout->fields) {
    struct kpar_extent slot = {element + field->offset, element + field->offset + sizeof row};
    if (!field->target || !kpar_covers(object->at, slot)) continue;
    kpar_read_current(&row, slot);
    if (kpar_holds(object->at, row)) return true;
  }
  return false;
}

/* Null unless the layout is that of a table whose entries in use are known. */
static const long *table_range(const struct walk *walk, const struct kpar_layout *layout) {
  return layout->pointers && layout->open && !walk->group && walk->context->purpose == KPAR_TO_SEND
             ? kpar_range_of(walk->context, layout->shape)
             : NULL;
}

/* Narrows such a table, and its key, to the range. */
static bool narrow_arena(const struct walk *walk, struct kpar_cache_key *key,
                         const struct kpar_layout *layout, struct kpar_object *object) {
  const long *range = table_range(walk, layout);
  if (!range || !kpar_length(object->span) || !holds_own_rows(object, key->pointer, layout, range))
    return false;
  key->low = range[0], key->high = range[1];
  object->at = kpar_common(object->at, used_by(key->pointer, range));
  return true;
}

/* Nor is a table worth taking whole for a few of its rows, until the kernel's narrow walks, for
 * which the cache cannot stand, have cost as much as one walk of it all. */
static void narrow_table(const struct walk *walk, uintptr_t pointer,
                         const struct kpar_layout *layout, struct kpar_extent *table) {
  struct kpar_launch_context *context = walk->context;
  const long *range = table_range(walk, layout);
  struct kpar_extent used =
      range ? kpar_common(*table, used_by(pointer, range)) : (struct kpar_extent){0};
  bool is_little_used = kpar_length(used) <= kpar_length(*table) / 2 &&
                        context->kernel->narrow_work * layout->element < kpar_length(*table);
  if (!kpar_length(used) || !(is_little_used || kpar_lacks_room(context))) return;
  context->found.narrow = true;
  *table = used;
}

static struct destination trace(struct walk *walk, struct kpar_cache_key key,
                                const struct kpar_layout *layout, const char *text, bool doubtful) {
  struct kpar_object objects[KPAR_MAX_NEAR];
  bool plausible = kpar_plausible(key.pointer);
  unsigned count = 0;
  if (plausible && (!doubtful || worth_a_look(walk, key.pointer, layout)))
    count = find_objects(walk, key, layout, doubtful ? NULL : text, objects);
  if (!count) {
    if (layout->flags && !doubtful)
      note_stray(&walk->context->parameters.strays, key.pointer, text);
    return layout->flags && plausible ? give_up(walk) : nowhere;
  }
  for (unsigned i = 0; layout->open && i < count; i++) {
    if (!kpar_is_reserve(objects[i])) continue;
    if (layout->flags) decline(walk, text, "points into a vast mapping, of which little is in use");
    return give_up(walk);
  }
  struct destination cached = nowhere;
  if (count == 1 && narrow_arena(walk, &key, layout, objects)) {
    if (recall(walk, key, doubtful, &cached)) return cached;
  } else if (count == 1 && kpar_length(objects->span)) {
    narrow_table(walk, key.pointer, layout, &objects->at);
  }
  return reach(walk, key, layout, objects, count, doubtful);
}

static struct kpar_slot slot_for(uintptr_t address, uintptr_t pointer,
                                 struct destination destination) {
  return (struct kpar_slot){.address = address,
                            .host = pointer,
                            .device = pointer + destination.shift,
                            .access = destination.access};
}

/* From an access to the pointers in it. */

/* The slots of one field of one access. */
struct scan {
  struct walk *walk;
  struct kpar_access access;
  const struct kpar_layout *target;
  struct kpar_extent trusted;
  bool is_open; /* to the host */
};

static const char *text_of(const struct walk *walk, const struct kpar_field *field) {
  return field->text ? field->text : root_text(walk);
}

/* A careful copy is a system call, so it takes a page of slots at once. */
static uintptr_t load_slot(struct walk *walk, uintptr_t address, enum kpar_object_kind kind) {
  if (kind != KPAR_OBJECT_MAPPING) return kpar_load_pointer(kpar_pointer(address));
  uintptr_t offset = address % WINDOW, start = address - offset;
  if (walk->window_start != start) kpar_careful_copy(walk->window, kpar_pointer(start), WINDOW);
  walk->window_start = start;
  /* The next page may be unreadable, unless the slot reaches into it. */
  if (offset + sizeof(void *) > WINDOW)
    kpar_careful_copy(walk->window + WINDOW, kpar_pointer(start + WINDOW), sizeof(void *));
  return kpar_load_pointer(walk->window + offset);
}

static struct destination follow_slot(const struct scan *scan, uintptr_t pointer,
                                      const struct kpar_field *field, bool doubtful) {
  if (!pointer) return nowhere;
  doubtful |= kpar_heap_debris(pointer) && !worth_a_look(scan->walk, pointer, scan->target);
  struct kpar_cache_key key = key_for(scan->walk, pointer, field->target, 0);
  struct destination cached = nowhere;
  if (recall(scan->walk, key, doubtful, &cached)) return cached;
  return trace(scan->walk, key, scan->target, text_of(scan->walk, field), doubtful);
}

/* An attached pointer is known without a fetch. */
static uintptr_t read_slot(struct scan *scan, uintptr_t address) {
  uintptr_t pointer;
  if (kpar_attached_pointer(address, &pointer)) return pointer;
  if (!scan->is_open) kpar_pages_open(scan->access.object.at, KPAR_TO_READ);
  scan->is_open = true;
  return load_slot(scan->walk, address, scan->access.object.kind);
}

static void visit_slot(void *argument, const struct kpar_field *field, uintptr_t address) {
  struct scan *scan = argument;
  struct walk *walk = scan->walk;
  struct kpar_launch_context *context = walk->context;
  context->found.visits++;
  bool doubtful = !kpar_holds(scan->trusted, address) || !(field->flags & KPAR_READ);
  if (context->purpose == KPAR_TO_VET) {
    if (!doubtful && !(field->period && kpar_inexact(scan->access.object.kind)))
      follow_slot(scan, read_slot(scan, address), field, false);
    return;
  }
  uintptr_t pointer = read_slot(scan, address);
  struct destination destination = follow_slot(scan, pointer, field, doubtful);
  struct kpar_slot slot = slot_for(address, pointer, destination);
  slot.group = walk->group;
  slot.stored = field->flags & KPAR_WRITTEN;
  context->found.stores |= slot.stored;
  /* A table may share its block with the rows, whose data then passes for slots. */
  bool may_stay = kpar_length(scan->access.object.span);
  if (!destination.found && !slot.stored && (!may_stay || (pointer && !kpar_plausible(pointer)))) {
    if (may_stay)
      kpar_widen(&scan->access.garbage, (struct kpar_extent){address, address + sizeof pointer});
    return;
  }
  context->found.awkward |= kpar_page_of(address) != kpar_page_of(address + sizeof pointer - 1);
  KPAR_APPEND(context->slots.list) = slot;
}

static bool may_be_entry(struct scan *scan, uintptr_t address) {
  const struct kpar_access *table = &scan->access;
  if (address < table->object.at.start || address + sizeof(void *) > table->object.at.end)
    return false;
  uintptr_t value = read_slot(scan, address);
  enum { MARKS = 16 }; /* an unused entry is null, or a number such as -1 */
  return value + MARKS <= (uintptr_t)2 * MARKS || kpar_plausible(value);
}

/* A table of unknown extent probably ends at the first word that is no pointer. Words beyond are
 * still followed, but only into known objects and the program's own data. */
static struct kpar_extent trusted_part(struct scan *scan, const struct kpar_field *field) {
  const struct kpar_access *table = &scan->access;
  if (table->doubtful) return (struct kpar_extent){0};
  if (!kpar_inexact(table->object.kind) || !field->period) return table->object.at;
  struct kpar_extent part = {table->pointer + field->offset, table->pointer + field->offset};
  while (may_be_entry(scan, part.start - field->period)) part.start -= field->period;
  while (may_be_entry(scan, part.end)) part.end += field->period;
  return part;
}

static void follow_pending(struct walk *walk, size_t floor) {
  struct kpar_launch_context *context = walk->context;
  while (context->pending.count > floor) {
    size_t index = context->pending.items[--context->pending.count];
    struct scan scan = {.walk = walk, .access = *access_at(walk, index)};
    KPAR_EACH (field, scan.access.layout->fields) {
      if (!field->target) continue;
      scan.target = kpar_layout_of(field->target, false);
      scan.trusted = trusted_part(&scan, field);
      kpar_field_each(field, scan.access.pointer, scan.access.object.at, visit_slot, &scan);
    }
    access_at(walk, index)->garbage = scan.access.garbage;
  }
}

/* The roots. */

static inline void follow_value(struct walk *walk, size_t offset, const struct kpar_shape *target,
                                const char *text) {
  struct kpar_launch_context *context = walk->context;
  uintptr_t pointer;
  memcpy(&pointer, context->values.items + offset, sizeof pointer);
  struct kpar_cache_key key = key_for(walk, pointer, target, 0);
  struct destination destination = nowhere;
  if (!recall(walk, key, false, &destination))
    destination =
        trace(walk, key, kpar_layout_of(target, false), text ? text : root_text(walk), false);
  KPAR_APPEND(context->value_slots.list) = slot_for(offset, pointer, destination);
}

static void visit_value(void *argument, const struct kpar_field *field, uintptr_t address) {
  struct walk *walk = argument;
  follow_value(walk, address - (uintptr_t)walk->context->values.items, field->target, field->text);
}

/* A pointer, or a struct that holds some. */
static void walk_value(struct walk *walk, const struct kpar_root *root) {
  const struct kpar_shape *shape = root->argument->shape;
  if (shape->target && !shape->part_count && shape->size == root->bytes) {
    follow_value(walk, root->value, shape->target, shape->text);
    return;
  }
  uintptr_t start = (uintptr_t)kpar_root_value(walk->context, root);
  const struct kpar_layout *layout = kpar_layout_of(shape, false);
  KPAR_EACH (field, layout->fields)
    if (field->target)
      kpar_field_each(field, start, (struct kpar_extent){start, start + root->bytes}, visit_value,
                      walk);
}

/* A loop may never update its target, which then need not exist: zeros take its place. */
static struct kpar_object find_operand(const struct walk *walk, struct kpar_root *root,
                                       size_t bytes) {
  uintptr_t start = (uintptr_t)root->operand.address;
  struct kpar_object object = {.kind = KPAR_OBJECT_GAP};
  if (kpar_stack_at(start, &object.at) || kpar_object_at(start, &object)) return object;
  if (!kpar_can_read(start))
    root->operand.address = KPAR_APPEND(walk->context->zeros) = kpar_zeroed(bytes);
  return (struct kpar_object){.kind = KPAR_OBJECT_GAP};
}

/* An array target need not be a variable. Static memory that a kernel names is the program's data,
 * even if no file with directives defines it. */
static struct kpar_object named_part(struct kpar_object object, struct kpar_cache_key key) {
  struct kpar_extent named = {key.pointer, key.pointer + key.bytes - 1}, home;
  if (object.kind == KPAR_OBJECT_GAP && !kpar_stack_at(named.start, &home) &&
      kpar_length(named) >= KPAR_SMALLEST_SECTION && kpar_is_variable_data(named))
    kpar_residence_enter(named, NULL);
  if (!kpar_covers(object.at, named)) object = (struct kpar_object){.kind = KPAR_OBJECT_GAP};
  struct kpar_extent used =
      kpar_common(named, (struct kpar_extent){key.pointer + (uintptr_t)(key.low > 0 ? key.low : 0),
                                              key.pointer + (uintptr_t)key.high});
  object.at = key.high > 0 && kpar_length(used) ? used : named;
  if (object.kind != KPAR_OBJECT_BLOCK) object.kind = KPAR_OBJECT_VARIABLE;
  return object;
}

static void walk_object(struct walk *walk, struct kpar_root *root) {
  const struct kpar_shape *shape = root->argument->shape;
  size_t bytes = root->operand.bytes;
  struct kpar_cache_key key = key_for(walk, (uintptr_t)root->operand.address, shape, bytes + 1);
  struct destination destination = nowhere;
  if (!recall(walk, key, false, &destination)) {
    const struct kpar_layout *layout = kpar_layout_of(shape, bytes != shape->size);
    struct kpar_object object = find_operand(walk, root, bytes);
    key.pointer = (uintptr_t)root->operand.address;
    if (bytes && kpar_ordinary(object.kind)) {
      object = named_part(object, key);
      narrow_table(walk, key.pointer, layout, &object.at);
    }
    destination = bytes ? reach(walk, key, layout, &object, 1, false)
                        : trace(walk, key, layout, root->argument->text, false);
  }
  KPAR_APPEND(walk->context->value_slots.list) = slot_for(root->value, key.pointer, destination);
}

/* A target travels by value, even if the object round it is sent too, unless only the device has
 * it.
 */
static void walk_target(const struct walk *walk, struct kpar_root *root) {
  struct kpar_object object = find_operand(walk, root, root->bytes);
  uintptr_t start = (uintptr_t)root->operand.address;
  object.at = (struct kpar_extent){start, start + root->bytes};
  if (kpar_ordinary(object.kind) && !kpar_any_page(object.at, KPAR_ON_DEVICE)) {
    kpar_raw_copy(kpar_root_value(walk->context, root), kpar_pointer(start), root->bytes);
    return;
  }
  kpar_find_span(&object);
  root->access =
      append(walk, (struct kpar_access){.object = object, .pointer = start, .flags = KPAR_USED});
}

/* A slot has room for one device pointer, so all that several shapes reach through it must keep its
 * distances. What the cache stands for is placed already. */
static void join_targets(struct walk *walk, const struct kpar_slot *a, const struct kpar_slot *b) {
  if (a->access == KPAR_NO_ACCESS || b->access == KPAR_NO_ACCESS) {
    walk->context->found.misled |= a->access != b->access || a->device != b->device;
    return;
  }
  struct kpar_object one = access_at(walk, a->access)->object,
                     other = access_at(walk, b->access)->object;
  if (kpar_overlap(one.at, other.at) || !kpar_ordinary(one.kind) || !kpar_ordinary(other.kind))
    return;
  walk->root = access_at(walk, a->access)->root;
  append(walk, (struct kpar_access){.object = {.at = kpar_hull(one.at, other.at), .kind = one.kind},
                                    .pointer = a->host});
}

static void join_shared_slots(struct walk *walk) {
  const struct kpar_slot *last = NULL;
  KPAR_SORT(walk->context->slots.list, kpar_by_address);
  KPAR_EACH (slot, walk->context->slots.list) {
    if (slot->access == KPAR_NO_ACCESS && slot->device == slot->host) continue;
    if (last && last->address == slot->address) join_targets(walk, last, slot);
    last = slot;
  }
}

static void reset(struct kpar_launch_context *context) {
  context->accesses.count = context->groups.count = context->footprints.count = 0;
  context->value_slots.list.count = context->slots.list.count = 0;
  context->hits.count = context->needs.list.count = context->parameters.strays.count = 0;
  context->found = (struct kpar_findings){.narrow = kpar_lacks_room(context)};
  context->walks++;
}

void kpar_walk(struct kpar_launch_context *context, bool with_cache) {
  struct walk walk; /* its window is too large to clear at every launch */
  walk.context = context;
  walk.with_cache = with_cache;
  walk.group = 0;
  walk.seen_count = walk.window_start = 0;
  reset(context);
  for (walk.root = 0; walk.root < context->roots.count; walk.root++) {
    struct kpar_root *root = &context->roots.items[walk.root];
    const struct kpar_argument *argument = root->argument;
    root->access = KPAR_NO_ACCESS;
    walk.tries = 0;
    if (!argument->passed) continue;
    if (argument->kind == KPAR_ARGUMENT_TARGET)
      walk_target(&walk, root);
    else if (argument->shape && argument->kind == KPAR_ARGUMENT_OBJECT)
      walk_object(&walk, root);
    else if (argument->shape)
      walk_value(&walk, root);
    if (context->pending.count) follow_pending(&walk, 0);
  }
  if (context->slots.list.count) join_shared_slots(&walk);
  if (context->found.narrow) context->kernel->narrow_work += context->found.visits + 1;
}
