/* Completes the locations once all merges are known, and answers questions about them. */
#include "locations.h"

#include <stdlib.h>

location_list locations_within(struct locations *locations, struct location *location) {
  location_list found = {0};
  find_location(location)->visit = ++locations->visit;
  *APPEND(found) = find_location(location);
  for (size_t i = 0; i < found.count; i++)
    EACH (part, found.items[i]->parts) {
      struct location *inner = find_location(part->location);
      if (inner->visit != locations->visit) *APPEND(found) = inner;
      inner->visit = locations->visit;
    }
  return found;
}

static bool is_within(struct locations *locations, const struct location *part,
                      struct location *whole) {
  if (!whole->parts.count) return part == whole;
  free((void *)locations_within(locations, whole).items);
  return part->visit == locations->visit;
}

bool locations_overlap(struct locations *locations, struct location *a, struct location *b) {
  a = find_location(a), b = find_location(b);
  return (a->overlay && a->overlay == b->overlay) || is_within(locations, a, b) ||
         is_within(locations, b, a);
}

bool follows_pointers(struct locations *locations, struct location *location) {
  location_list within = locations_within(locations, location);
  bool follows = false;
  EACH (part, within) follows |= pointee_of(*part) && pointee_of(*part)->uses;
  free((void *)within.items);
  return follows;
}

/* A depth-first search, in which `visit` is `open` while a location's parts are searched. Returns a
 * location that is a part of itself, or null. */
static struct location *find_circle(struct location *location, unsigned long open) {
  if (location->visit >= open) return location->visit == open ? location : NULL;
  location->visit = open;
  EACH (part, location->parts) {
    struct location *found = find_circle(find_location(part->location), open);
    if (found) return found;
  }
  location->visit = open + 1;
  return NULL;
}

static void flatten(struct locations *locations, struct location *location) {
  location->flat = true;
  location->flags |= KPAR_INDEXED;
  while ((location = find_location(location))->parts.count) {
    struct location_part part = location->parts.items[--location->parts.count];
    *map_place2(&locations->parts, location, part.field) = NULL;
    merge_locations(locations, location, part.location);
  }
}

static bool break_circles(struct locations *locations) {
  unsigned long open = (locations->visit += 2) - 1;
  EACH (location, locations->all) {
    struct location *found = (*location)->merged ? NULL : find_circle(*location, open);
    if (!found) continue;
    flatten(locations, found);
    return true;
  }
  return false;
}

/* A pointer that is followed only in a copy of a struct is a part of the original too. */
static void add_held_parts(struct locations *locations) {
  for (size_t i = 0; i < locations->all.count; i++) {
    struct location *location = locations->all.items[i];
    if (location->merged || !location->content) continue;
    struct location *content = content_of(locations, location);
    if (location->flat) flatten(locations, content);
    for (size_t p = 0; !location->merged && !content->merged && p < content->parts.count; p++)
      part_of(locations, location, content->parts.items[p].field);
  }
}

static unsigned sum_uses(struct location *location, unsigned long visit) {
  if (location->visit == visit) return location->uses;
  location->visit = visit;
  location->uses = (location->flags & KPAR_USED) | (location->external.count ? KPAR_USED : 0);
  EACH (part, location->parts) location->uses |= sum_uses(find_location(part->location), visit);
  return location->uses;
}

static void sum_all_uses(struct locations *locations) {
  locations->visit++;
  EACH (location, locations->all)
    if (!(*location)->merged) sum_uses(*location, locations->visit);
}

/* A location that is indexed under several sizes, and has pointers in it, loses its structure. */
static bool flatten_unsized(struct locations *locations) {
  bool any = false;
  sum_all_uses(locations);
  EACH (each, locations->all) {
    struct location *location = *each;
    if (location->merged || (location->flat && !location->parts.count)) continue;
    if (!location->flat && !(location->resized && (location->flags & KPAR_INDEXED) &&
                             follows_pointers(locations, location)))
      continue;
    flatten(locations, location);
    any = true;
  }
  return any;
}

/* Reading or overwriting a struct does so to its members. */
static void hand_down(const struct location *whole) {
  EACH (each, whole->parts) {
    struct location *part = find_location(each->location);
    if (!part->stored_by) part->stored_by = whole->stored_by;
    if (!(whole->flags & KPAR_USED & ~part->flags)) continue;
    part->flags |= whole->flags & KPAR_USED;
    hand_down(part);
  }
}

/* A value that is passed in, or passed on, is read without an access of its own. */
static bool read_followed_pointers(struct locations *locations) {
  bool any = false;
  sum_all_uses(locations);
  for (size_t i = locations->all.count; i-- > 0;) {
    struct location *location = locations->all.items[i],
                    *target = location->merged ? NULL : pointee_of(location);
    if (!target || !target->uses || (location->flags & KPAR_USED)) continue;
    location->flags |= KPAR_READ;
    location->uses |= KPAR_READ;
    any = true;
  }
  return any;
}

/* As in `memset(&s->first, 0, bytes)`, which goes on into the next members. */
static bool may_be_overrun(const struct location_part *part) {
  const struct location *location = find_location(part->location);
  const struct field *field = part->field;
  return is_array(field->type) ? !field->runs_to_end && location->range_size > field->type->size
                               : location->flags & KPAR_INDEXED;
}

/* Also a struct that is cast to its first member, or that is found from a member's address. */
static bool is_overlay(const struct location *location) {
  EACH (part, location->parts) {
    const struct record *record = part->field->record;
    if (record->is_union || record != location->parts.items[0].field->record) return true;
    if (may_be_overrun(part)) return true;
    const struct type *type = innermost_element(part->field->type);
    EACH (inner, find_location(part->location)->parts)
      if (!is_record(type) || inner->field->record != type->record) return true;
  }
  return false;
}

static void find_overlays(struct locations *locations) {
  EACH (each, locations->all) {
    struct location *location = *each;
    if (location->merged || location->is_content || location->overlay || !is_overlay(location))
      continue;
    location_list within = locations_within(locations, location);
    EACH (part, within) (*part)->overlay = location;
    free((void *)within.items);
  }
}

/* Flattening merges locations, which can close new circles and add parts, so those steps repeat.
 * The uses come last, since they change no structure. */
void settle_locations(struct locations *locations) {
  do {
    while (break_circles(locations)) continue;
    add_held_parts(locations);
  } while (flatten_unsized(locations));
  EACH (location, locations->all)
    if (!(*location)->merged) hand_down(*location);
  while (read_followed_pointers(locations)) continue;
  find_overlays(locations);
}

void mark_outside(struct location *location) {
  location_list pending = {0};
  *APPEND(pending) = location;
  for (size_t i = 0; i < pending.count; i++) {
    location = find_location(pending.items[i]);
    if (!location || location->outside) continue;
    location->outside = true;
    if (location->target) find_location(location->target)->escapes = true;
    *APPEND(pending) = location->content;
    *APPEND(pending) = location->target;
    EACH (part, location->parts) *APPEND(pending) = part->location;
  }
  free((void *)pending.items);
}
