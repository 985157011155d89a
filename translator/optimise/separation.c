/* Whether two accesses of one iteration can meet in different trips of inner loops.
 *
 * The difference of two addresses is a sum of strides, each times a number that lies in some range.
 * Strides are seldom constants, which rules out isl. But arrays are laid out in rows: if the
 * smaller strides fit between two steps of a loop, and the loop fits into the larger ones, then
 * equal addresses mean equal trips. The launch tests that, with kpar_keeps_apart. */
#include "draft.h"

#include <stdlib.h>

enum { MOST_QUESTIONS = 50000, WIDEST_WINDOW = 1 << 30 };

struct place {
  const struct term *address;
  size_t bytes;
  const struct atom *counter; /* of its loop; may be null */
  size_t unused;              /* of those bytes, at their start */
};

struct dimension {
  const struct term *stride;
  const struct atom *counter; /* null for an offset, which is there or not */
  const struct atom *partner; /* the other access's counter with that stride */
  bool is_unbounded;
  bool is_partners; /* only the other access has it */
};
typedef LIST(struct dimension) dimension_list;

/* Unsigned subscripts wrap round, but two that are equal are still equal modulo 2^32. That is as
 * good as equal while all strides are below KPAR_MOST_STRIDE. */
const struct term *unwrapped(struct draft *draft, const struct term *term) {
  struct terms *terms = &draft->analysis->terms;
  const struct term *whole = map_get(&draft->unwrapped, term);
  if (whole) return whole;
  whole = term;
  EACH_MULTIPLE (part, term) {
    const struct atom *atom = part->atom;
    if (atom->kind != ATOM_OPERATION || !atom->type || atom->op || atom->type->size < sizeof(int))
      continue;
    const struct term *inside = unwrapped(draft, atom->operands[0]);
    whole = sum_term(terms, sum_term(terms, whole, atom_term(terms, atom), -part->factor), inside,
                     part->factor);
  }
  map_put(&draft->unwrapped, term, whole);
  return whole;
}

long stride_along(struct draft *draft, const struct use *use, const struct atom *counter) {
  long stride = 0;
  const struct term *address = unwrapped(draft, use->access->address.term);
  EACH_MULTIPLE (part, address)
    if (part->atom == counter)
      stride = part->factor;
    else if (counter && atom_depends_on(draft, part->atom) & atom_depends_on(draft, counter))
      return 0;
  return stride;
}

/* Ranges that lie apart. */

/* The least or greatest value over those loops' trips; null if it is unknown. */
static const struct term *extreme(struct draft *draft, const struct term *term, loop_set loops,
                                  bool is_upper) {
  struct terms *terms = &draft->analysis->terms;
  const struct multiple *innermost = NULL;
  EACH_MULTIPLE (part, term)
    if (atom_depends_on(draft, part->atom) & loops) innermost = part;
  if (!innermost) return term;
  if (innermost->atom->kind != ATOM_COUNTER) return NULL;
  const struct scope *loop = innermost->atom->loop;
  term = sum_term(terms, term, atom_term(terms, innermost->atom), -innermost->factor);
  if ((innermost->factor > 0) == is_upper) {
    if (!loop->span || loop->step != 1) return NULL;
    term = sum_term(terms, term, sum_term(terms, loop->span, constant_term(terms, 1), -1),
                    innermost->factor);
  }
  return extreme(draft, term, loops, is_upper);
}

static bool lies_above(struct draft *draft, struct place a, struct place b, loop_set free) {
  const struct term *low = extreme(draft, a.address, free, false);
  const struct term *high = extreme(draft, b.address, free, true);
  const struct term *gap =
      low && high ? extreme(draft, sum_term(&draft->analysis->terms, low, high, -1), ~0UL, false)
                  : NULL;
  return gap && !gap->count && gap->constant >= (long)b.bytes;
}

/* Lattices. */

/* The one factor of an atom that depends on any loop; null if there are more. */
static const struct atom *varying_factor(struct draft *draft, const struct atom *atom) {
  const struct atom *varying = NULL;
  if (atom->kind != ATOM_PRODUCT) return atom;
  for (size_t i = 0; i < MOST_FACTORS && atom->factors[i]; i++) {
    if (!atom_depends_on(draft, atom->factors[i])) continue;
    if (varying) return NULL;
    varying = atom->factors[i];
  }
  return varying;
}

static struct dimension *dimension_of(dimension_list list, const struct atom *counter) {
  EACH (dimension, list)
    if (dimension->counter == counter) return dimension;
  return NULL;
}

/* Moves the parts of a term that depend on those loops into dimensions. */
static bool split_off(struct draft *draft, const struct term **term, loop_set loops,
                      dimension_list *list) {
  struct terms *terms = &draft->analysis->terms;
  const struct term *whole = *term;
  EACH_MULTIPLE (part, whole) {
    if (!(atom_depends_on(draft, part->atom) & loops)) continue;
    const struct atom *varying = varying_factor(draft, part->atom);
    if (!varying || part->atom->is_pointer) return false;
    const struct atom *others = other_factors(terms, part->atom, varying);
    struct dimension *dimension = dimension_of(*list, varying);
    if (!dimension)
      *(dimension = APPEND(*list)) =
          (struct dimension){.stride = constant_term(terms, 0),
                             .counter = varying,
                             .is_unbounded = varying->kind != ATOM_COUNTER};
    dimension->stride =
        sum_term(terms, dimension->stride,
                 others ? atom_term(terms, others) : constant_term(terms, 1), part->factor);
    *term = sum_term(terms, *term, atom_term(terms, part->atom), -part->factor);
  }
  return true;
}

const struct term *take_slope(struct draft *draft, const struct term **term,
                              const struct atom *counter, loop_set free) {
  dimension_list list = {0};
  if (!split_off(draft, term, free, &list)) return NULL;
  if (!list.count) return constant_term(&draft->analysis->terms, 0);
  return list.count == 1 && list.items->counter == counter ? list.items->stride : NULL;
}

/* Two counters with one stride make one dimension. The loops' own pair comes first. */
static bool pair_up(dimension_list *all, dimension_list lists[2], struct place a, struct place b) {
  struct dimension *own = a.counter ? dimension_of(lists[0], a.counter) : NULL;
  struct dimension *other = b.counter ? dimension_of(lists[1], b.counter) : NULL;
  if ((a.counter || b.counter) && (!own || !other || own->stride != other->stride)) return false;
  if (own) *APPEND(*all) = (struct dimension){own->stride, a.counter, b.counter, false, false};
  EACH (dimension, lists[0])
    if (dimension != own) *APPEND(*all) = *dimension;
  EACH (dimension, lists[1]) {
    struct dimension *match = NULL;
    EACH (known, *all)
      if (!known->partner && known->stride == dimension->stride && !known->is_unbounded)
        match = known;
    if (dimension == other) continue;
    if (match && !dimension->is_unbounded)
      match->partner = dimension->counter;
    else
      *APPEND(*all) = (struct dimension){dimension->stride, dimension->counter, dimension->counter,
                                         dimension->is_unbounded, true};
  }
  return true;
}

/* -1 if only a launch knows. */
static long count_of(const struct dimension *dimension) {
  if (!dimension->counter) return 2;
  if (dimension->is_unbounded) return 1L << 32;
  long own = dimension->counter->loop->trips;
  long other = dimension->partner ? dimension->partner->loop->trips : own;
  return own < 0 || other < 0 ? -1 : own > other ? own : other;
}

static const char *trips_text(struct draft *draft, const struct atom *counter) {
  const char *trips = counter ? most_trips_text(draft, counter->loop) : "1";
  return trips ? trips : "1L << 32";
}

/* How many multiples of the stride each access has. */
static const char *counts_text(struct draft *draft, const struct dimension *dimension) {
  if (!dimension->counter) return "2, 1";
  if (dimension->is_unbounded) return "1L << 32, 1L << 32";
  return format("%s, %s", trips_text(draft, dimension->is_partners ? NULL : dimension->counter),
                trips_text(draft, dimension->partner));
}

static size_t degree_of(const struct atom *atom) {
  size_t degree = 1;
  while (atom->kind == ATOM_PRODUCT && degree < MOST_FACTORS && atom->factors[degree]) degree++;
  return degree;
}

static const struct atom *leading_atom(const struct term *term) {
  const struct atom *leading = NULL;
  EACH_MULTIPLE (part, term)
    if (!leading || degree_of(part->atom) >= degree_of(leading)) leading = part->atom;
  return leading;
}

/* What can be said before the launch. A test that is bound to fail would only hide a better
 * schedule, so the guesses here lean towards that. */
static enum { FAILS, UNTESTED, HOLDS } foresee(dimension_list all, size_t bytes) {
  const struct term *own = all.items->stride;
  wide step = labs(own->constant), below = (wide)bytes;
  wide trips = count_of(all.items) < 0 ? LEAST_LANE_TRIPS : count_of(all.items);
  bool is_known = !own->count;
  for (const struct dimension *other = all.items + 1; other < all.items + all.count; other++) {
    wide size = labs(other->stride->constant);
    if (all.items->counter && own->count && leading_atom(other->stride) == leading_atom(own))
      return FAILS;
    is_known &= !other->stride->count && size < step && count_of(other) >= 0;
    if (own->count || other->stride->count || !count_of(other)) continue;
    if (size < step)
      below += size * (count_of(other) < 0 ? 1 : count_of(other) - 1);
    else if (size < step * trips)
      return FAILS;
  }
  return !own->count && below > step ? FAILS : is_known ? HOLDS : UNTESTED;
}

static bool test_at_launch(struct draft *draft, dimension_list all, struct place a,
                           struct place b) {
  struct text numbers = {0};
  const char *offset = "0";
  size_t rank = 0;
  EACH (dimension, all) {
    const char *stride = value_text(draft, dimension->stride);
    if (!stride) return false;
    if (dimension != all.items && !dimension->counter) {
      offset = stride;
      continue;
    }
    text_add(&numbers, "%s, %s, ", stride, counts_text(draft, dimension));
    rank++;
  }
  assume(draft, format("kpar_keeps_apart(%s, %ld, %ld, %zu, __extension__(const long[]){%s})",
                       offset, (long)a.unused - (long)b.bytes + 1,
                       (long)a.bytes - (long)b.unused - 1, rank, numbers.data));
  return true;
}

/* Without loops, their distance takes the place of a loop with two trips: one for each. */
static bool meet_in_equal_trips(struct draft *draft, struct place a, struct place b,
                                loop_set free) {
  dimension_list lists[2] = {0}, fixed = {0}, all = {0};
  if (!split_off(draft, &a.address, free, &lists[0]) ||
      !split_off(draft, &b.address, free, &lists[1]) || !pair_up(&all, lists, a, b))
    return false;
  const struct term *offset = sum_term(&draft->analysis->terms, a.address, b.address, -1);
  if (!split_off(draft, &offset, ~0UL, &fixed)) return false;
  EACH (dimension, fixed) *APPEND(all) = *dimension;
  if (offset->count || offset->constant) *APPEND(all) = (struct dimension){.stride = offset};
  if (!a.counter) {
    if (!offset->count && !offset->constant) return false;
    all.items[all.count - 1] = all.items[0];
    all.items[0] = (struct dimension){.stride = offset};
  }
  size_t bytes = larger(a.bytes, b.bytes);
  return foresee(all, bytes) == HOLDS ||
         (foresee(all, bytes) == UNTESTED && test_at_launch(draft, all, a, b));
}

/* Pointers. */

bool is_row(struct draft *draft, const struct atom *base) {
  if (!base || base->kind != ATOM_LOAD || atom_depends_on(draft, base) & ANY_LOOP) return false;
  const struct variable *variable = variable_at(base->address);
  return !variable || is_array(variable->type);
}

static struct place entry_of(struct draft *draft, struct place place) {
  return (struct place){unwrapped(draft, base_of(place.address)->address.term), sizeof(void *),
                        place.counter, 0};
}

static struct place offset_of_place(struct draft *draft, struct place place) {
  struct terms *terms = &draft->analysis->terms;
  place.address = sum_term(terms, place.address, atom_term(terms, base_of(place.address)), -1);
  return place;
}

bool has_huge_part(const struct term *term) {
  EACH_MULTIPLE (part, term)
    if (part->factor >= KPAR_MOST_STRIDE || part->factor <= -KPAR_MOST_STRIDE) return true;
  return term->constant >= KPAR_MOST_STRIDE || term->constant <= -KPAR_MOST_STRIDE;
}

/* If rows lie apart, two accesses meet only at the same offset from the same entry of a table. */
static bool places_separate(struct draft *draft, struct place a, struct place b, loop_set free) {
  const struct atom *base = base_of(a.address), *other = base_of(b.address);
  if (has_huge_part(a.address) || has_huge_part(b.address)) return false;
  bool is_one_object = base && base == other && !(atom_depends_on(draft, base) & free);
  if (!is_one_object && !(is_row(draft, base) && is_row(draft, other))) return false;
  if (!is_one_object) draft->schedule->flags |= KPAR_NEEDS_ROWS_APART;
  if (!is_one_object && places_separate(draft, entry_of(draft, a), entry_of(draft, b), free))
    return true;
  a = offset_of_place(draft, a), b = offset_of_place(draft, b);
  return lies_above(draft, a, b, free) || lies_above(draft, b, a, free) ||
         meet_in_equal_trips(draft, a, b, free);
}

bool are_different_objects(struct draft *draft, const struct use *a, const struct use *b) {
  struct value first = a->access->address, second = b->access->address;
  if (a->is_own || b->is_own || a->is_of_point || b->is_of_point ||
      (variable_at(first) && variable_at(second)))
    return variable_at(first) != variable_at(second);
  if (locations_overlap(&draft->analysis->locations, first.location, second.location)) return false;
  const struct atom *base = base_of(first.term);
  return !(a->roots & b->roots) || !may_alias(draft->unit, a->access, b->access) ||
         (base && base == base_of(second.term) && !atom_depends_on(draft, base)) ||
         spares_table(draft, a, b);
}

/* What another iteration reads as well, this one does not write: the two are independent. */
static bool is_read_by_others(struct draft *draft, const struct use *store,
                              const struct use *read) {
  if (store->is_own || store->is_of_point || read->writes || store->access->is_atomic ||
      read->access->is_atomic || is_in_call(read->access) || !is_sure_in(read->site, draft->body))
    return false;
  loop_set varies = depends_on(draft, read->access->address.term);
  EACH (loop, draft->loops)
    if (is_inside(read->site, (*loop)->node)) varies |= depends_on(draft, (*loop)->scope->span);
  loop_set stored = depends_on(draft, store->access->address.term);
  for (size_t d = 0; d < draft->kernel->nest->loops.count; d++) {
    if (varies & (ANY_LOOP | (loop_set)1 << d) || !(stored & (loop_set)1 << d)) continue;
    assume(draft, format("%s > 1", draft->schedule->counts[d]));
    return true;
  }
  return false;
}

static struct place place_of_use(struct draft *draft, struct pair pair, size_t side) {
  const struct access *access = pair.uses[side]->access;
  return (struct place){unwrapped(draft, access->address.term), access->bytes,
                        pair.loops[side] ? pair.loops[side]->counter : NULL, 0};
}

/* Windows. Small arrays and structs give hundreds of accesses that differ only in a few bytes. */

struct window window_of(struct draft *draft, const struct access *access) {
  struct terms *terms = &draft->analysis->terms;
  const struct term *whole = unwrapped(draft, access->address.term);
  struct window window = {sum_term(terms, whole, constant_term(terms, whole->constant), -1),
                          whole->constant, 0};
  if (labs(whole->constant) > WIDEST_WINDOW || access->bytes > WIDEST_WINDOW)
    return (struct window){0};
  window.high = window.low + (long)access->bytes;
  EACH_MULTIPLE (part, whole) {
    const struct scope *loop = part->atom->kind == ATOM_COUNTER ? part->atom->loop : NULL;
    if (!loop || loop->number >= 0 || loop->most_trips < 1 ||
        loop->most_trips >= LEAST_AXIS_TRIPS || labs(part->factor) > WIDEST_WINDOW)
      continue;
    window.origin = sum_term(terms, window.origin, atom_term(terms, part->atom), -part->factor);
    *(part->factor > 0 ? &window.high : &window.low) += part->factor * (loop->most_trips - 1);
  }
  return window;
}

/* That two origins are separate for windows that lie so to each other, while those assumptions
 * stand. */
struct proof {
  const struct term *other;
  struct pair pair;
  struct interval distances; /* from a byte of the second window to one of the first */
  struct assumptions needs;
  const char *last_condition;
  struct proof *next;
};

static const char *last_condition(const struct draft *draft, size_t count) {
  return count ? draft->schedule->conditions.items[count - 1] : NULL;
}

static bool covers(const struct draft *draft, const struct proof *proof, struct pair pair,
                   const struct term *other, struct interval distances) {
  struct assumptions now = assumptions_of(draft);
  return proof->other == other && proof->pair.loops[0] == pair.loops[0] &&
         proof->pair.loops[1] == pair.loops[1] && proof->pair.free == pair.free &&
         holds(proof->distances, distances) && !(proof->needs.flags & ~now.flags) &&
         proof->needs.conditions <= now.conditions &&
         proof->last_condition == last_condition(draft, proof->needs.conditions);
}

/* `a[i - 1][k][2]` lies whole rows from `a[i][k][0]`, if the loop is k's. Those go into its origin.
 */
static struct window brought_near(struct draft *draft, const struct use *use,
                                  const struct inner_loop *loop, struct window near) {
  struct terms *terms = &draft->analysis->terms;
  struct window far = use->window;
  long step = labs(stride_along(draft, use, loop->counter));
  long row = WIDEST_WINDOW, distance = far.low - near.low;
  EACH_MULTIPLE (part, far.origin)
    if (labs(part->factor) > step) row = kpar_smaller(row, labs(part->factor));
  if (!step || labs(distance) < step) return far;
  long shift = (distance + (distance < 0 ? -row : row) / 2) / row * row;
  return (struct window){sum_term(terms, far.origin, constant_term(terms, shift), 1),
                         far.low - shift, far.high - shift};
}

static struct place place_of_window(struct window window, long start,
                                    const struct inner_loop *loop) {
  return (struct place){window.origin, (size_t)(window.high - start), loop->counter,
                        (size_t)(window.low - start)};
}

static bool windows_separate(struct draft *draft, struct pair pair) {
  struct window a = pair.uses[0]->window, b = pair.uses[1]->window;
  if (!a.origin || !b.origin || !pair.loops[0] || !pair.loops[1]) return false;
  b = brought_near(draft, pair.uses[1], pair.loops[1], a);
  long start = kpar_smaller(a.low, b.low);
  struct interval distances = {a.low - b.high + 1, a.high - b.low - 1};
  for (const struct proof *proof = map_get(&draft->proofs, a.origin); proof; proof = proof->next)
    if (covers(draft, proof, pair, b.origin, distances)) return true;
  struct assumptions before = assumptions_of(draft);
  if (draft->questions++ > MOST_QUESTIONS ||
      !places_separate(draft, place_of_window(a, start, pair.loops[0]),
                       place_of_window(b, start, pair.loops[1]), pair.free | ANY_LOOP)) {
    return_to(draft, before);
    return false;
  }
  struct proof *proof = NEW(struct proof);
  *proof = (struct proof){b.origin,
                          pair,
                          distances,
                          assumptions_of(draft),
                          last_condition(draft, draft->schedule->conditions.count),
                          map_get(&draft->proofs, a.origin)};
  map_put(&draft->proofs, a.origin, proof);
  return true;
}

bool are_separate(struct draft *draft, struct pair pair) {
  const struct use *store = pair.uses[0], *other = pair.uses[1];
  if (store->is_partial || other->is_partial || (store->commutes && other->commutes) ||
      are_different_objects(draft, store, other))
    return true;
  if (!store->access->bytes || !other->access->bytes) return false;
  if (windows_separate(draft, pair)) return true;
  if (draft->questions++ > MOST_QUESTIONS) return false;
  struct assumptions before = assumptions_of(draft);
  if (places_separate(draft, place_of_use(draft, pair, 0), place_of_use(draft, pair, 1),
                      pair.free | ANY_LOOP))
    return true;
  return_to(draft, before);
  return meet_only_in_one_trip(draft, pair) || is_read_by_others(draft, store, other);
}

const char *describe_pair(const struct draft *draft, struct pair pair) {
  const char *stored = use_text(draft, pair.uses[0]), *used = use_text(draft, pair.uses[1]);
  if (intern(stored) != intern(used)) return format("'%s' may meet '%s'", stored, used);
  return format(pair.loops[0] && pair.loops[1] ? "its trips may share '%s'"
                                               : "the code round it also uses '%s'",
                stored);
}
