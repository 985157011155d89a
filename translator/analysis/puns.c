/* Finds pointers whose bytes are also used as something else.
 *
 * A launch translates the pointers that a kernel follows, so such a kernel would see other values
 * than the host does. If it writes those bytes, or they lie at unknown offsets, the pointers are
 * rebuilt, and may lead anywhere. */
#include "locations.h"

static void expose_pointers(struct locations *locations, struct location *location, bool rebuilt) {
  location_list within = locations_within(locations, location);
  EACH (part, within) {
    struct location *target = pointee_of(*part);
    if (!target) continue;
    target->flags |= KPAR_ADDRESS_SEEN;
    if (rebuilt && target->uses) locations->reach_flags |= KPAR_MAKES_POINTERS;
  }
}

static unsigned uses_as_number(struct locations *locations, struct location *location) {
  location_list within = locations_within(locations, location);
  unsigned flags = 0;
  EACH (part, within) flags |= (*part)->as_number;
  return flags;
}

static bool reaches(const struct field *field, const struct field *other) {
  return field->runs_to_end || field->bit_offset / 8 + field->type->size > other->bit_offset / 8;
}

static bool has_number(const struct record *record) {
  EACH (field, record->fields)
    if (!is_pointer(field->type)) return true;
  return false;
}

/* Members overlap in a union, and where one object is seen as several structs. */
static bool has_overlapping_parts(const struct location *location) {
  EACH (part, location->parts)
    if (part->field->record->is_union ||
        part->field->record != location->parts.items->field->record)
      return true;
  return false;
}

static void find_puns_among_members(struct locations *locations, const struct location *location) {
  EACH (part, location->parts) {
    /* A union that is stored whole may hold a number, which must not come back as a pointer. */
    const struct record *record = part->field->record;
    if (record->is_union && (location->flags & KPAR_WRITTEN) && has_number(record))
      expose_pointers(locations, part->location, false);
    EACH (other, location->parts) {
      if (other == part || !reaches(part->field, other->field) ||
          !reaches(other->field, part->field))
        continue;
      unsigned flags = uses_as_number(locations, other->location);
      if (flags) expose_pointers(locations, part->location, flags & KPAR_WRITTEN);
    }
  }
}

void find_puns(struct locations *locations) {
  EACH (each, locations->all) {
    struct location *location = *each;
    if (location->merged || !location->content) continue;
    if (location->as_number || (location->copied_blindly && location->resized))
      expose_pointers(locations, location, true);
    if (has_overlapping_parts(location)) find_puns_among_members(locations, location);
  }
}
