/* Follows pointers from the roots of a launch, as far as the kernel's shapes lead.
 *
 * Where a pointer enters resident memory that holds pointers, all that lies beyond is walked as one
 * group, which a memo can stand for at later launches. */

#include "memory/heap.h"
#include "memory/lock.h"
#include "memory/mappings.h"
#include "memory/mirrors.h"
#include "memory/objects.h"
#include "memory/patches.h"
#include "memory/stages.h"
#include "modules.h"
#include "refusal.h"
#include "support/bytes.h"

#include <stdlib.h>

/* Groups are walked apart, so many of them could repeat much work. */
enum { MAX_GROUPS = 32 };

struct group {
  size_t first, end; /* its touches */
  bool loose;        /* it holds a pointer to no object */
};

/* The touches of the current root or group, so that each is made once. */
struct seen {
  unsigned long stamp;
  size_t touch;
};

static struct {
  bool with_memos;
  unsigned root, group;
  unsigned entries; /* groups, walked or recalled */
  KPAR_LIST(struct group) groups;
  KPAR_LIST(size_t) pending; /* touches whose pointers are still to be followed */
  struct seen *seen;
  size_t seen_count, seen_slots;
  unsigned long stamp;
} walk;

static struct kpar_touch *touch_at(size_t index) { return &kpar_frame.touches.items[index]; }

static uintptr_t phase_of(const struct kpar_touch *touch) {
  return touch->layout->uniform ? touch->pointer % touch->layout->element : touch->pointer;
}

static bool alike(const struct kpar_touch *a, const struct kpar_touch *b) {
  return a->at.start == b->at.start && a->at.end == b->at.end && a->layout == b->layout &&
         phase_of(a) == phase_of(b) && a->root == b->root && a->group == b->group &&
         a->doubtful == b->doubtful;
}

static struct seen *seen_slot(const struct kpar_touch *touch) {
  size_t slot = kpar_mix(touch->at.start + kpar_mix((uintptr_t)touch->layout + phase_of(touch)));
  for (;; slot++) {
    struct seen *seen = &walk.seen[slot & (walk.seen_slots - 1)];
    if (seen->stamp != walk.stamp || alike(touch_at(seen->touch), touch)) return seen;
  }
}

static void widen_seen(void) {
  struct seen *old = walk.seen;
  size_t old_slots = walk.seen_slots;
  walk.seen_slots = kpar_max(4 * old_slots, 256);
  walk.seen = kpar_zeroed(walk.seen_slots * sizeof *walk.seen);
  for (size_t i = 0; i < old_slots; i++)
    if (old[i].stamp == walk.stamp) *seen_slot(touch_at(old[i].touch)) = old[i];
  free(old);
}

static size_t append(struct kpar_touch touch) {
  touch.root = walk.root;
  touch.group = walk.group;
  kpar_frame.shares |= touch.kind == KPAR_OBJECT_SHARED && touch.flags;
  KPAR_APPEND(kpar_frame.touches) = touch;
  return kpar_frame.touches.count - 1;
}

static size_t append_once(struct kpar_touch touch) {
  touch.root = walk.root;
  touch.group = walk.group;
  if (2 * walk.seen_count >= walk.seen_slots) widen_seen();
  struct seen *seen = seen_slot(&touch);
  if (seen->stamp == walk.stamp) return seen->touch;
  *seen = (struct seen){walk.stamp, append(touch)};
  walk.seen_count++;
  if (touch.layout->pointers && kpar_ordinary(touch.kind))
    KPAR_APPEND(walk.pending) = seen->touch;
  else if (touch.layout->pointers)
    kpar_frame.opaque = true;
  return seen->touch;
}

static void drain(size_t floor);

static size_t walk_group(struct kpar_touch touch) {
  walk.entries++;
  if (walk.with_memos && kpar_memo_recall(touch.pointer, touch.layout, walk.root)) {
    kpar_frame.recalled = true;
    touch.layout = NULL;
    return append(touch);
  }
  size_t floor = walk.pending.count, first = kpar_frame.touches.count;
  KPAR_APPEND(walk.groups) = (struct group){.first = first};
  walk.group = (unsigned)walk.groups.count;
  append_once(touch);
  drain(floor);
  walk.groups.items[walk.group - 1].end = kpar_frame.touches.count;
  walk.group = 0;
  return first;
}

static void unsuited(const char *why, const char *text) {
  if (kpar_frame.sending && !kpar_frame.unsuited)
    kpar_decline(KPAR_KERNEL_UNSUITED, "'%s' %s", text, why);
  kpar_frame.unsuited = true;
}

static size_t reach(struct kpar_object object, uintptr_t pointer, const struct kpar_layout *layout,
                    bool doubtful, bool alone) {
  struct kpar_touch touch = {.at = object.at,
                             .kind = object.kind,
                             .pointer = pointer,
                             .layout = layout,
                             .flags = layout->flags,
                             .doubtful = doubtful};
  if (layout->address_seen && kpar_ordinary(object.kind))
    unsuited("leads to addresses that it also uses as numbers or bytes",
             kpar_frame.roots.items[walk.root].argument->text);
  if (!layout->open)
    touch.at = (struct kpar_extent){pointer, kpar_min(object.at.end, pointer + layout->used_bytes)};
  if (alone && !walk.group && walk.entries < MAX_GROUPS && !kpar_frame.on_host &&
      (layout->pointers || kpar_patches_within(touch.at)) && kpar_wholly_resident(touch.at))
    return walk_group(touch);
  return append_once(touch);
}

static void note_stray(uintptr_t pointer, const char *text) {
  for (unsigned i = 0; i < kpar_frame.stray_count; i++)
    if (kpar_frame.strays[i].text == text) return;
  if (kpar_frame.stray_count < KPAR_MAX_STRAYS)
    kpar_frame.strays[kpar_frame.stray_count++] = (struct kpar_stray){text, pointer};
}

/* Garbage may point anywhere, and some of the process's mappings are vast. */
static bool worth_a_look(uintptr_t pointer, size_t element) {
  struct kpar_object object;
  return kpar_stack_at(pointer, &object.at) || kpar_range_at(kpar_residents, pointer) ||
         kpar_known_object(pointer, &object) || kpar_known_object(pointer - 1, &object) ||
         kpar_known_object(pointer + element, &object) || kpar_in_own_data(pointer);
}

/* Returns the touch whose shift translates the pointer. */
static size_t follow(uintptr_t pointer, const struct kpar_layout *layout, const char *text,
                     bool doubtful) {
  struct kpar_object objects[KPAR_MAX_NEAR];
  unsigned count = 0;
  if (kpar_plausible(pointer) && (!doubtful || worth_a_look(pointer, layout->element)))
    count = layout->open
                ? kpar_objects_near(pointer, kpar_max(layout->element, layout->shape->row_size),
                                    layout->shape->flags & KPAR_BACKWARDS, objects)
                : kpar_object_at(pointer, objects);
  if (!count) {
    if (layout->flags && !doubtful) note_stray(pointer, text);
    if (layout->flags && kpar_plausible(pointer)) {
      kpar_frame.opaque = true;
      if (walk.group) walk.groups.items[walk.group - 1].loose = true;
    }
    return KPAR_NO_TOUCH;
  }
  for (unsigned i = 0; layout->open && i < count; i++) {
    if (!kpar_is_reserve(objects[i])) continue;
    if (layout->flags) unsuited("points into a vast mapping, of which little is in use", text);
    kpar_frame.opaque = true;
    return KPAR_NO_TOUCH;
  }
  /* A struct is more than a resident member at its start. */
  if (objects->kind == KPAR_OBJECT_SECTION && pointer + layout->used_bytes > objects->at.end)
    kpar_unknown_object(pointer, objects);
  if (count == 1) return reach(objects[0], pointer, layout, doubtful, true);
  struct kpar_touch hull = {.at = objects[0].at, .kind = objects[0].kind, .pointer = pointer};
  for (unsigned i = 0; i < count; i++) {
    reach(objects[i], pointer, layout, doubtful, false);
    hull.at = kpar_hull(hull.at, objects[i].at);
  }
  return append(hull);
}

/* The cells of one field of one touch. */
struct scan {
  struct kpar_touch touch;
  const struct kpar_layout *target;
  struct kpar_extent trusted;
};

static const char *text_of(const struct kpar_field *field) {
  return field->text ? field->text : kpar_frame.roots.items[walk.root].argument->text;
}

/* A careful copy is a system call, so it takes many cells at once. */
static uintptr_t load_cell(uintptr_t address, enum kpar_object_kind kind) {
  enum { WINDOW = 4096 };
  static char window[WINDOW + sizeof(void *)];
  static uintptr_t start;
  static unsigned long stamp;
  if (kind != KPAR_OBJECT_MAPPING) return kpar_load_pointer(kpar_pointer(address));
  if (stamp != walk.stamp || address - start >= WINDOW) {
    stamp = walk.stamp;
    start = address - address % WINDOW;
    kpar_careful_copy(window, kpar_pointer(start), WINDOW);
  }
  /* The next page may be unreadable, unless the cell reaches into it. */
  if (address - start + sizeof(void *) > WINDOW)
    kpar_careful_copy(window + WINDOW, kpar_pointer(start + WINDOW), sizeof(void *));
  return kpar_load_pointer(window + (address - start));
}

static size_t follow_cell(uintptr_t pointer, const struct scan *scan,
                          const struct kpar_field *field, bool doubtful) {
  if (!pointer) return KPAR_NO_TOUCH;
  doubtful |= kpar_heap_debris(pointer) && !worth_a_look(pointer, scan->target->element);
  return follow(pointer, scan->target, text_of(field), doubtful);
}

static void visit_cell(void *context, const struct kpar_field *field, uintptr_t address) {
  const struct scan *scan = context;
  bool doubtful = !kpar_holds(scan->trusted, address) || !(field->flags & KPAR_READ);
  if (kpar_frame.on_host) {
    if (!doubtful && !(field->period && kpar_inexact(scan->touch.kind)))
      follow_cell(load_cell(address, scan->touch.kind), scan, field, false);
    return;
  }
  bool resident = kpar_range_at(kpar_residents, address) != NULL;
  struct kpar_cell cell = {.address = address, .group = walk.group};
  cell.host = resident ? kpar_patches_read(address) : load_cell(address, scan->touch.kind);
  cell.stored = field->flags & KPAR_WRITTEN;
  cell.touch = follow_cell(cell.host, scan, field, doubtful);
  kpar_frame.stores |= cell.stored;
  /* A table may share its block with the rows, whose data then passes for cells. */
  if (cell.touch == KPAR_NO_TOUCH && !cell.stored &&
      (!resident || (cell.host && !kpar_plausible(cell.host))))
    return;
  struct kpar_cells *cells = resident ? &kpar_frame.resident_cells : &kpar_frame.sent_cells;
  KPAR_APPEND(cells->list) = cell;
}

static bool may_be_entry(const struct kpar_touch *touch, uintptr_t address) {
  if (address < touch->at.start || address + sizeof(void *) > touch->at.end) return false;
  uintptr_t value = load_cell(address, touch->kind);
  enum { MARKS = 16 }; /* an unused entry is null, or a number such as -1 */
  return value + MARKS <= (uintptr_t)2 * MARKS || kpar_plausible(value);
}

/* A table of unknown extent probably ends at the first word that is no pointer. Words beyond are
 * still followed, but only into known objects and the program's own data. */
static struct kpar_extent trusted_part(const struct kpar_touch *touch,
                                       const struct kpar_field *field) {
  if (touch->doubtful) return (struct kpar_extent){0};
  if (!kpar_inexact(touch->kind) || !field->period) return touch->at;
  struct kpar_extent part = {touch->pointer + field->offset, touch->pointer + field->offset};
  while (may_be_entry(touch, part.start - field->period)) part.start -= field->period;
  while (may_be_entry(touch, part.end)) part.end += field->period;
  return part;
}

static void drain(size_t floor) {
  while (walk.pending.count > floor) {
    struct scan scan = {.touch = *touch_at(walk.pending.items[--walk.pending.count])};
    KPAR_EACH (field, scan.touch.layout->fields) {
      if (!field->target) continue;
      scan.target = kpar_layout_of(field->target, false);
      scan.trusted = trusted_part(&scan.touch, field);
      kpar_field_each(field, scan.touch.pointer, scan.touch.at, visit_cell, &scan);
    }
  }
}

static void add_value_cell(uintptr_t offset, uintptr_t pointer, size_t touch) {
  KPAR_APPEND(kpar_frame.value_cells.list) =
      (struct kpar_cell){.address = offset, .host = pointer, .touch = touch};
}

static void visit_value(void *context, const struct kpar_field *field, uintptr_t address) {
  (void)context;
  uintptr_t pointer = kpar_load_pointer(kpar_pointer(address));
  size_t touch = follow(pointer, kpar_layout_of(field->target, false), text_of(field), false);
  add_value_cell(address - (uintptr_t)kpar_frame.values.items, pointer, touch);
}

static void walk_value(const struct kpar_root *root) {
  if (!root->argument->shape) return;
  uintptr_t start = (uintptr_t)kpar_root_value(root);
  const struct kpar_layout *layout = kpar_layout_of(root->argument->shape, false);
  KPAR_EACH (field, layout->fields)
    if (field->target)
      kpar_field_each(field, start, (struct kpar_extent){start, start + root->bytes}, visit_value,
                      NULL);
}

/* A loop may never update its target, which then need not exist: zeros take its place. */
static struct kpar_object find_operand(struct kpar_root *root, size_t bytes) {
  uintptr_t start = (uintptr_t)root->operand.address;
  struct kpar_object object = {.kind = KPAR_OBJECT_GAP};
  if (kpar_stack_at(start, &object.at) || kpar_object_at(start, &object)) return object;
  if (!kpar_can_read(start)) root->operand.address = kpar_frame_zeros(bytes);
  return (struct kpar_object){.kind = KPAR_OBJECT_GAP};
}

static void walk_object(struct kpar_root *root) {
  const struct kpar_shape *shape = root->argument->shape;
  if (!shape) return;
  size_t bytes = root->operand.bytes;
  const struct kpar_layout *layout = kpar_layout_of(shape, bytes != shape->size);
  struct kpar_object object = find_operand(root, bytes);
  uintptr_t start = (uintptr_t)root->operand.address;
  /* An array target need not be a variable. */
  if (kpar_ordinary(object.kind))
    object = (struct kpar_object){{start, start + bytes}, KPAR_OBJECT_VARIABLE};
  add_value_cell(root->value, start,
                 bytes ? reach(object, start, layout, false, true)
                       : follow(start, layout, root->argument->text, false));
}

/* A target in ordinary memory travels by value, even if the object round it is sent too. */
static void walk_target(struct kpar_root *root) {
  enum kpar_object_kind kind = find_operand(root, root->bytes).kind;
  uintptr_t start = (uintptr_t)root->operand.address;
  struct kpar_touch touch = {
      .at = {start, start + root->bytes}, .kind = kind, .pointer = start, .flags = KPAR_USED};
  if (!kpar_ordinary(kind) || kpar_partly_resident(touch.at))
    root->touch = append(touch);
  else
    kpar_raw_copy(kpar_root_value(root), kpar_pointer(start), root->bytes);
}

static void reset(bool with_memos) {
  struct kpar_frame *frame = &kpar_frame;
  frame->touches.count = frame->uses.count = frame->stray_count = 0;
  frame->value_cells.list.count = frame->sent_cells.list.count = 0;
  frame->resident_cells.list.count = 0;
  frame->unsuited = frame->recalled = frame->stores = frame->opaque = frame->shares = false;
  walk.with_memos = with_memos;
  walk.entries = 0;
  walk.groups.count = walk.seen_count = 0;
  walk.stamp++;
}

void kpar_walk(bool with_memos) {
  reset(with_memos);
  for (walk.root = 0; walk.root < kpar_frame.roots.count; walk.root++) {
    struct kpar_root *root = &kpar_frame.roots.items[walk.root];
    root->touch = KPAR_NO_TOUCH;
    if (!root->argument->passed) continue;
    if (root->argument->kind == KPAR_ARGUMENT_OBJECT)
      walk_object(root);
    else if (root->argument->kind == KPAR_ARGUMENT_TARGET)
      walk_target(root);
    else
      walk_value(root);
    drain(0);
  }
  kpar_patches_end_reading();
}

void kpar_walk_record_memos(void) {
  KPAR_EACH (group, walk.groups)
    if (!group->loose) kpar_memo_record(touch_at(group->first), touch_at(group->end));
}
