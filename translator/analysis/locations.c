/* Makes and merges locations. */
#include "locations.h"

#include <stdlib.h>

struct location *find_location(const struct location *location) {
  struct location *at = (struct location *)location;
  for (; at && at->merged; at = at->merged)
    if (at->merged->merged) at->merged = at->merged->merged;
  return at;
}

struct location *new_location(struct locations *locations) {
  return *APPEND(locations->all) = NEW(struct location);
}

static struct location *new_content(struct locations *locations) {
  struct location *content = new_location(locations);
  content->is_content = true;
  return content;
}

struct location *content_of(struct locations *locations, struct location *location) {
  location = find_location(location);
  if (!location->content) location->content = new_content(locations);
  return find_location(location->content);
}

static struct location *target_of_content(struct locations *locations, struct location *content) {
  content = find_location(content);
  if (!content->target) content->target = new_location(locations);
  return find_location(content->target);
}

struct location *pointee_of(const struct location *location) {
  const struct location *content = find_location(find_location(location)->content);
  return content ? find_location(content->target) : NULL;
}

static void add_part(struct locations *locations, struct location *whole,
                     struct location_part part) {
  *map_place2(&locations->parts, whole, part.field) = part.location;
  *APPEND(whole->parts) = part;
}

/* A union's pointers are one and the same. */
static const struct field *standing_for(const struct field *field) {
  if (field->record->is_union && is_pointer(field->type))
    EACH (other, field->record->fields)
      if (is_pointer(other->type)) return other;
  return field;
}

struct location *part_of(struct locations *locations, struct location *record,
                         const struct field *field) {
  record = find_location(record);
  field = standing_for(field);
  struct location *part = map_get2(&locations->parts, record, field);
  if (part) return find_location(part);
  part = record->is_content ? new_content(locations) : new_location(locations);
  add_part(locations, record, (struct location_part){field, part});
  if (record->is_content) return part;
  mark_location(record, field->record->type, 0);
  if (holds_pointers(field->type))
    part->content = part_of(locations, content_of(locations, record), field);
  return part;
}

static void note_size(struct location *location, size_t size) {
  location->resized |= size && location->size && size != location->size;
  location->size = larger(location->size, size);
}

void mark_location(struct location *location, const struct type *type, unsigned flags) {
  location = find_location(location);
  location->flags |= flags;
  if (is_array(type) && (flags & KPAR_INDEXED))
    location->row_size = larger(location->row_size, type->size);
  type = innermost_element(type);
  if (is_record(type)) location->record = type->record;
  if (!is_void(type)) note_size(location, type->size);
}

static void merge_facts(struct location *a, const struct location *b) {
  a->flags |= b->flags;
  a->resized |= b->resized;
  a->flat |= b->flat;
  a->as_number |= b->as_number;
  a->copied_blindly |= b->copied_blindly;
  a->outside |= b->outside;
  note_size(a, b->size);
  a->row_size = larger(a->row_size, b->row_size);
  a->range_size = larger(a->range_size, b->range_size);
  if (!a->record) a->record = b->record;
  if (!a->literal) a->literal = b->literal;
  if (!a->stored_by) a->stored_by = b->stored_by;
  if (!a->compared_by) a->compared_by = b->compared_by;
  if (!a->example) a->example = b->example;
  EACH (symbol, b->external) *APPEND(a->external) = *symbol;
}

static void want_merged(location_list *pending, struct location **a, struct location *b) {
  if (!*a) *a = b;
  if (!b || *a == b) return;
  *APPEND(*pending) = *a;
  *APPEND(*pending) = b;
}

/* The location with more parts stays, so that no part moves often. */
static void merge_pair(struct locations *locations, struct location *a, struct location *b,
                       location_list *pending) {
  if (a == b) return;
  if (a->parts.count < b->parts.count) {
    merge_pair(locations, b, a, pending);
    return;
  }
  b->merged = a;
  merge_facts(a, b);
  want_merged(pending, &a->content, b->content);
  want_merged(pending, &a->target, b->target);
  EACH (part, b->parts) {
    struct location *own = map_get2(&locations->parts, a, part->field);
    if (!own) add_part(locations, a, *part);
    want_merged(pending, &own, part->location);
  }
}

struct location *merge_locations(struct locations *locations, struct location *a,
                                 struct location *b) {
  if (!a || !b) return find_location(a ? a : b);
  location_list pending = {0};
  merge_pair(locations, find_location(a), find_location(b), &pending);
  for (size_t i = 0; i + 1 < pending.count; i += 2)
    merge_pair(locations, find_location(pending.items[i]), find_location(pending.items[i + 1]),
               &pending);
  free((void *)pending.items);
  return find_location(a);
}

static struct location *value_in(struct locations *locations, struct location *content,
                                 const struct type *type) {
  return is_pointer(innermost_element(type)) ? target_of_content(locations, content) : content;
}

struct location *load_location(struct locations *locations, struct location *location,
                               const struct type *type) {
  return holds_pointers(type) ? value_in(locations, content_of(locations, location), type) : NULL;
}

void store_location(struct locations *locations, struct location *location, struct location *value,
                    const struct type *type) {
  if (!value || !holds_pointers(type)) return;
  struct location *held = load_location(locations, location, type);
  /* A call without a prototype may give a pointer for a struct. */
  if (held->is_content == find_location(value)->is_content) merge_locations(locations, held, value);
}

void add_pointees(struct locations *locations, location_list *list, struct location *value,
                  const struct type *type) {
  type = innermost_element(type);
  if (is_pointer(type)) *APPEND(*list) = value ? value : new_location(locations);
  if (!is_record(type)) return;
  if (!value) value = new_content(locations);
  EACH (field, type->record->fields)
    if (holds_pointers(field->type))
      add_pointees(locations, list,
                   value_in(locations, part_of(locations, value, field), field->type), field->type);
}

static void point_anywhere(struct locations *locations, struct location *location,
                           const struct type *type) {
  type = innermost_element(type);
  if (is_pointer(type))
    store_location(locations, location, location_of_anything(locations, type->element), type);
  if (!is_record(type)) return;
  EACH (field, type->record->fields)
    if (holds_pointers(field->type))
      point_anywhere(locations, part_of(locations, location, field), field->type);
}

struct location *location_of_anything(struct locations *locations, const struct type *type) {
  type = innermost_element(type);
  const void *constness = type->is_const ? locations : NULL;
  struct location *location = map_get2(&locations->by_type, type->plain, constness);
  if (location) return find_location(location);
  *map_place2(&locations->by_type, type->plain, constness) = location = new_location(locations);
  if (type->kind == TYPE_FUNCTION) return location;
  mark_location(location, type, KPAR_READ | KPAR_INDEXED | (type->is_const ? 0 : KPAR_WRITTEN));
  point_anywhere(locations, location, type);
  return find_location(location);
}
