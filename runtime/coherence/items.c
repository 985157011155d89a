/* From the items of a data directive to the bytes that they name. */
#include "coherence/items.h"

#include "core/lock.h"
#include "objects/heap.h"
#include "objects/objects.h"
#include "support/bytes.h"
#include "support/error.h"

/* Beside a heap block there is nothing else that a pointer could be meant for. */
static bool find_block(uintptr_t pointer, struct kpar_object *object) {
  if (!kpar_plausible(pointer)) return false;
  if (kpar_known_object(pointer, object)) return !kpar_heap_lies_in(object->at);
  if (kpar_section_object(pointer, object)) return true;
  return (kpar_known_object(pointer - 1, object) ||
          kpar_known_object(pointer + sizeof(void *), object)) &&
         object->kind != KPAR_OBJECT_VARIABLE;
}

static bool bind_pointer(const struct kpar_item *item, struct kpar_item_range *range,
                         bool entering) {
  uintptr_t pointer = (uintptr_t)item->address;
  bool found = find_block(pointer, &range->object);
  range->at = range->object.at;
  if (item->form == KPAR_ITEM_TAIL) range->at.start = kpar_max(range->at.start, pointer);
  if (found || !entering) return found && range->at.start < range->at.end;
  if (kpar_unknown_object(pointer, &range->object) && !kpar_ordinary(range->object.kind))
    return false;
  /* Left as ordinary memory it gives the right results, slowly. */
  static KPAR_LIST(const char *) warned;
  KPAR_EACH (text, warned)
    if (*text == item->text) return false;
  KPAR_APPEND(warned) = item->text;
  kpar_warn("%s:%u: '%s' stays on the host, since it is neither a heap block nor a variable of a "
            "file with directives, and its extent is unknown; name a section, as in %s[0:COUNT]",
            kpar_task_site()->file, kpar_task_site()->line, item->text, item->text);
  return false;
}

/* What overruns its object is left out, as no valid kernel uses it. */
static bool bind_bytes(const struct kpar_item *item, struct kpar_item_range *range, bool entering) {
  uintptr_t start = (uintptr_t)item->address;
  struct kpar_extent at = {start, start + (size_t)item->bytes};
  struct kpar_object *object = &range->object;
  if (!kpar_known_object(start, object) &&
      !(kpar_known_object(at.end - 1, object) && object->kind == KPAR_OBJECT_BLOCK)) {
    if (item->form == KPAR_ITEM_VARIABLE) {
      *object = (struct kpar_object){at, KPAR_OBJECT_VARIABLE};
    } else if (!entering) {
      *object = (struct kpar_object){at, KPAR_OBJECT_SECTION};
    } else if (!kpar_unknown_object(start, object)) {
      kpar_task_fail("'%s' starts at %p, where there is no memory", item->text,
                     kpar_pointer(start));
    } else if (kpar_ordinary(object->kind)) {
      *object = (struct kpar_object){kpar_common(at, object->at), KPAR_OBJECT_SECTION};
    }
  }
  range->at = kpar_common(at, object->at);
  return true;
}

static void drop_repeats(struct kpar_item_ranges *ranges, size_t first) {
  struct kpar_item_range *rows = ranges->list.items + first;
  size_t count = ranges->list.count - first, kept = 0;
  kpar_sort(rows, count, sizeof *rows, kpar_by_address);
  for (size_t i = 0; i < count; i++)
    if (!kept || rows[i].at.start != rows[kept - 1].at.start) rows[kept++] = rows[i];
  ranges->list.count = first + kept;
}

/* Adds the rows of the tables from `first` on. A row of unknown extent stays ordinary memory. */
static void add_rows(struct kpar_item_ranges *ranges, size_t first, struct kpar_item_range row,
                     bool entering) {
  size_t end = ranges->list.count;
  for (size_t i = first; i < end; i++) {
    struct kpar_extent table = ranges->list.items[i].at;
    /* Even rows that are only created are found through their table. */
    if (entering) ranges->list.items[i].motion |= KPAR_TO_DEVICE;
    for (uintptr_t slot = table.start; slot + sizeof(void *) <= table.end; slot += sizeof(void *)) {
      uintptr_t pointer = kpar_load_pointer(kpar_pointer(slot));
      if (kpar_holds(table, pointer) || !find_block(pointer, &row.object) ||
          !kpar_ordinary(row.object.kind))
        continue;
      row.at = row.object.at;
      KPAR_APPEND(ranges->list) = row;
    }
  }
  drop_repeats(ranges, end);
}

struct kpar_item_ranges kpar_item_ranges_of(unsigned count, const struct kpar_item *items,
                                            bool entering) {
  struct kpar_item_ranges ranges = {0};
  unsigned batch = 0;
  for (const struct kpar_item *item = items; item < items + count; item++) {
    struct kpar_item_range range = {.motion = item->motion, .text = item->text, .batch = batch++};
    bool pointer = item->form == KPAR_ITEM_POINTER || item->form == KPAR_ITEM_TAIL;
    if (!item->address || (!pointer && !item->bytes)) continue;
    if (!(pointer ? bind_pointer : bind_bytes)(item, &range, entering)) continue;
    if (!kpar_ordinary(range.object.kind)) continue;
    size_t level = ranges.list.count;
    KPAR_APPEND(ranges.list) = range;
    for (unsigned depth = 0; depth < item->depth; depth++) {
      size_t next = ranges.list.count;
      range.batch = batch++;
      add_rows(&ranges, level, range, entering);
      level = next;
    }
  }
  return ranges;
}
