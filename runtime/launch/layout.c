/* Flattens shapes into lists of fields, once for each shape. */
#include "launch/layout.h"

#include <stdlib.h>

static void repeat_freely(struct kpar_field *field, size_t stride, bool backwards) {
  field->period = kpar_common_divisor(field->period, kpar_max(stride, 1));
  field->backwards |= backwards;
}

/* The shapes that enclose a part. A function of another file may make a shape a part of itself. */
struct lineage {
  const struct kpar_shape *shape;
  const struct lineage *outer;
};

/* `field` arrives with the place of the shape, and the flags of what encloses it. */
static void flatten(struct kpar_layout *layout, const struct kpar_shape *shape, long count,
                    struct kpar_field field, const struct lineage *outer) {
  for (const struct lineage *seen = outer; seen; seen = seen->outer)
    if (seen->shape == shape) return;
  if (count > 1 && shape->size && field.rank < KPAR_FIELD_RANK) {
    field.arrays[field.rank].stride = shape->size;
    field.arrays[field.rank++].count = (size_t)count;
  } else if (count > 1 || count == KPAR_TO_END) {
    repeat_freely(&field, shape->size, false);
  } else if (!count && shape->flags & KPAR_INDEXED) {
    repeat_freely(&field, shape->size, true);
  }
  layout->address_seen |= shape->flags & KPAR_ADDRESS_SEEN;
  if (shape->text) field.text = shape->text;
  field.flags |= shape->flags & KPAR_USED;
  field.size = shape->size;
  field.target = shape->target;
  if (field.target || shape->flags & KPAR_USED) {
    struct kpar_field own = field;
    if (own.target && !own.flags) own.flags = KPAR_READ;
    if (!own.size) repeat_freely(&own, ++own.size, false);
    KPAR_APPEND(layout->fields) = own;
  }
  layout->open |= field.period != 0;
  for (unsigned i = 0; i < shape->part_count; i++) {
    const struct kpar_part *part = &shape->parts[i];
    struct kpar_field inner = field;
    inner.offset += part->offset;
    if (part->shape)
      flatten(layout, part->shape, part->count, inner, &(struct lineage){shape, outer});
  }
}

/* From the start of the first copy to the end of the last, along the arrays from `rank` on. */
static size_t length_of(const struct kpar_field *field, unsigned rank) {
  size_t length = field->size;
  for (; rank < field->rank; rank++)
    length += (field->arrays[rank].count - 1) * field->arrays[rank].stride;
  return length;
}

static void build(struct kpar_layout *layout, const struct kpar_shape *shape, bool array) {
  struct kpar_field whole = {0};
  layout->shape = shape;
  if (array) repeat_freely(&whole, shape->size, true);
  flatten(layout, shape, 0, whole, NULL);
  layout->element = kpar_max(shape->size, 1);
  layout->uniform = true;
  KPAR_EACH (field, layout->fields) {
    layout->uniform &= field->backwards && layout->element % field->period == 0;
    layout->flags |= field->flags;
    layout->pointers |= field->target != NULL;
    layout->open |= field->period != 0;
    layout->used_bytes = kpar_max(layout->used_bytes, field->offset + length_of(field, 0));
  }
  /* It may be compared with any pointer into its object. */
  layout->open |= !layout->flags;
}

struct cached {
  struct cached *next;
  bool array;
  struct kpar_layout layout;
};

enum { BUCKETS = 1024 };
static struct cached *buckets[BUCKETS];

const struct kpar_layout *kpar_layout_of(const struct kpar_shape *shape, bool array) {
  struct cached **link = &buckets[kpar_mix((uintptr_t)shape) % BUCKETS];
  while (*link && ((*link)->layout.shape != shape || (*link)->array != array))
    link = &(*link)->next;
  if (!*link) {
    *link = kpar_zeroed(sizeof **link);
    (*link)->array = array;
    build(&(*link)->layout, shape, array);
  }
  return &(*link)->layout;
}

void kpar_layouts_forget(void) {
  for (int i = 0; i < BUCKETS; i++)
    while (buckets[i]) {
      struct cached *cached = buckets[i];
      buckets[i] = cached->next;
      free(cached->layout.fields.items);
      free(cached);
    }
}

struct sweep {
  const struct kpar_field *field;
  struct kpar_extent within;
  kpar_field_visitor *visit;
  void *context;
};

static void sweep_arrays(const struct sweep *sweep, unsigned rank, uintptr_t address) {
  const struct kpar_field *field = sweep->field;
  if (rank == field->rank || rank == KPAR_FIELD_RANK) {
    if (address >= sweep->within.start && address + field->size <= sweep->within.end)
      sweep->visit(sweep->context, field, address);
    return;
  }
  for (size_t i = 0; i < field->arrays[rank].count && address < sweep->within.end; i++) {
    sweep_arrays(sweep, rank + 1, address);
    address += field->arrays[rank].stride;
  }
}

void kpar_field_each(const struct kpar_field *field, uintptr_t pointer, struct kpar_extent within,
                     kpar_field_visitor *visit, void *context) {
  struct sweep sweep = {field, within, visit, context};
  uintptr_t address = pointer + field->offset;
  if (!field->period) {
    sweep_arrays(&sweep, 0, address);
    return;
  }
  uintptr_t last_byte = address + length_of(field, 0) - 1;
  if (field->backwards && last_byte > within.start)
    address -= (last_byte - within.start) / field->period * field->period;
  for (; address < within.end; address += field->period) sweep_arrays(&sweep, 0, address);
}

static bool covers(const struct kpar_field *field, uintptr_t pointer, uintptr_t address) {
  intptr_t distance = (intptr_t)(address - pointer - field->offset);
  if (distance < 0 && !field->backwards) return false;
  size_t offset = (size_t)distance;
  if (field->period) {
    intptr_t period = (intptr_t)field->period;
    if (length_of(field, 0) > field->period) return true;
    offset = (size_t)((distance % period + period) % period);
  }
  for (unsigned rank = 0; rank < field->rank; rank++) {
    if (offset >= length_of(field, rank)) return false;
    offset %= field->arrays[rank].stride;
  }
  return offset < field->size;
}

unsigned kpar_layout_plain_use(const struct kpar_layout *layout, uintptr_t pointer,
                               uintptr_t address) {
  unsigned flags = 0;
  KPAR_EACH (field, layout->fields)
    if (!field->target && covers(field, pointer, address)) flags |= field->flags;
  return flags;
}
