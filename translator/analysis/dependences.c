/* Proves that two accesses meet in different iterations, with isl.
 *
 * An address is a polynomial: counters times values that are the same in every iteration. Two are
 * equal if, for each product of such values, the counters' multiples are equal. So `a[i * n + j]`
 * gives one equation in i and one in j, whatever n is. An address behind a table, as in
 * `rows[i][j]`, adds the equations for the table's entry. That leaves a small system over the
 * integers. */
#include "access.h"

#include <isl/constraint.h>
#include <isl/ctx.h>
#include <isl/local_space.h>
#include <isl/options.h>
#include <isl/point.h>
#include <isl/set.h>
#include <isl/space.h>
#include <isl/val.h>
#include <stdlib.h>

enum {
  ASSUMED_TRIPS = 5, /* of a loop that is worth a directive */
  MOST_UNKNOWNS = 24,
  MOST_EQUATIONS = 16,
  MOST_OPERATIONS = 20000 /* of isl, for one question */
};

/* low <= constant + the multiples of the unknowns <= high */
struct equation {
  const struct atom *product; /* that it collects the multiples of; null for 1 */
  size_t depth;               /* in the tables on the way */
  long constant, factors[MOST_UNKNOWNS];
  long low, high;
};

/* A counter, in the iteration of the first access or of the second. */
struct unknown {
  const struct atom *counter;
  long sign;
};

struct system {
  struct analysis *analysis;
  struct unknown unknowns[MOST_UNKNOWNS];
  struct equation equations[MOST_EQUATIONS];
  size_t unknown_count, equation_count;
  bool is_worst_case; /* loops of unknown length are as long as can be */
  bool gave_up;
  struct witness *witness;
};

/* These return MOST_UNKNOWNS and null if there is no room. */
static size_t unknown_for(struct system *system, const struct atom *counter, long sign) {
  size_t number = 0;
  while (number < system->unknown_count &&
         (system->unknowns[number].counter != counter || system->unknowns[number].sign != sign))
    number++;
  if (number == system->unknown_count && number < MOST_UNKNOWNS)
    system->unknowns[system->unknown_count++] = (struct unknown){counter, sign};
  return number;
}

static struct equation *equation_for(struct system *system, const struct atom *product,
                                     size_t depth) {
  struct equation *end = system->equations + system->equation_count;
  for (struct equation *known = system->equations; known < end; known++)
    if (known->product == product && known->depth == depth) return known;
  if (system->equation_count == MOST_EQUATIONS) return NULL;
  system->equation_count++;
  *end = (struct equation){.product = product, .depth = depth};
  return end;
}

static bool is_table_entry(const struct atom *atom) {
  return atom->kind == ATOM_LOAD && atom->is_pointer && atom->variance &&
         !(atom->variance & IS_UNSTABLE);
}

static bool add_multiple(struct system *system, struct multiple part, long sign, size_t depth) {
  const long largest = 1L << 48;
  const struct atom *counter = counter_in(part.atom);
  if (!counter || part.factor > largest || part.factor < -largest) return false;
  bool counts = counter->kind == ATOM_COUNTER;
  const struct atom *product =
      counts ? other_factors(&system->analysis->terms, part.atom, counter) : part.atom;
  struct equation *equation = equation_for(system, product, depth);
  size_t number = counts ? unknown_for(system, counter, sign) : 0;
  if (!equation || number == MOST_UNKNOWNS) return false;
  *(counts ? &equation->factors[number] : &equation->constant) += sign * part.factor;
  return true;
}

static bool add_address(struct system *system, const struct term *address, long sign,
                        size_t depth) {
  struct equation *plain = equation_for(system, NULL, depth);
  if (!plain || labs(address->constant / 2) > 1L << 48) return false;
  plain->constant += sign * address->constant;
  EACH_MULTIPLE (part, address)
    if (is_table_entry(part->atom) && part->atom == base_of(address)
            ? !add_address(system, part->atom->address.term, sign, depth + 1)
            : !add_multiple(system, *part, sign, depth))
      return false;
  return true;
}

/* Only the loop in question may be assumed to run more than once. */
static long trips_of(const struct system *system, const struct atom *counter, size_t loop) {
  if (counter->loop->trips >= 0) return counter->loop->trips;
  long most = counter->loop->most_trips;
  if (system->is_worst_case) return most >= 0 && most < 1L << 48 ? most : 1L << 48;
  if (counter->loop->number != (int)loop) return 1;
  return most >= 0 && most < ASSUMED_TRIPS ? most : ASSUMED_TRIPS;
}

/* Spares isl most questions. The unknowns add up to a multiple of their factors' common divisor, so
 * there is no solution if no such multiple lies in the range. And if only `first` and `second` are
 * left, with opposite factors, a range round 0 makes them equal, which is one iteration. */
static bool rules_out(const struct system *system, const struct equation *equation, size_t loop,
                      size_t first, size_t second) {
  long divisor = 0, others = 0;
  for (size_t i = 0; i < system->unknown_count; i++) {
    if (trips_of(system, system->unknowns[i].counter, loop) <= 1) continue;
    divisor = common_divisor(divisor, equation->factors[i]);
    if (i != first && i != second) others |= equation->factors[i];
  }
  long low = equation->low - equation->constant, high = equation->high - equation->constant;
  if (!divisor) return low > 0 || high < 0;
  if (!others && equation->factors[first] == -equation->factors[second] && low > -divisor &&
      high < divisor)
    return true;
  return high - ((high % divisor + divisor) % divisor) < low;
}

/* sign * (constant + the multiples) >= 0 */
static isl_basic_set *require(isl_basic_set *set, const long *factors, size_t count, long constant,
                              long sign) {
  isl_ctx *context = isl_basic_set_get_ctx(set);
  isl_constraint *constraint = isl_constraint_alloc_inequality(isl_basic_set_get_local_space(set));
  for (size_t i = 0; i < count; i++)
    constraint = isl_constraint_set_coefficient_val(
        constraint, isl_dim_set, (int)i, isl_val_int_from_si(context, sign * factors[i]));
  constraint =
      isl_constraint_set_constant_val(constraint, isl_val_int_from_si(context, sign * constant));
  return isl_basic_set_add_constraint(set, constraint);
}

static isl_ctx *isl_context(void) {
  static isl_ctx *context;
  if (!context) {
    context = isl_ctx_alloc();
    isl_options_set_on_error(context, ISL_ON_ERROR_CONTINUE);
    isl_ctx_set_max_operations(context, MOST_OPERATIONS);
  }
  isl_ctx_reset_operations(context);
  return context;
}

static void note_witness(const struct system *system, isl_point *solution) {
  *system->witness = (struct witness){0};
  for (size_t i = 0; i < system->unknown_count; i++) {
    const struct unknown *unknown = &system->unknowns[i];
    if (unknown->counter->loop->number < 0) continue;
    isl_val *value = isl_point_get_coordinate_val(solution, isl_dim_set, (int)i);
    system->witness->trips[unknown->sign < 0][unknown->counter->loop->number] =
        isl_val_get_num_si(value);
    isl_val_free(value);
  }
}

/* With the unknown `earlier` below the unknown `later`. */
static bool has_solution(struct system *system, size_t loop, size_t earlier, size_t later) {
  size_t count = system->unknown_count;
  long order[MOST_UNKNOWNS] = {0};
  isl_basic_set *set =
      isl_basic_set_universe(isl_space_set_alloc(isl_context(), 0, (unsigned)count));
  for (size_t i = 0; i < count; i++) {
    long only[MOST_UNKNOWNS] = {0};
    only[i] = 1;
    set = require(set, only, count, 0, 1);
    set = require(set, only, count, 1 - trips_of(system, system->unknowns[i].counter, loop), -1);
  }
  for (size_t i = 0; i < system->equation_count; i++) {
    const struct equation *equation = &system->equations[i];
    set = require(set, equation->factors, count, equation->constant - equation->low, 1);
    set = require(set, equation->factors, count, equation->constant - equation->high, -1);
  }
  order[later] = 1, order[earlier] = -1;
  set = require(set, order, count, -1, 1);
  isl_point *solution = isl_basic_set_sample_point(set);
  isl_bool is_none = isl_point_is_void(solution);
  system->gave_up |= is_none == isl_bool_error;
  if (is_none == isl_bool_false && system->witness) note_witness(system, solution);
  isl_point_free(solution);
  return is_none == isl_bool_false;
}

static bool collide_along(struct system *system, size_t loop) {
  const struct atom *counter = system->analysis->counters[loop];
  size_t first = unknown_for(system, counter, 1), second = unknown_for(system, counter, -1);
  system->gave_up |= second == MOST_UNKNOWNS;
  if (system->gave_up) return false;
  for (size_t i = 0; i < system->equation_count; i++)
    if (rules_out(system, &system->equations[i], loop, first, second)) return false;
  return has_solution(system, loop, first, second) || has_solution(system, loop, second, first);
}

static bool set_up(struct system *system, const struct access *a, const struct access *b) {
  if (!a->bytes || !b->bytes || !add_address(system, a->address.term, 1, 0) ||
      !add_address(system, b->address.term, -1, 0))
    return false;
  system->equations[0].low = 1 - (long)a->bytes;
  system->equations[0].high = (long)b->bytes - 1;
  return true;
}

static bool collide(struct system *system) {
  for (size_t loop = 0; loop < KPAR_MAX_COLLAPSE && system->analysis->counters[loop]; loop++)
    if (collide_along(system, loop)) return true;
  return false;
}

bool surely_collide(struct analysis *analysis, const struct access *a, const struct access *b,
                    struct witness *witness) {
  struct system system = {.analysis = analysis, .witness = witness};
  return set_up(&system, a, b) && collide(&system);
}

/* Sums of different products can be equal without their multiples being so. */
static bool has_only_numbers(const struct system *system) {
  for (const struct equation *equation = system->equations + 1;
       equation < system->equations + system->equation_count; equation++) {
    long any = equation->constant | (long)equation->depth;
    for (size_t i = 0; i < system->unknown_count; i++) any |= equation->factors[i];
    if (any) return false;
  }
  return true;
}

bool never_collide(struct analysis *analysis, const struct access *a, const struct access *b) {
  struct system system = {.analysis = analysis, .is_worst_case = true};
  return set_up(&system, a, b) && has_only_numbers(&system) && !collide(&system) && !system.gave_up;
}
