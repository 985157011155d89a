/* The exact search, among accesses whose addresses are linear in the loops' counters.
 *
 * Each is a lattice: a start, and a stride for each loop. A store and another whose extents overlap
 * meet where one linear equation has a solution. A depth-first search finds it, largest stride
 * first: what the smaller strides can still make up for leaves few choices at each level.
 * Conditions are left out, so a solution is only a doubt unless both accesses are sure. So is a
 * search that takes too long.
 *
 * In a proof, an access may be a lattice only while some counters keep their remainders by a
 * period, as in a red-black sweep. It then makes one for each class of remainders that its guard
 * lets through. */
#include "dependences/search.h"

__extension__ typedef __int128 wide;

enum { MOST_STEPS = 4096, MOST_LATTICES = 512, STORE = 0, OTHER = 1 };

/* A counter of one side; or, where both have the same stride, the store's less the other's. */
struct unknown {
  wide stride;
  long low, high;
  unsigned counter;
  bool of[2];
  wide least_after, most_after; /* what the unknowns after it can add */
};

/* For the store's address less the other's. */
struct equation {
  struct kpar_search *search;
  const long *trips; /* the search's */
  const struct kpar_lattice *sides[2];
  struct unknown unknowns[2 * KPAR_MAX_COUNTERS];
  unsigned count, steps;
  unsigned parallel;                   /* a bit for the counter of each parallel loop */
  long counters[2][KPAR_MAX_COUNTERS]; /* -1 where any will do */
};

static wide magnitude(wide value) { return value < 0 ? -value : value; }

static void add_unknown(struct equation *equation, struct unknown unknown) {
  unsigned at = equation->count;
  if (!unknown.stride) return;
  for (equation->count++;
       at && magnitude(equation->unknowns[at - 1].stride) < magnitude(unknown.stride); at--)
    equation->unknowns[at] = equation->unknowns[at - 1];
  equation->unknowns[at] = unknown;
}

static void add_unknowns(struct equation *equation) {
  const long *store = equation->sides[STORE]->strides, *other = equation->sides[OTHER]->strides;
  for (unsigned i = 0; i < equation->search->counter_count; i++) {
    long last = kpar_last_step(equation->search, equation->sides[STORE], i);
    long others = kpar_last_step(equation->search, equation->sides[OTHER], i);
    bool alike = store[i] == other[i];
    equation->counters[STORE][i] = equation->counters[OTHER][i] = -1;
    add_unknown(equation,
                (struct unknown){store[i], alike ? -others : 0, last, i, {true, alike}, 0, 0});
    if (!alike)
      add_unknown(equation, (struct unknown){-(wide)other[i], 0, others, i, {false, true}, 0, 0});
  }
  wide least = 0, most = 0;
  for (unsigned i = equation->count; i-- > 0;) {
    struct unknown *each = &equation->unknowns[i];
    each->least_after = least;
    each->most_after = most;
    least += each->stride * (each->stride > 0 ? each->low : each->high);
    most += each->stride * (each->stride > 0 ? each->high : each->low);
  }
}

/* A store that copies its element onto itself does not. */
static bool changes_element(const struct equation *equation) {
  struct kpar_search *search = equation->search;
  const struct kpar_tested_access *store = equation->sides[STORE]->access;
  long address, source;
  for (unsigned i = 0; i < search->counter_count; i++)
    search->counters[i] = equation->counters[STORE][i] > 0 ? equation->counters[STORE][i] : 0;
  search->moment++;
  return !kpar_evaluate(search, store->source, &source) ||
         !kpar_evaluate(search, store->address, &address) || source != address;
}

static bool reads_final(const struct kpar_tested_access *store,
                        const struct kpar_tested_access *other) {
  return other && store->uses & KPAR_IS_FINAL && other->uses & KPAR_FOLLOWS_FINAL;
}

/* Of the loops round both accesses, the outermost in which a solution differs must be parallel. A
 * counter that neither address depends on can be chosen so. An inner loop's header runs beside all
 * its iterations. */
static bool is_dependence(struct equation *equation) {
  long *store = equation->counters[STORE], *other = equation->counters[OTHER];
  const struct kpar_tested_access *a = equation->sides[STORE]->access,
                                  *b = equation->sides[OTHER]->access;
  if (!b || reads_final(a, b)) return true;
  unsigned common = ((1U << equation->search->rank) - 1) | (a->loops & b->loops);
  for (unsigned i = 0; i < equation->search->counter_count; i++) {
    if (!(common >> i & 1) || equation->trips[i] < 2 || (store[i] == other[i] && store[i] >= 0))
      continue;
    if (!(equation->parallel >> i & 1)) {
      if (store[i] >= 0 && other[i] >= 0) return false;
      continue;
    }
    if (!changes_element(equation)) return false;
    if (store[i] < 0) store[i] = other[i] == 0;
    if (other[i] < 0) other[i] = store[i] == 0;
    return true;
  }
  return (a->header & b->loops || b->header & a->loops) && changes_element(equation);
}

static wide divide_down(wide a, wide b) { return a / b - (a % b != 0 && (a < 0) != (b < 0)); }

static void set_counter(struct equation *equation, int side, unsigned counter, long steps) {
  equation->counters[side][counter] =
      equation->sides[side]->remainders[counter] + steps * kpar_step_of(equation->search, counter);
}

static bool solve(struct equation *equation, unsigned level, wide distance) {
  wide least = 1 - (wide)equation->sides[STORE]->bytes - distance;
  wide most = (wide)equation->sides[OTHER]->bytes - 1 - distance;
  if (level == equation->count) return least <= 0 && most >= 0 && is_dependence(equation);
  const struct unknown *unknown = &equation->unknowns[level];
  least -= unknown->most_after;
  most -= unknown->least_after;
  wide value = -divide_down(unknown->stride > 0 ? -least : -most, unknown->stride);
  wide last = divide_down(unknown->stride > 0 ? most : least, unknown->stride);
  if (value < unknown->low) value = unknown->low;
  for (; value <= last && value <= unknown->high && equation->steps++ < MOST_STEPS; value++) {
    long own = (long)value, other = value < 0 ? -own : 0;
    if (unknown->of[STORE]) set_counter(equation, STORE, unknown->counter, own > 0 ? own : 0);
    if (unknown->of[OTHER])
      set_counter(equation, OTHER, unknown->counter, unknown->of[STORE] ? other : own);
    if (solve(equation, level + 1, distance + value * unknown->stride)) return true;
  }
  return false;
}

static enum kpar_verdict judge(struct equation *equation, const struct kpar_lattice *store,
                               const struct kpar_lattice *other) {
  if (store->high <= other->low || other->high <= store->low) return KPAR_APART;
  equation->sides[STORE] = store;
  equation->sides[OTHER] = other;
  equation->count = equation->steps = 0;
  add_unknowns(equation);
  if (!solve(equation, 0, (wide)store->start - other->start))
    return equation->steps > MOST_STEPS ? KPAR_MAY_COLLIDE : KPAR_APART;
  unsigned uses = store->access->uses & (other->access ? other->access->uses : KPAR_IS_SURE);
  return uses & KPAR_IS_SURE || reads_final(store->access, other->access) ? KPAR_COLLIDE
                                                                          : KPAR_MAY_COLLIDE;
}

/* The solution's iteration, counted through the loops in `loops`. */
static struct kpar_use use_of(const struct equation *equation, int side, unsigned loops) {
  const struct kpar_tested_access *access = equation->sides[side]->access;
  unsigned long iteration = 0;
  for (unsigned i = 0; i < equation->search->counter_count; i++) {
    long own = equation->counters[side][i];
    if (loops >> i & 1)
      iteration =
          iteration * (unsigned long)equation->trips[i] + (own > 0 ? (unsigned long)own : 0);
  }
  return (struct kpar_use){access->text, access->line, side == OTHER && access->uses & KPAR_READ,
                           false, iteration + 1};
}

static struct kpar_collision collision_of(const struct equation *equation) {
  unsigned loops = (1U << equation->search->rank) - 1;
  const struct kpar_tested_access *store = equation->sides[STORE]->access;
  bool is_inner =
      !reads_final(store, equation->sides[OTHER]->access) &&
      use_of(equation, STORE, loops).iteration == use_of(equation, OTHER, loops).iteration;
  if (is_inner) loops = equation->parallel & (store->loops | store->header);
  struct kpar_collision found = {
      {use_of(equation, STORE, loops), use_of(equation, OTHER, loops)}, is_inner, NULL, false};
  found.uses[STORE].is_header = is_inner && store->header;
  found.uses[OTHER].is_header = is_inner && equation->sides[OTHER]->access->header;
  return found;
}

/* Lattices. */

/* For the counters as they are. Returns whether the launch reaches it. */
static bool find_start(struct kpar_search *search, const struct kpar_tested_access *access,
                       struct kpar_lattice *lattice) {
  const unsigned loops = ((1U << search->rank) - 1) | access->loops;
  long is_made = 1;
  for (unsigned i = 0; i < search->counter_count; i++) {
    lattice->remainders[i] = (unsigned char)search->counters[i];
    if (search->counters[i] >= (loops >> i & 1 ? search->trips[i] : 1)) return false;
  }
  if (access->guard) kpar_evaluate(search, access->guard, &is_made);
  if (!(access->uses & KPAR_IS_LATTICE) || !is_made ||
      !kpar_evaluate(search, access->address, &lattice->start))
    return false;
  lattice->access = access;
  lattice->bytes = access->bytes;
  lattice->low = lattice->start;
  lattice->high = lattice->low + access->bytes;
  return true;
}

static void find_strides(struct kpar_search *search, unsigned counter,
                         struct kpar_lattice *lattices, size_t count) {
  search->counters[counter] += kpar_step_of(search, counter);
  search->moment++;
  for (struct kpar_lattice *lattice = lattices; lattice < lattices + count; lattice++) {
    long next = lattice->start;
    kpar_evaluate(search, lattice->access->address, &next);
    lattice->strides[counter] = (long)((unsigned long)next - (unsigned long)lattice->start);
    wide reach = (wide)lattice->strides[counter] * kpar_last_step(search, lattice, counter);
    *(reach < 0 ? &lattice->low : &lattice->high) += reach;
  }
  search->counters[counter] -= kpar_step_of(search, counter);
}

/* Counts through the remainders like an odometer. Returns false after the last class. */
static bool next_class(struct kpar_search *search) {
  search->moment++;
  for (unsigned i = 0; i < search->counter_count; i++) {
    if (++search->counters[i] < kpar_step_of(search, i)) return true;
    search->counters[i] = 0;
  }
  return false;
}

size_t kpar_find_lattices(struct kpar_search *search, struct kpar_lattice *lattices) {
  const struct kpar_test *test = search->test;
  size_t count = 0;
  do {
    const size_t first = count;
    for (unsigned i = 0; i < test->access_count; i++)
      count += find_start(search, &test->accesses[i], &lattices[count]);
    for (unsigned i = 0; i < search->counter_count; i++)
      find_strides(search, i, lattices + first, count - first);
  } while (next_class(search));
  return count;
}

static enum kpar_verdict worse(enum kpar_verdict a, enum kpar_verdict b) { return a > b ? a : b; }

/* An extent is a lattice that stays where it is. */
static enum kpar_verdict search_extents(struct equation *equation,
                                        const struct kpar_lattice *lattice,
                                        struct kpar_collision *found) {
  const struct kpar_test *test = equation->search->test;
  enum kpar_verdict verdict = KPAR_APART;
  for (unsigned i = 0; i < test->extent_count && verdict != KPAR_COLLIDE; i++) {
    const struct kpar_tested_extent *extent = &test->extents[i];
    long start = equation->search->values[extent->value];
    long bytes = equation->search->values[extent->value + 1];
    if (extent->kind < KPAR_EXTENT_TARGET || bytes <= 0 || start >= lattice->high ||
        (wide)start + bytes <= lattice->low ||
        (extent->kind == KPAR_EXTENT_BOUND && !(lattice->access->uses & KPAR_WRITTEN)))
      continue;
    struct kpar_lattice fixed = {NULL, bytes, start, {0}, start, (wide)start + bytes, {0}};
    verdict = worse(verdict, judge(equation, lattice, &fixed));
    *found = (struct kpar_collision){
        {use_of(equation, STORE, (1U << equation->search->rank) - 1)}, false, extent, false};
    equation->sides[OTHER] = NULL;
  }
  return verdict;
}

static bool store_one_value(const struct kpar_tested_access *a,
                            const struct kpar_tested_access *b) {
  return a->value && a->value == b->value && a->bytes == b->bytes &&
         !((a->uses | b->uses) & KPAR_READ);
}

static enum kpar_verdict search_pairs(struct equation *equation,
                                      const struct kpar_lattice *lattices, size_t count,
                                      struct kpar_collision *found) {
  enum kpar_verdict verdict = KPAR_APART;
  for (const struct kpar_lattice *store = lattices; store < lattices + count; store++) {
    if (!(store->access->uses & KPAR_WRITTEN)) continue;
    for (const struct kpar_lattice *other = lattices; other < lattices + count; other++) {
      if (store->access->rows != other->access->rows ||
          store_one_value(store->access, other->access) ||
          (other->access->uses & KPAR_IS_REMOTE && other->access->root == store->access->root))
        continue;
      enum kpar_verdict own = judge(equation, store, other);
      if (own && equation->search->intervals &&
          kpar_meet_within_bounds(equation->search, store, other))
        return own;
      if (!equation->search->intervals) verdict = worse(verdict, own);
      if (verdict != KPAR_COLLIDE) continue;
      *found = collision_of(equation);
      return verdict;
    }
  }
  return verdict;
}

enum kpar_verdict kpar_search_lattices(struct kpar_search *search, struct kpar_collision *found) {
  const struct kpar_test *test = search->test;
  size_t most = test->access_count;
  for (unsigned i = 0; i < search->counter_count; i++) most *= (size_t)kpar_step_of(search, i);
  if (most > MOST_LATTICES && test->periodic) return KPAR_MAY_COLLIDE;
  struct kpar_lattice lattices[most + 1];
  struct equation equation;
  enum kpar_verdict verdict = KPAR_APART;
  size_t count = kpar_find_lattices(search, lattices);
  equation.search = search;
  equation.trips = search->trips;
  equation.parallel = 0;
  for (unsigned i = 0; i < search->counter_count; i++)
    equation.parallel |= (unsigned)kpar_is_parallel(search, i) << i;
  for (size_t i = 0; i < count && verdict != KPAR_COLLIDE; i++)
    verdict = worse(verdict, search_extents(&equation, &lattices[i], found));
  return verdict == KPAR_COLLIDE ? verdict
                                 : worse(verdict, search_pairs(&equation, lattices, count, found));
}
