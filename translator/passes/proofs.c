/* Describes all that a watch would note, so that a launch may prove it harmless instead; see
 * runtime/dependences/proof.c.
 *
 * An address may depend on one value from memory: the pointer of `rows[i][j]`, the index of
 * `sum[key[i]]`, or the start of a sparse row. Accesses that use one table in one way share its
 * rows. All else in an address must be linear in the counters, once their remainders by a small
 * period are fixed. For any other read it is enough to know where it lies. */
#include "analysis/conditions.h"
#include "doubts.h"

enum { MOST_CLASSES = 16, MOST_ACCESSES = 256, MOST_STEPS = 1000 };
enum degree { CONSTANT, LINEAR, OTHER };

/* What the accesses to some rows have in common. */
struct rows {
  const struct term *base, *scale, *table; /* the last is where the slots' addresses start */
  size_t parent, end;
  long stride;
  const struct type *type;
  unsigned slots, offsets, reach; /* hulls; the last includes the trips along a sparse row */
  unsigned uses, bytes;
};

/* An address, taken apart. */
struct way {
  size_t rows;               /* from 1; 0 if it needs no value from memory */
  const struct term *offset; /* in its row */
  const struct term *fixed;  /* the same, less the trips along a sparse row */
  const struct way *slot;
};

struct prover {
  struct formulas formulas;
  struct terms *terms;
  LIST(struct rows) rows;
  const struct position *position; /* of the access at hand */
  unsigned counters, steps;        /* that it uses, and has taken */
  bool has_labels;
};

/* Degrees. */

/* The launch makes sure that it keeps the value. */
static bool is_conversion(const struct atom *atom) {
  return atom->kind == ATOM_OPERATION && atom->type && !atom->op && atom->type->size >= sizeof(int);
}

static long period_of(const struct atom *atom) {
  const struct term *by = atom->operands[1];
  if (!by || by->count || by->constant < 1 || by->constant > MOST_CLASSES) return 0;
  if (atom->op == OP_REMAINDER || atom->op == OP_DIVIDE) return by->constant;
  if (atom->op == OP_SHIFT_RIGHT) return 1L << by->constant;
  return atom->op == OP_AND ? 2L << (63 - __builtin_clzl((unsigned long)by->constant)) : 0;
}

static bool add_period(struct launch_test *test, long period, unsigned counters) {
  long classes = 1;
  period *= test->period / common_divisor(test->period, period);
  counters |= test->periodic;
  for (unsigned left = counters; left && classes <= MOST_CLASSES; left &= left - 1)
    classes *= period;
  if (classes <= MOST_CLASSES) test->period = (unsigned)period, test->periodic = counters;
  return classes <= MOST_CLASSES;
}

static enum degree degree_of(struct prover *prover, const struct term *term, bool may_repeat);

static enum degree operation_degree(struct prover *prover, const struct atom *atom,
                                    bool may_repeat) {
  if (is_conversion(atom)) return degree_of(prover, atom->operands[0], may_repeat);
  if (!atom->type || !may_repeat) return OTHER;
  unsigned others = prover->counters;
  prover->counters = 0;
  bool repeats = period_of(atom) && degree_of(prover, atom->operands[0], false) == LINEAR &&
                 add_period(prover->formulas.test, period_of(atom), prover->counters);
  prover->counters |= others;
  if (repeats) return atom->op == OP_REMAINDER || atom->op == OP_AND ? CONSTANT : LINEAR;
  return degree_of(prover, atom->operands[0], true) || degree_of(prover, atom->operands[1], true)
             ? OTHER
             : CONSTANT;
}

static enum degree atom_degree(struct prover *prover, const struct atom *atom, bool may_repeat) {
  unsigned degree = CONSTANT, counter;
  if (!atom->variance) return CONSTANT;
  if (prover->steps++ > MOST_STEPS) return OTHER;
  switch (atom->kind) {
  case ATOM_COUNTER:
    counter = counter_of(&prover->formulas, atom->loop);
    prover->counters |= counter ? 1U << (counter - 1) : 0;
    return counter ? LINEAR : OTHER;
  case ATOM_PRODUCT:
    for (size_t i = 0; i < MOST_FACTORS && atom->factors[i]; i++)
      degree += atom_degree(prover, atom->factors[i], may_repeat);
    return (enum degree)smaller(degree, OTHER);
  case ATOM_OPERATION: return operation_degree(prover, atom, may_repeat);
  default: return OTHER;
  }
}

/* In the counters, whose remainders are fixed if it `may_repeat`. */
static enum degree degree_of(struct prover *prover, const struct term *term, bool may_repeat) {
  size_t degree = CONSTANT;
  EACH_MULTIPLE (part, term) degree = larger(degree, atom_degree(prover, part->atom, may_repeat));
  return (enum degree)degree;
}

/* Guards. Each is a formula that is not 0 where the condition may come out so; or else 0. */

static unsigned both(struct prover *prover, unsigned a, unsigned b) {
  return a && b ? combine(&prover->formulas, KPAR_OP_AND, a, b, 0) : a | b;
}

static unsigned guard_for(struct prover *prover, const struct term *condition, bool holds) {
  struct formulas *formulas = &prover->formulas;
  const struct atom *atom = only_atom(condition);
  if (atom && atom->kind == ATOM_OPERATION && is_logical(atom->op) &&
      prover->steps++ < MOST_STEPS) {
    unsigned a = guard_for(prover, atom->operands[0], holds);
    unsigned b = guard_for(prover, atom->operands[1], holds);
    return (atom->op == OP_BOTH) == holds ? both(prover, a, b)
                                          : combine(formulas, KPAR_OP_OR, a, b, 0);
  }
  if (!variance_of(condition) || degree_of(prover, condition, true) != CONSTANT) return 0;
  unsigned zero = formula_of(formulas, constant_term(prover->terms, 0));
  unsigned fails = combine(formulas, KPAR_OP_EQUAL, formula_of(formulas, condition), zero, 0);
  return holds ? combine(formulas, KPAR_OP_EQUAL, fails, zero, 0) : fails;
}

static unsigned guard_at(struct prover *prover) {
  unsigned guard = 0;
  condition_list conditions = conditions_at(prover->position, prover->has_labels);
  EACH (condition, conditions)
    guard = both(prover, guard, guard_for(prover, condition->tested, condition->holds));
  return guard;
}

/* Rows. */

/* The atom itself, or its one factor that varies, if that is a value from memory. */
static const struct atom *loaded_factor(const struct atom *atom, const struct atom **load) {
  const struct atom *varying = atom->kind == ATOM_PRODUCT ? NULL : atom;
  for (size_t i = 0; atom->kind == ATOM_PRODUCT && i < MOST_FACTORS && atom->factors[i]; i++) {
    if (atom->factors[i]->variance && varying) return NULL;
    if (atom->factors[i]->variance) varying = atom->factors[i];
  }
  if (!varying || !varying->variance || varying->variance & IS_UNSTABLE) return NULL;
  *load = varying->kind == ATOM_OPERATION && varying->type && !varying->op
              ? only_atom(varying->operands[0])
              : varying;
  bool is_kept = *load && (*load)->kind == ATOM_LOAD && same_type((*load)->type, varying->type);
  return is_kept && is_loadable((*load)->type) ? varying : NULL;
}

/* As in `for (k = start[r]; k < start[r + 1]; k++) y[k]`. Returns how far the second slot lies past
 * the first, and takes the trips out of the offset. */
static size_t find_end(struct prover *prover, const struct atom *load, const struct term *scale,
                       const struct term **offset) {
  struct terms *terms = prover->terms;
  EACH_MULTIPLE (part, *offset) {
    const struct scope *loop = part->atom->kind == ATOM_COUNTER ? part->atom->loop : NULL;
    if (!loop || !loop->span || scale->count || scale->constant <= 0 ||
        part->factor != scale->constant * (long)loop->step)
      continue;
    const struct term *bound = sum_term(terms, loop->span, atom_term(terms, load), 1);
    const struct atom *end =
        bound->count == 1 && bound->parts->factor == 1 ? bound->parts->atom : NULL;
    if (!end || end->kind != ATOM_LOAD || !same_type(end->type, load->type) || bound->constant > 0)
      continue;
    const struct term *distance = sum_term(terms, end->address.term, load->address.term, -1);
    if (distance->count || distance->constant <= 0 || distance->constant > 256) continue;
    *offset = sum_term(terms, *offset, atom_term(terms, part->atom), -part->factor);
    return (size_t)distance->constant;
  }
  return 0;
}

static size_t find_rows(struct prover *prover, struct rows wanted) {
  EACH (rows, prover->rows)
    if (rows->base == wanted.base && rows->scale == wanted.scale && rows->table == wanted.table &&
        rows->parent == wanted.parent && rows->end == wanted.end && rows->stride == wanted.stride &&
        same_type(rows->type, wanted.type))
      return (size_t)(rows - prover->rows.items) + 1;
  *APPEND(prover->rows) = wanted;
  return prover->rows.count;
}

static bool widen(struct prover *prover, unsigned *hull, const struct term *term) {
  unsigned bounds = bounds_of(&prover->formulas, term);
  *hull = *hull && *hull != bounds ? combine(&prover->formulas, KPAR_OP_HULL, *hull, bounds, 0)
                                   : bounds;
  return *hull != 0;
}

/* Null if the address cannot be taken apart. */
static const struct way *find_way(struct prover *prover, const struct term *address, size_t bytes,
                                  unsigned depth) {
  struct terms *terms = prover->terms;
  const struct term *zero = constant_term(terms, 0);
  const struct atom *load = NULL, *base = base_of(address);
  struct way *way = NEW(struct way);
  struct rows key = {.scale = zero};
  way->offset = address;
  EACH_MULTIPLE (part, address) {
    const struct atom *own, *factor = loaded_factor(part->atom, &own);
    if (!factor || (load && own != load)) continue;
    const struct atom *others = other_factors(terms, part->atom, factor);
    key.scale = sum_term(terms, key.scale,
                         others ? atom_term(terms, others) : constant_term(terms, 1), part->factor);
    way->offset = sum_term(terms, way->offset, atom_term(terms, part->atom), -part->factor);
    load = own;
  }
  if (load && base && base != load) {
    key.base = atom_term(terms, base);
    way->offset = sum_term(terms, way->offset, key.base, -1);
  }
  if (degree_of(prover, way->offset, true) == OTHER || variance_of(key.base)) return NULL;
  way->fixed = way->offset;
  if (!load) return way;
  if (depth == 2 ||
      !(way->slot = find_way(prover, load->address.term, load->type->size, depth + 1)))
    return NULL;

  const struct term *slot = way->slot->offset;
  const struct atom *table = way->slot->rows ? NULL : base_of(slot);
  key.stride = stride_of(slot, load->type);
  key.table =
      sum_term(terms, constant_term(terms, (slot->constant % key.stride + key.stride) % key.stride),
               table ? atom_term(terms, table) : zero, 1);
  key.parent = way->slot->rows;
  key.type = load->type;
  key.end = key.parent ? 0 : find_end(prover, load, key.scale, &way->fixed);
  way->rows = find_rows(prover, key);
  struct rows *rows = &prover->rows.items[way->rows - 1];
  rows->bytes = (unsigned)larger(rows->bytes, bytes);
  return widen(prover, &rows->slots, way->slot->fixed) &&
                 widen(prover, &rows->offsets, way->fixed) &&
                 widen(prover, &rows->reach, way->offset)
             ? way
             : NULL;
}

/* As if the rows lay one after another, in the order of their slots. */
static unsigned flat_address(struct prover *prover, const struct way *way) {
  struct formulas *formulas = &prover->formulas;
  if (!way->rows) return formula_of(formulas, way->offset);
  const struct rows *rows = &prover->rows.items[way->rows - 1];
  const struct term *slot = way->slot->offset;
  struct way within = *way->slot;
  if (!within.rows && base_of(slot))
    within.offset = sum_term(prover->terms, slot, atom_term(prover->terms, base_of(slot)), -1);
  unsigned width = combine(formulas, KPAR_OP_ADD_MULTIPLE,
                           formula_of(formulas, constant_term(prover->terms, rows->bytes)),
                           combine(formulas, KPAR_OP_WIDTH, rows->reach, rows->reach, 0), 1);
  return combine(formulas, KPAR_OP_ADD_MULTIPLE, formula_of(formulas, way->offset),
                 combine(formulas, KPAR_OP_MULTIPLY, flat_address(prover, &within), width, 0), 1);
}

/* Accesses. */

/* A loop on which neither the address nor the guard depends matters only if it is parallel. */
static bool add_loops(struct prover *prover, const struct scope *scope, unsigned *loops) {
  if (!scope) return true;
  if (!add_loops(prover, scope->outer, loops)) return false;
  if (scope->kind != SCOPE_LOOP || scope->node->kind != NODE_PARALLEL) return true;
  unsigned counter = counter_of(&prover->formulas, scope);
  if (counter) *loops |= 1U << (counter - 1);
  return counter != 0;
}

static bool add_area(struct prover *prover, const struct access *access, unsigned uses) {
  struct launch_test *test = prover->formulas.test;
  struct kpar_tested_rows area = {.uses = uses,
                                  .bytes = (unsigned)access->bytes,
                                  .offsets = bounds_of(&prover->formulas, access->address.term)};
  EACH (known, test->rows)
    if (known->uses == uses && known->bytes == area.bytes && known->offsets == area.offsets)
      return true;
  *APPEND(test->rows) = area;
  return area.offsets != 0;
}

/* An offset that may wrap is right if it is small. An area that nothing uses makes the launch check
 * that. */
static bool rule_out_wraps(struct prover *prover, const struct access *access) {
  const struct term *address = access->address.term;
  if (!access->address.wraps) return true;
  if (!base_of(address)) return false;
  unsigned width =
      int_width_of(&prover->formulas, sum_term(prover->terms, address,
                                               atom_term(prover->terms, base_of(address)), -1));
  *APPEND(prover->formulas.test->rows) = (struct kpar_tested_rows){.offsets = width};
  return width != 0;
}

struct lattice {
  struct kpar_tested_access entry;
  const struct way *way;
};
typedef LIST(struct lattice) lattice_list;

/* An index array need not be read through for an object that the kernel does not write. */
static bool needs_only_bounds(const struct access *access) {
  const struct atom *base = base_of(access->address.term);
  return !(find_location(access->address.location)->uses & KPAR_WRITTEN) && base &&
         !base->variance && variance_of(access->address.term) & IS_FROM_DATA;
}

static bool add_access(struct prover *prover, const struct access *access,
                       struct kpar_tested_access entry, lattice_list *lattices) {
  prover->position = access->position;
  prover->counters = prover->steps = 0;
  if (!access->bytes || access->bytes > UINT16_MAX ||
      variance_of(access->address.term) & IS_UNSTABLE ||
      !counts_only_own_loops(access->address.term, access->position) ||
      !rule_out_wraps(prover, access))
    return false;
  const struct way *way =
      needs_only_bounds(access) ? NULL : find_way(prover, access->address.term, access->bytes, 0);
  if (!way) return !(entry.uses & KPAR_WRITTEN) && add_area(prover, access, KPAR_READ);
  entry.loops = prover->counters;
  entry.guard = guard_at(prover);
  entry.loops |= prover->counters;
  entry.bytes = (unsigned)access->bytes;
  entry.rows = (unsigned)way->rows;
  entry.uses |= KPAR_IS_LATTICE;
  if (way->rows) prover->rows.items[way->rows - 1].uses |= entry.uses & KPAR_USED;
  if (!add_loops(prover, access->position->scope, &entry.loops)) return false;
  *APPEND(*lattices) = (struct lattice){entry, way};
  return way->rows || add_area(prover, access, entry.uses);
}

/* The tables come first, so that their numbers stay. */
static bool finish(struct prover *prover, lattice_list lattices) {
  struct formulas *formulas = &prover->formulas;
  struct launch_test *test = formulas->test;
  __auto_type areas = test->rows;
  bool is_whole = true;
  test->rows.items = NULL, test->rows.count = 0;
  EACH (rows, prover->rows) {
    struct kpar_tested_rows entry = {rows->uses,
                                     rows->bytes,
                                     formula_of(formulas, rows->base),
                                     formula_of(formulas, rows->scale),
                                     rows->offsets,
                                     load_formula(formulas, rows->slots, rows->type, rows->stride),
                                     (unsigned)rows->parent,
                                     (unsigned)rows->end};
    is_whole &= entry.slots && entry.scale && (entry.base || !rows->base);
    *APPEND(test->rows) = entry;
  }
  EACH (area, areas) *APPEND(test->rows) = *area;
  EACH (lattice, lattices) {
    lattice->entry.address = flat_address(prover, lattice->way);
    is_whole &= lattice->entry.address != 0;
    *APPEND(test->accesses) = lattice->entry;
  }
  return is_whole;
}

/* The backends on which a proof covers all that a watch would look for. Only a GPU shares scratch
 * among threads, or leaves out barriers. */
static unsigned proof_flags(const struct doubts *doubts) {
  unsigned flags = doubts->formulas.test->flags & (KPAR_WATCHES_ON_HOST | KPAR_WATCHES_ON_DEVICE);
  EACH (each, doubts->all) {
    unsigned tasks = (*each)->always | (*each)->at_times;
    if (tasks & KPAR_WATCH_PRIVATE || (tasks & KPAR_WATCH_EXTENTS && !(*each)->location)) return 0;
    if (!(*each)->is_shared && tasks & KPAR_WATCH_INNER_LEVELS) flags &= KPAR_WATCHES_ON_HOST;
  }
  if (doubts->lacks_barriers) flags &= KPAR_WATCHES_ON_HOST;
  return doubts->subscripts.count || doubts->kernel->analysis->repeats_frames ? 0 : flags;
}

static bool is_in_doubt(const struct doubt *doubt, bool if_distinct) {
  const unsigned tasks = KPAR_WATCH_LEVELS | KPAR_WATCH_EXTENTS;
  return doubt->always & tasks ||
         (!if_distinct && !doubt->is_remote && (doubt->is_tested || doubt->at_times & tasks));
}

static bool try_proof(struct doubts *doubts, bool if_distinct) {
  const struct kernel *kernel = doubts->kernel;
  struct prover prover = {.formulas = start_formulas(kernel), .terms = &kernel->analysis->terms};
  struct launch_test *test = doubts->formulas.test, *proof = prover.formulas.test;
  struct map values = {0};
  lattice_list lattices = {0};
  prover.has_labels = has_labels_or_cases(kernel->nest);
  prover.formulas.spans_may_vary = prover.formulas.reads_memory = true;
  proof->flags = proof_flags(doubts);
  if (!proof->flags) return false;
  if (if_distinct) proof->flags |= KPAR_MINDS_ALIASING;
  proof->period = 1;
  proof->values.count = 0;
  EACH (value, test->values) *APPEND(proof->values) = *value;
  EACH (access, kernel->analysis->accesses) {
    const struct doubt *doubt = doubt_of(doubts, *access);
    if (!doubt || is_own(kernel->analysis, *access) || !is_in_doubt(doubt, if_distinct)) continue;
    if (lattices.count + proof->rows.count > MOST_ACCESSES ||
        !add_access(&prover, *access, tested_access(doubts, doubt, &values, &prover.formulas),
                    &lattices))
      return false;
  }
  if (!finish(&prover, lattices)) return false;
  test->values = proof->values;
  test->proof = proof;
  return true;
}

/* A launch that knows its objects to be distinct needs no proof for the reads of those that it does
 * not write, which often lie behind several tables. */
void add_proof(struct doubts *doubts) {
  if (!try_proof(doubts, false) && doubts->formulas.test->flags & KPAR_WATCHES_ON_DEVICE)
    try_proof(doubts, true);
}
