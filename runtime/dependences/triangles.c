/* A second look, in a proof, at two lattices that seem to meet because each loop was taken to make
 * its most trips. In `for (j = 0; j < i; j++) a[j * n + i] = a[i * n + j]` they do not.
 *
 * The strides are first split into those of rows, columns and so on, as n + 1 is into n and 1. The
 * two addresses are equal for only a few distances in each of these dimensions. Each choice of them
 * gives a system with small factors, to which the loops' true bounds are added. */
#include "dependences/inequalities.h"
#include "dependences/search.h"

#include <stdlib.h>

enum { MOST_DIMENSIONS = 8, MOST_SYSTEMS = 64, MOST_DEPTH = 12, SIDE = KPAR_MOST_VARIABLES / 2 };

struct dimension {
  long stride;
  struct kpar_inequality sum;   /* of the steps along it; its constant is set for each distance */
  long low, high;               /* of that */
  long least_after, most_after; /* the bytes that the later ones can add */
};

/* The variables are the steps of some counters: first the store's, and then the other's. */
struct pair {
  struct kpar_search *search;
  const struct kpar_lattice *sides[2];
  unsigned counters[SIDE], count, tries;
  struct dimension dimensions[MOST_DIMENSIONS];
  unsigned dimension_count;
  struct kpar_system bounds;
};

static bool has_loop(const struct pair *pair, int side, unsigned counter) {
  return counter < pair->search->rank || pair->sides[side]->access->loops >> counter & 1;
}

static long last_step(const struct pair *pair, unsigned variable) {
  return kpar_last_step(pair->search, pair->sides[variable / SIDE],
                        pair->counters[variable % SIDE]);
}

/* Bounds. */

/* In the counters; 2 stands for anything but linear. */
static unsigned degree_of(const struct kpar_search *search, unsigned number, unsigned depth) {
  const struct kpar_formula *formula = &search->test->formulas[number];
  const struct kpar_interval values = search->intervals[number];
  if (formula->operation == KPAR_OP_COUNTER) return 1;
  if (!formula->a || (formula->operation == KPAR_OP_LOAD && values.low == values.high)) return 0;
  if (depth > MOST_DEPTH || formula->operation >= KPAR_OP_LOAD || !kpar_is_bounded(values))
    return 2;
  unsigned a = degree_of(search, formula->a, depth + 1);
  if (formula->operation == KPAR_OP_CONVERT) return formula->bytes >= sizeof(int) ? a : 2;
  unsigned b = degree_of(search, formula->b, depth + 1);
  if (formula->operation == KPAR_OP_ADD_MULTIPLE) return a > b ? a : b;
  return a + b < 1U + (formula->operation == KPAR_OP_MULTIPLY) ? a + b : 2;
}

static long span_at(struct kpar_search *search, unsigned span, unsigned counter, long value) {
  long result = 0;
  search->counters[counter] = value;
  search->moment++;
  kpar_evaluate(search, span, &result);
  search->counters[counter] = 0;
  return result;
}

/* Adds factor times a side's counter. Returns false if that is no variable. */
static bool add_counter(const struct pair *pair, struct kpar_inequality *row, int side,
                        unsigned counter, long factor) {
  unsigned i = 0;
  while (i < pair->count && pair->counters[i] != counter) i++;
  if (!factor || i == pair->count || !has_loop(pair, side, counter)) return !factor;
  row->factors[side * SIDE + i] += factor * kpar_step_of(pair->search, counter);
  row->constant += factor * pair->sides[side]->remainders[counter];
  return true;
}

/* counter * step < span */
static void bound_by(struct pair *pair, int side, unsigned counter, unsigned span) {
  struct kpar_search *search = pair->search;
  const struct kpar_tested_loop *loop = &search->test->loops[counter - search->rank];
  if (degree_of(search, span, 0) != 1) return;
  const long first = span_at(search, span, 0, 0);
  struct kpar_inequality row = {.constant = first - 1};
  bool is_whole = add_counter(pair, &row, side, counter, -(long)loop->step);
  for (unsigned outer = 0; outer < counter; outer++)
    is_whole &= add_counter(pair, &row, side, outer, span_at(search, span, outer, 1) - first);
  if (is_whole) kpar_require(&pair->bounds, row);
}

static void bound_by_span(struct pair *pair, int side, unsigned counter) {
  const struct kpar_test *test = pair->search->test;
  const unsigned span = test->loops[counter - pair->search->rank].span;
  const struct kpar_formula *formula = &test->formulas[span];
  bound_by(pair, side, counter, formula->operation == KPAR_OP_LEAST ? formula->a : span);
  if (formula->operation == KPAR_OP_LEAST) bound_by(pair, side, counter, formula->b);
}

static void add_bounds(struct pair *pair) {
  for (unsigned variable = 0; variable < KPAR_MOST_VARIABLES; variable++) {
    const int side = (int)(variable / SIDE);
    const unsigned counter = pair->counters[variable % SIDE];
    if (variable % SIDE >= pair->count || !has_loop(pair, side, counter)) continue;
    struct kpar_inequality lower = {0}, upper = {.constant = last_step(pair, variable)};
    lower.factors[variable] = 1, upper.factors[variable] = -1;
    kpar_require(&pair->bounds, lower);
    kpar_require(&pair->bounds, upper);
    if (counter >= pair->search->rank) bound_by_span(pair, side, counter);
  }
}

/* Dimensions. */

/* The least of those that are about as large as the largest; 0 if none is left. */
static long next_stride(const long *strides) {
  long largest = 0, chosen;
  for (unsigned i = 0; i < KPAR_MOST_VARIABLES; i++)
    if (labs(strides[i]) > largest) largest = labs(strides[i]);
  chosen = largest;
  for (unsigned i = 0; i < KPAR_MOST_VARIABLES; i++)
    if (labs(strides[i]) > largest / 3 && labs(strides[i]) < chosen) chosen = labs(strides[i]);
  return chosen;
}

static bool find_dimensions(struct pair *pair) {
  long strides[KPAR_MOST_VARIABLES] = {0}, least = 0, most = 0;
  for (unsigned i = 0; i < pair->count; i++) {
    strides[i] = pair->sides[0]->strides[pair->counters[i]];
    strides[SIDE + i] = -pair->sides[1]->strides[pair->counters[i]];
  }
  for (long stride; (stride = next_stride(strides));) {
    if (pair->dimension_count == MOST_DIMENSIONS || stride >= KPAR_FAR) return false;
    struct dimension *dimension = &pair->dimensions[pair->dimension_count++];
    *dimension = (struct dimension){.stride = stride, .sum.is_equation = true};
    for (unsigned i = 0; i < KPAR_MOST_VARIABLES; i++) {
      const long factor = (strides[i] + (strides[i] < 0 ? -stride : stride) / 2) / stride;
      if (factor) *(factor < 0 ? &dimension->low : &dimension->high) += factor * last_step(pair, i);
      strides[i] -= factor * stride;
      dimension->sum.factors[i] = factor;
    }
  }
  for (struct dimension *each = pair->dimensions + pair->dimension_count;
       each-- > pair->dimensions;) {
    if (each->high - each->low > KPAR_FAR / each->stride) return false;
    each->least_after = least, each->most_after = most;
    least += each->low * each->stride, most += each->high * each->stride;
  }
  return true;
}

/* Solutions. */

/* Of the loops round both, the outermost in which they differ must be parallel. */
static bool may_be_dependence(const struct pair *pair) {
  const struct kpar_search *search = pair->search;
  const struct kpar_tested_access *store = pair->sides[0]->access, *other = pair->sides[1]->access;
  struct kpar_system system = pair->bounds;
  for (unsigned i = 0; i < pair->dimension_count; i++)
    kpar_require(&system, pair->dimensions[i].sum);
  for (unsigned i = 0; i < pair->count && kpar_may_be_solved(&system); i++) {
    const unsigned counter = pair->counters[i];
    if (!has_loop(pair, 0, counter) || !has_loop(pair, 1, counter)) continue;
    for (long sign = -1; sign <= 1 && kpar_is_parallel(search, counter); sign += 2) {
      struct kpar_system apart = system;
      struct kpar_inequality differs = {.constant = -1};
      add_counter(pair, &differs, 0, counter, sign);
      add_counter(pair, &differs, 1, counter, -sign);
      kpar_require(&apart, differs);
      if (kpar_may_be_solved(&apart)) return true;
    }
    struct kpar_inequality same = {.is_equation = true};
    add_counter(pair, &same, 0, counter, 1);
    add_counter(pair, &same, 1, counter, -1);
    kpar_require(&system, same);
  }
  return (store->header & other->loops || other->header & store->loops) &&
         kpar_may_be_solved(&system);
}

static long divide_down(long a, long b) { return a / b - (a % b < 0); }

/* `distance` is the store's address less the other's, so far. */
static bool may_meet(struct pair *pair, unsigned level, long distance) {
  long least = 1 - pair->sides[0]->bytes - distance, most = pair->sides[1]->bytes - 1 - distance;
  if (pair->tries++ > MOST_SYSTEMS) return true;
  if (level == pair->dimension_count) return least <= 0 && most >= 0 && may_be_dependence(pair);
  struct dimension *dimension = &pair->dimensions[level];
  long value = -divide_down(dimension->most_after - least, dimension->stride);
  const long last = divide_down(most - dimension->least_after, dimension->stride);
  if (value < dimension->low) value = dimension->low;
  for (; value <= last && value <= dimension->high; value++) {
    dimension->sum.constant = -value;
    if (may_meet(pair, level + 1, distance + value * dimension->stride)) return true;
  }
  return false;
}

bool kpar_meet_within_bounds(struct kpar_search *search, const struct kpar_lattice *store,
                             const struct kpar_lattice *other) {
  struct pair pair = {.search = search, .sides = {store, other}};
  for (unsigned counter = 0; counter < search->counter_count; counter++) {
    if (!has_loop(&pair, 0, counter) && !has_loop(&pair, 1, counter)) continue;
    if (pair.count == SIDE) return true;
    pair.counters[pair.count++] = counter;
  }
  add_bounds(&pair);
  return !find_dimensions(&pair) || may_meet(&pair, 0, store->start - other->start);
}
