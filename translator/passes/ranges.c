/* Finds how far from its pointers a launch may touch memory, so that it moves no more than that.
 *
 * A range belongs to a shape. It holds if every access to that memory is at an offset from a
 * pointer that came from outside unchanged, and a launch can bound each of those offsets.
 * Of the conditions round an access, only comparisons that bound its offset count. So a range may
 * be too wide, but never too narrow. */
#include "analysis/conditions.h"
#include "analysis/walker.h"
#include "formulas.h"

#include <string.h>

/* Copies of two parts of an object need not lie at the same distance as the parts. So there is no
 * range where that could be seen, or where a stored pointer must be traced back to its object. */
static bool handles_addresses(const struct analysis *analysis) {
  EACH (location, analysis->locations.all)
    if (!(*location)->merged && (*location)->outside && (*location)->flags & KPAR_WRITTEN &&
        pointee_of(*location))
      return true;
  return analysis->walker->made_integers.count || analysis->walker->from_integers;
}

static bool is_given_pointer(const struct atom *base) {
  if (base && base->kind == ATOM_LOAD) return !(base->variance & IS_UNSTABLE);
  return base && base->kind == ATOM_ADDRESS;
}

/* A pointer that the code loads from its own arrays and structs counts as given. That is wrong if
 * it has put any other there, as in `double *rows[] = {c + i * n}`. Returns what those point to. */
static struct map behind_computed_pointers(struct analysis *analysis) {
  struct map found = {0};
  EACH (pointer, analysis->walker->in_memory) {
    const struct atom *base = base_of(pointer->term);
    if (!is_given_pointer(base) || pointer->term != atom_term(&analysis->terms, base))
      set_add(&found, find_location(pointer->location));
  }
  return found;
}

/* Terms wrap round, so the product of two larger numbers could pass for a small one. */
static bool is_modest(const struct term *term) {
  const struct interval modest = {-(1 << 30), 1 << 30};
  EACH_MULTIPLE (part, term)
    if (!holds(modest, (struct interval){part->factor, part->factor})) return false;
  return holds(modest, (struct interval){term->constant, term->constant});
}

/* With `slack` not negative, an offset of `factor * slack + edge` lies to one side of `edge`. */
static unsigned cut_by_slack(struct formulas *formulas, unsigned formula, const struct term *offset,
                             const struct term *slack) {
  long factor = 0;
  EACH_MULTIPLE (part, slack)
    EACH_MULTIPLE (own, offset)
      if (own->atom == part->atom && own->atom->variance) factor = own->factor / part->factor;
  const struct term *edge = sum_term(&formulas->kernel->analysis->terms, offset, slack, -factor);
  if (!factor || variance_of(edge)) return formula;
  unsigned cut = combine(formulas, factor > 0 ? KPAR_OP_NOT_BELOW : KPAR_OP_NOT_ABOVE, formula,
                         formula_of(formulas, edge), 0);
  return cut ? cut : formula;
}

static unsigned cut_by(struct formulas *formulas, unsigned formula, const struct term *offset,
                       struct condition condition) {
  struct terms *terms = &formulas->kernel->analysis->terms;
  const struct atom *test = only_atom(condition.tested);
  if (!test || test->kind != ATOM_OPERATION || !test->type || test->operand_wraps) return formula;
  if (test->op == (condition.holds ? OP_BOTH : OP_EITHER)) {
    formula =
        cut_by(formulas, formula, offset, (struct condition){test->operands[0], condition.holds});
    return cut_by(formulas, formula, offset,
                  (struct condition){test->operands[1], condition.holds});
  }
  if (!is_relation(test->op) || !test->type->is_signed || !is_modest(offset) ||
      !is_modest(test->operands[0]) || !is_modest(test->operands[1]))
    return formula;
  const bool is_less = (test->op == OP_LESS || test->op == OP_AT_MOST) == condition.holds;
  const bool is_strict = (test->op == OP_LESS || test->op == OP_GREATER) == condition.holds;
  const struct term *gap = sum_term(terms, test->operands[is_less], test->operands[!is_less], -1);
  return cut_by_slack(formulas, formula, offset,
                      sum_term(terms, gap, constant_term(terms, is_strict), -1));
}

static unsigned offset_formula(struct formulas *formulas, const struct access *access,
                               bool may_jump_in) {
  struct terms *terms = &formulas->kernel->analysis->terms;
  const struct atom *base = base_of(access->address.term);
  if (access->is_unseen || !access->bytes || !is_given_pointer(base)) return 0;
  const struct term *offset = sum_term(terms, access->address.term, atom_term(terms, base), -1);
  if (!counts_only_own_loops(offset, access->position)) return 0;
  unsigned formula = formula_of(formulas, offset);
  /* One of 2 GiB or more may stand for a small one. */
  if (access->address.wraps)
    return as_type(formulas, formula, formulas->kernel->nest->unit->types.int_type);
  if (formulas->kernel->analysis->repeats_frames) return formula;
  condition_list conditions = conditions_at(access->position, may_jump_in);
  EACH (condition, conditions)
    if (formulas->test->formulas.count < MOST_FORMULAS / 4)
      formula = cut_by(formulas, formula, offset, *condition);
  return formula;
}

typedef LIST(const struct access *) access_list;

/* Returns whether all its accesses could be bounded. */
static bool add_range(struct kernel *kernel, struct formulas *formulas, const struct map *accesses,
                      const struct map *computed, struct location *location, bool may_jump_in) {
  struct launch_ranges *ranges = &kernel->ranges;
  size_t before = ranges->accesses.count;
  struct map seen = {0};
  bool known = true;
  location_list within = locations_within(&kernel->analysis->locations, location);
  EACH (part, within) {
    const access_list *list = map_get(accesses, *part);
    known &= !(*part)->compared_by && !(*part)->external.count && !map_get(computed, *part);
    for (size_t i = 0; known && list && i < list->count; i++) {
      unsigned offset = offset_formula(formulas, list->items[i], may_jump_in);
      known = offset != 0;
      if (!set_add2(&seen, (void *)(uintptr_t)offset, (void *)list->items[i]->bytes)) continue;
      *APPEND(ranges->accesses) =
          (struct kpar_ranged_access){ranges->count + 1, offset, list->items[i]->bytes};
    }
  }
  if (!known) ranges->accesses.count = before;
  return ranges->accesses.count > before;
}

static struct map accesses_by_location(const struct analysis *analysis) {
  struct map lists = {0};
  EACH (access, analysis->accesses) {
    if (!((*access)->kind & KPAR_USED) || !(*access)->address.location) continue;
    void **list = map_place2(&lists, find_location((*access)->address.location), NULL);
    if (!*list) *list = NEW(access_list);
    *APPEND(*(access_list *)*list) = *access;
  }
  return lists;
}

/* The launch has read the arguments anyway. Other values are addresses, which bound nothing. */
static struct kpar_range_value value_named(const struct kernel *kernel, const char *text) {
  EACH (argument, kernel->arguments)
    if ((argument->kind == KPAR_ARGUMENT_VALUE || argument->kind == KPAR_ARGUMENT_PATH) &&
        is_integer(argument->type) && argument->size <= sizeof(long) &&
        !strcmp(argument_value(kernel, argument), text))
      return (struct kpar_range_value){(unsigned)(argument - kernel->arguments.items),
                                       (unsigned char)argument->size, argument->type->is_signed};
  return (struct kpar_range_value){0};
}

static void find_kernel_ranges(struct unit *unit, struct kernel *kernel) {
  struct formulas formulas = start_formulas(kernel);
  formulas.spans_may_vary = true;
  struct map accesses = accesses_by_location(kernel->analysis);
  const bool may_jump_in = has_labels_or_cases(kernel->nest);
  struct map computed = behind_computed_pointers(kernel->analysis);
  EACH (each, kernel->analysis->locations.all) {
    struct location *location = *each;
    if (!location->merged && location->outside && location->shape &&
        add_range(kernel, &formulas, &accesses, &computed, location, may_jump_in))
      unit->shapes.items[location->shape - 1].range = ++kernel->ranges.count;
  }
  kernel->ranges.table = formulas.test;
  EACH (text, formulas.test->values) *APPEND(kernel->ranges.values) = value_named(kernel, *text);
}

void find_ranges(struct unit *unit) {
  EACH (kernel, unit->kernels)
    if ((*kernel)->symbol && (*kernel)->nest->loops.count &&
        !handles_addresses((*kernel)->analysis))
      find_kernel_ranges(unit, *kernel);
}
