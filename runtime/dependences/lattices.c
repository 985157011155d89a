/* The exact search, among accesses whose addresses are linear in the loops' counters.
 *
 * Each is a lattice: a start, and a stride for each loop. A store and a load whose extents overlap
 * meet where one linear equation has a solution. A depth-first search finds it, largest stride
 * first: what the smaller strides can still make up for leaves few choices at each level. A search
 * that takes too long counts as finding nothing. */
#include "dependences/search.h"

__extension__ typedef __int128 wide;

enum { MOST_STEPS = 4096, STORE = 0, LOAD = 1 };

struct lattice {
  const struct kpar_tested_access *access;
  long start, strides[KPAR_MAX_COUNTERS];
  wide low, high; /* its extent */
};

/* A counter of one side; or, where both have the same stride, the store's less the load's. */
struct unknown {
  wide stride;
  long low, high;
  unsigned counter;
  bool of[2];
  wide least_after, most_after; /* what the unknowns after it can add */
};

/* For the store's address less the load's. */
struct equation {
  struct kpar_search *search;
  const long *trips;
  const struct lattice *sides[2];
  struct unknown unknowns[2 * KPAR_MAX_COUNTERS];
  unsigned count, steps;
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
  const long *store = equation->sides[STORE]->strides, *load = equation->sides[LOAD]->strides;
  for (unsigned i = 0; i < equation->search->counter_count; i++) {
    long last = equation->trips[i] - 1;
    bool alike = store[i] == load[i];
    equation->counters[STORE][i] = equation->counters[LOAD][i] = -1;
    add_unknown(equation,
                (struct unknown){store[i], alike ? -last : 0, last, i, {true, alike}, 0, 0});
    if (!alike)
      add_unknown(equation, (struct unknown){-(wide)load[i], 0, last, i, {false, true}, 0, 0});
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

static bool changes_element(const struct equation *equation) {
  struct kpar_search *search = equation->search;
  const struct kpar_tested_access *store = equation->sides[STORE]->access;
  long address;
  for (unsigned i = 0; i < search->counter_count; i++)
    search->counters[i] = equation->counters[STORE][i] > 0 ? equation->counters[STORE][i] : 0;
  search->moment++;
  return kpar_evaluate(search, store->address, &address) &&
         !kpar_keeps_value(search, store, address);
}

/* Whether a solution lies in two different iterations, or can be made to. */
static bool is_dependence(struct equation *equation) {
  long *store = equation->counters[STORE], *load = equation->counters[LOAD];
  for (unsigned i = 0; i < equation->search->rank; i++) {
    if (equation->trips[i] < 2 || (store[i] == load[i] && store[i] >= 0)) continue;
    if (!changes_element(equation)) return false;
    if (store[i] < 0) store[i] = load[i] == 0;
    if (load[i] < 0) load[i] = store[i] == 0;
    return true;
  }
  return false;
}

static wide divide_down(wide a, wide b) { return a / b - (a % b != 0 && (a < 0) != (b < 0)); }

static bool solve(struct equation *equation, unsigned level, wide distance) {
  wide least = 1 - (wide)equation->sides[STORE]->access->bytes - distance;
  wide most = (wide)equation->sides[LOAD]->access->bytes - 1 - distance;
  if (level == equation->count) return least <= 0 && most >= 0 && is_dependence(equation);
  const struct unknown *unknown = &equation->unknowns[level];
  least -= unknown->most_after;
  most -= unknown->least_after;
  wide value = -divide_down(unknown->stride > 0 ? -least : -most, unknown->stride);
  wide last = divide_down(unknown->stride > 0 ? most : least, unknown->stride);
  if (value < unknown->low) value = unknown->low;
  for (; value <= last && value <= unknown->high && equation->steps++ < MOST_STEPS; value++) {
    long own = (long)value, other = value < 0 ? -own : 0;
    if (unknown->of[STORE]) equation->counters[STORE][unknown->counter] = own > 0 ? own : 0;
    if (unknown->of[LOAD])
      equation->counters[LOAD][unknown->counter] = unknown->of[STORE] ? other : own;
    if (solve(equation, level + 1, distance + value * unknown->stride)) return true;
  }
  return false;
}

static bool collide(struct equation *equation, struct kpar_collision *found) {
  const struct lattice *store = equation->sides[STORE], *load = equation->sides[LOAD];
  if (store->high <= load->low || load->high <= store->low) return false;
  equation->count = equation->steps = 0;
  add_unknowns(equation);
  if (!solve(equation, 0, (wide)store->start - load->start)) return false;
  *found = (struct kpar_collision){{store->access, load->access}, {0, 0}};
  for (int side = STORE; side <= LOAD; side++)
    for (unsigned i = 0; i < equation->search->rank; i++) {
      long own = equation->counters[side][i];
      found->iterations[side] = found->iterations[side] * (unsigned long)equation->trips[i] +
                                (unsigned long)(own > 0 ? own : 0);
    }
  return true;
}

/* Lattices. */

/* Returns how many of the accesses are lattices that this launch reaches. */
static size_t find_starts(struct kpar_search *search, long *trips, struct lattice *lattices) {
  const struct kpar_test *test = search->test;
  unsigned empty = 0;
  size_t count = 0;
  for (unsigned i = 0; i < search->counter_count; i++) {
    trips[i] = i < search->rank ? search->values[i] : kpar_inner_trips(search, i);
    if (!trips[i]) empty |= 1U << i;
  }
  for (const struct kpar_tested_access *access = test->accesses;
       access < test->accesses + test->access_count; access++) {
    struct lattice *lattice = &lattices[count];
    if (!(access->uses & KPAR_IS_LATTICE) || access->loops & empty ||
        !kpar_evaluate(search, access->address, &lattice->start))
      continue;
    lattice->access = access;
    lattice->low = lattice->start;
    lattice->high = lattice->low + access->bytes;
    count++;
  }
  return count;
}

static void find_strides(struct kpar_search *search, unsigned counter, long trips,
                         struct lattice *lattices, size_t count) {
  search->counters[counter] = 1;
  search->moment++;
  for (struct lattice *lattice = lattices; lattice < lattices + count; lattice++) {
    long next = lattice->start;
    kpar_evaluate(search, lattice->access->address, &next);
    lattice->strides[counter] = (long)((unsigned long)next - (unsigned long)lattice->start);
    wide reach = (wide)lattice->strides[counter] * (trips - 1);
    *(reach < 0 ? &lattice->low : &lattice->high) += reach;
  }
  search->counters[counter] = 0;
}

/* Many iterations may store one value in one place, and then read it. */
static bool is_harmful_store(const struct kpar_search *search, const struct lattice *lattice) {
  for (unsigned i = 0; i < search->rank; i++)
    if (lattice->access->uses & KPAR_STORES_ONE_VALUE && !lattice->strides[i]) return false;
  return lattice->access->uses & KPAR_WRITTEN;
}

bool kpar_search_lattices(struct kpar_search *search, struct kpar_collision *found) {
  struct lattice lattices[search->test->access_count];
  long trips[KPAR_MAX_COUNTERS] = {0};
  struct equation equation;
  size_t count = find_starts(search, trips, lattices);
  equation.search = search;
  equation.trips = trips;
  for (unsigned i = 0; i < search->counter_count; i++)
    find_strides(search, i, trips[i], lattices, count);
  for (size_t store = 0; store < count; store++)
    for (size_t load = 0; load < count && is_harmful_store(search, &lattices[store]); load++) {
      equation.sides[STORE] = &lattices[store];
      equation.sides[LOAD] = &lattices[load];
      if (lattices[load].access->uses & KPAR_READ && collide(&equation, found)) return true;
    }
  return false;
}
