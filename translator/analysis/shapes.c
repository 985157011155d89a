/* Describes locations to the runtime, as shapes. */
#include "locations.h"

#include <stdlib.h>

static int by_text(const void *a, const void *b) {
  return __builtin_strcmp(*(const char *const *)a, *(const char *const *)b);
}

static long count_of(const struct field *field, const struct location *location) {
  if (!is_array(field->type) || location->flat) return 0;
  return field->runs_to_end ? KPAR_TO_END
                            : (long)larger(field->type->size / larger(location->size, 1), 1);
}

static void add_parts(struct unit *unit, struct locations *locations, struct location *location,
                      struct shape *shape) {
  EACH (member, location->parts) {
    const struct field *field = member->field;
    struct location *part = find_location(member->location);
    /* A bit-field's location has the size of its type, which may reach past the struct. */
    if (field->is_bit_field) shape->flags |= part->uses;
    if (field->is_bit_field || !part->uses) continue;
    struct part entry = {field->bit_offset / 8, count_of(field, part),
                         shape_of(unit, locations, part), NULL};
    *APPEND(shape->parts) = entry;
  }
  const char **symbols = location->external.items;
  if (symbols) qsort((void *)symbols, location->external.count, sizeof *symbols, by_text);
  EACH (symbol, location->external)
    if (symbol == symbols || by_text((void *)(symbol - 1), (void *)symbol))
      *APPEND(shape->parts) = (struct part){.external = *symbol};
}

static bool is_address_seen(const struct location *location) {
  EACH (part, location->parts)
    if (is_address_seen(find_location(part->location))) return true;
  return location->flags & KPAR_ADDRESS_SEEN;
}

shape_id shape_of(struct unit *unit, struct locations *locations, struct location *location) {
  location = find_location(location);
  if (!location || !location->uses || location->shape) return location ? location->shape : 0;
  APPEND(unit->shapes);
  location->shape = unit->shapes.count;
  struct shape shape = {.flags =
                            location->flags | (is_address_seen(location) ? KPAR_ADDRESS_SEEN : 0),
                        .row_size = location->row_size,
                        .target = shape_of(unit, locations, pointee_of(location))};
  shape.size = shape.target && (location->flat || !location->size) ? sizeof(void *)
                                                                   : larger(location->size, 1);
  if (location->example) shape.text = format("%.80s", code_of(unit, location->example));
  add_parts(unit, locations, location, &shape);
  unit->shapes.items[location->shape - 1] = shape;
  return location->shape;
}
