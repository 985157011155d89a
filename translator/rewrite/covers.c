/* Whether each iteration surely writes all that it later reads of an array, so that its copy needs
 * no values to start with. It knows the usual case: one loop fills a stretch of neighbouring
 * elements, and the reads stay within that, by distances that are constant. */
#include "analysis/scopes.h"
#include "constructs.h"

struct stretch {
  const struct term *begin, *end; /* addresses; null if they are not known */
};

static const struct multiple *serial_counter_in(const struct term *address) {
  EACH_MULTIPLE (part, address)
    if (part->atom->kind == ATOM_COUNTER && part->atom->loop->number < 0) return part;
  return NULL;
}

/* All that an access touches in one iteration. */
static struct stretch stretch_of(struct terms *terms, const struct access *access) {
  struct stretch whole = {access->address.term, access->address.term};
  for (const struct multiple *part; (part = serial_counter_in(whole.begin));) {
    const struct scope *loop = part->atom->loop;
    if (!loop->span || loop->step != 1 || part->factor < 0 || variance_of(loop->span))
      return (struct stretch){0};
    const struct term *counter = atom_term(terms, part->atom);
    const struct term *last = sum_term(terms, loop->span, constant_term(terms, 1), -1);
    whole.begin = sum_term(terms, whole.begin, counter, -part->factor);
    whole.end = sum_term(terms, whole.end, sum_term(terms, last, counter, -1), part->factor);
  }
  whole.end = sum_term(terms, whole.end, constant_term(terms, (long)access->bytes), 1);
  return access->bytes && !variance_of(whole.begin) ? whole : (struct stretch){0};
}

/* Whether every iteration makes the store, in each trip of one loop, and leaves no gaps. */
static bool fills_stretch(const struct access *store) {
  const struct multiple *part = serial_counter_in(store->address.term);
  const struct scope *scope = store->position->scope;
  if (store->kind != ACCESS_WRITE || store->is_unseen || store->position->skipped || !part ||
      part->atom->loop != scope || part->factor != (long)store->bytes)
    return false;
  for (scope = scope->outer; scope; scope = scope->outer)
    if (scope->kind != SCOPE_LOOP || scope->number < 0) return false;
  return true;
}

static bool is_in_order(struct terms *terms, const struct term *low, const struct term *high) {
  const struct term *distance = sum_term(terms, high, low, -1);
  return !distance->count && distance->constant >= 0;
}

/* With a constant number of trips, the bounds of the store's offset may be exact. */
static bool covers_bounds(const struct access *store, const struct access *other) {
  struct interval filled = store->address.bounds, used = other->address.bounds;
  return filled.high - filled.low == (wide)(store->position->scope->trips - 1) * store->bytes &&
         other->bytes && variable_at(other->address) == variable_at(store->address) &&
         filled.low <= used.low && used.high + other->bytes <= filled.high + store->bytes;
}

static bool covers(struct terms *terms, const struct access *store, const struct access *other) {
  if (!fills_stretch(store)) return false;
  if (covers_bounds(store, other)) return true;
  struct stretch filled = stretch_of(terms, store), used = stretch_of(terms, other);
  return filled.begin && used.begin && is_in_order(terms, filled.begin, used.begin) &&
         is_in_order(terms, used.end, filled.end);
}

bool stays_in_what_it_fills(const struct construct *loop, const struct variable *array) {
  access_list accesses = accesses_to(loop, array, 0);
  EACH (each, accesses) {
    bool is_covered = false, reads = (*each)->kind & ACCESS_READ;
    for (const struct access **store = accesses.items; store <= each; store++)
      is_covered |=
          !(reads && (*store)->position->scope && is_in_scope(*each, (*store)->position->scope)) &&
          covers(&loop->nest.analysis->terms, *store, *each);
    if (!is_covered) return false;
  }
  return true;
}
