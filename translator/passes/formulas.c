/* See formulas.h. Terms are shared, so each becomes one formula. */
#include "formulas.h"

#include <string.h>

static unsigned add(struct formulas *formulas, struct formula formula) {
  if (formulas->test->formulas.count >= MOST_FORMULAS) return 0;
  *APPEND(formulas->test->formulas) = formula;
  return (unsigned)formulas->test->formulas.count - 1;
}

static unsigned leaf(struct formulas *formulas, enum kpar_operation operation, long number) {
  return add(formulas, (struct formula){.own = {.operation = operation, .number = number}});
}

/* `type` is null for 64 bits. */
static unsigned apply(struct formulas *formulas, enum kpar_operation operation,
                      const struct type *type, unsigned a, unsigned b, long number) {
  struct kpar_formula formula = {
      (unsigned char)operation, type ? (unsigned char)type->size : sizeof(long),
      !type || type->is_signed, (unsigned short)a,
      (unsigned short)b,        number};
  return a && b ? add(formulas, (struct formula){.own = formula}) : 0;
}

unsigned combine(struct formulas *formulas, enum kpar_operation operation, unsigned a, unsigned b,
                 long number) {
  return apply(formulas, operation, NULL, a, b, number);
}

unsigned as_type(struct formulas *formulas, unsigned formula, const struct type *type) {
  return apply(formulas, KPAR_OP_CONVERT, type, formula, formula, 0);
}

struct formulas start_formulas(const struct kernel *kernel) {
  struct formulas formulas = {.kernel = kernel, .test = NEW(struct launch_test)};
  leaf(&formulas, KPAR_OP_NUMBER, 0);
  EACH (loop, kernel->nest->loops)
    *APPEND(formulas.test->values) = format("kpar_l%u_count", loop->id);
  return formulas;
}

/* Intervals would forget that min(i + 32, n) - i is at most 32, so `i` goes inside. */
static unsigned span_formula(struct formulas *formulas, const struct term *span) {
  struct terms *terms = &formulas->kernel->analysis->terms;
  const struct multiple *least = formulas->reads_memory ? only_least_in(span) : NULL;
  if (!least || least->factor != 1) return formula_of(formulas, span);
  return combine(formulas, KPAR_OP_LEAST, formula_of(formulas, with_operand(terms, span, least, 0)),
                 formula_of(formulas, with_operand(terms, span, least, 1)), 0);
}

unsigned counter_of(struct formulas *formulas, const struct scope *loop) {
  if (loop->number >= 0) return (unsigned)loop->number + 1;
  uintptr_t known = (uintptr_t)map_get(&formulas->counters, loop);
  if (known) return (unsigned)known - 1;
  /* Counters come after those round them, and so do those that only matter if they are parallel. */
  for (const struct scope *outer = loop->outer; formulas->reads_memory && outer;
       outer = outer->outer)
    if (outer->kind == SCOPE_LOOP && outer->span) counter_of(formulas, outer);
  unsigned span = loop->span && (formulas->spans_may_vary || !variance_of(loop->span))
                      ? span_formula(formulas, loop->span)
                      : 0;
  if (loop->span_wraps)
    span = as_type(formulas, span, formulas->kernel->nest->unit->types.int_type);
  size_t number = formulas->kernel->nest->loops.count + formulas->test->loops.count + 1;
  if (!span || number > KPAR_MAX_COUNTERS) number = 0;
  bool is_parallel = loop->node->kind == NODE_PARALLEL && !is_vouched_for(loop->node->nest);
  if (number)
    *APPEND(formulas->test->loops) = (struct kpar_tested_loop){span, is_parallel, loop->step};
  map_put(&formulas->counters, loop, (void *)(number + 1));
  return (unsigned)number;
}

static unsigned host_value(struct formulas *formulas, const char *text) {
  EACH (known, formulas->test->values)
    if (*known && !strcmp(*known, text))
      return leaf(formulas, KPAR_OP_VALUE, known - formulas->test->values.items);
  unsigned number = leaf(formulas, KPAR_OP_VALUE, (long)formulas->test->values.count);
  if (number) *APPEND(formulas->test->values) = text;
  return number;
}

static bool is_global(const struct variable *variable) {
  return variable->has_file_scope && !variable->is_thread_local && !variable->is_thread_private;
}

static unsigned address_of(struct formulas *formulas, const struct variable *variable) {
  const struct argument *argument = argument_for(formulas->kernel, variable);
  if (argument)
    return argument->kind == KPAR_ARGUMENT_OBJECT ? host_value(formulas, argument->host) : 0;
  return is_global(variable) ? add(formulas, (struct formula){.own.operation = KPAR_OP_NUMBER,
                                                              .global = variable->name})
                             : 0;
}

/* Only of a named variable, since other memory may be the device's, or not there at all. */
static unsigned named_value(struct formulas *formulas, const struct atom *load) {
  const struct term *address = load->address.term;
  const struct variable *variable = variable_at(load->address);
  const struct type *type = load->type;
  if (load->variance || !variable || address->count != 1 || type->size > sizeof(long) ||
      !(is_integer(type) || is_pointer(type)) || address->constant < 0 ||
      (size_t)address->constant + type->size > variable->type->size)
    return 0;
  const struct argument *argument = argument_for(formulas->kernel, variable);
  if (argument && argument->kind != KPAR_ARGUMENT_TARGET && same_type(argument->type, type))
    return host_value(formulas, argument_value(formulas->kernel, argument));
  if (!is_global(variable)) return 0;
  formulas->test->flags |= KPAR_READS_GLOBALS;
  return add(formulas, (struct formula){{KPAR_OP_GLOBAL, (unsigned char)type->size, type->is_signed,
                                         0, 0, address->constant},
                                        variable->name});
}

unsigned load_formula(struct formulas *formulas, unsigned addresses, const struct type *type,
                      long stride) {
  return apply(formulas, KPAR_OP_LOAD, type, addresses, addresses, stride);
}

long stride_of(const struct term *address, const struct type *type) {
  const struct atom *base = base_of(address);
  long stride = 0;
  EACH_MULTIPLE (part, address)
    stride = common_divisor(stride, part->atom == base ? 0 : part->factor);
  return stride ? stride : (long)type->size;
}

static unsigned load_value(struct formulas *formulas, const struct atom *load) {
  const struct term *address = load->address.term;
  const struct atom *base = base_of(address);
  unsigned named = named_value(formulas, load);
  if (named || !formulas->reads_memory || load->variance & IS_UNSTABLE ||
      !is_loadable(load->type) || !base || base->variance)
    return named;
  return load_formula(formulas, bounds_of(formulas, address), load->type,
                      stride_of(address, load->type));
}

static unsigned atom_formula(struct formulas *formulas, const struct atom *atom);

static unsigned product_formula(struct formulas *formulas, const struct atom *product) {
  unsigned result = atom_formula(formulas, product->factors[0]);
  for (size_t i = 1; i < MOST_FACTORS && product->factors[i]; i++)
    result = apply(formulas, KPAR_OP_MULTIPLY, NULL, result,
                   atom_formula(formulas, product->factors[i]), 0);
  return result;
}

static unsigned operation_formula(struct formulas *formulas, const struct atom *atom) {
  _Static_assert(KPAR_OP_SHIFT_RIGHT - KPAR_OP_MULTIPLY == OP_SHIFT_RIGHT - OP_MULTIPLY,
                 "in the same order");
  bool compares = formulas->reads_memory && (atom->op == OP_EQUAL || atom->op == OP_UNEQUAL);
  unsigned a = atom->type && (atom->op <= OP_SHIFT_RIGHT || compares)
                   ? formula_of(formulas, atom->operands[0])
                   : 0;
  unsigned b = a ? formula_of(formulas, atom->operands[1]) : 0;
  if (compares) a = apply(formulas, KPAR_OP_EQUAL, atom->type, a, b, 0);
  if (compares)
    return atom->op == OP_EQUAL
               ? a
               : combine(formulas, KPAR_OP_EQUAL, a, leaf(formulas, KPAR_OP_NUMBER, 0), 0);
  return apply(formulas, atom->op ? atom->op - OP_MULTIPLY + KPAR_OP_MULTIPLY : KPAR_OP_CONVERT,
               atom->type, a, b, 0);
}

static unsigned new_formula(struct formulas *formulas, const struct atom *atom) {
  switch (atom->kind) {
  case ATOM_ADDRESS: return atom->variance ? 0 : address_of(formulas, atom->variable);
  case ATOM_LOAD: return load_value(formulas, atom);
  case ATOM_PRODUCT: return product_formula(formulas, atom);
  case ATOM_OPERATION: return operation_formula(formulas, atom);
  case ATOM_MERGE:
    return atom->is_least && formulas->reads_memory
               ? combine(formulas, KPAR_OP_LEAST, formula_of(formulas, atom->operands[0]),
                         formula_of(formulas, atom->operands[1]), 0)
               : 0;
  case ATOM_COUNTER:
    return counter_of(formulas, atom->loop)
               ? leaf(formulas, KPAR_OP_COUNTER, counter_of(formulas, atom->loop) - 1)
               : 0;
  default: return 0;
  }
}

static unsigned remember(struct formulas *formulas, const void *key, unsigned number) {
  map_put(&formulas->known, key, (void *)((uintptr_t)number + 1));
  return number;
}

static unsigned atom_formula(struct formulas *formulas, const struct atom *atom) {
  uintptr_t known = (uintptr_t)map_get(&formulas->known, atom);
  return known ? (unsigned)known - 1 : remember(formulas, atom, new_formula(formulas, atom));
}

unsigned formula_of(struct formulas *formulas, const struct term *term) {
  uintptr_t known = (uintptr_t)map_get(&formulas->known, term);
  if (known || !term) return term ? (unsigned)known - 1 : 0;
  const struct multiple *part = term->parts, *end = part + term->count;
  bool starts_with_atom = part < end && part->factor == 1 && !term->constant;
  unsigned sum = starts_with_atom ? atom_formula(formulas, part++->atom)
                                  : leaf(formulas, KPAR_OP_NUMBER, term->constant);
  for (; sum && part < end; part++)
    sum = apply(formulas, KPAR_OP_ADD_MULTIPLE, NULL, sum, atom_formula(formulas, part->atom),
                part->factor);
  return remember(formulas, term, sum);
}

/* Intervals would forget that `start[r] + trips` stays below `start[r + 1]`. So the innermost such
 * counter is given its first and its last value, which cancels the start. */
unsigned bounds_of(struct formulas *formulas, const struct term *term) {
  struct terms *terms = &formulas->kernel->analysis->terms;
  for (size_t i = term->count; i-- > 0;) {
    const struct multiple part = term->parts[i];
    const struct scope *loop = part.atom->kind == ATOM_COUNTER ? part.atom->loop : NULL;
    if (!loop || loop->number >= 0 || !variance_of(loop->span) || loop->step != 1) continue;
    const struct term *first = sum_term(terms, term, atom_term(terms, part.atom), -part.factor);
    const struct term *last = sum_term(
        terms, first, sum_term(terms, loop->span, constant_term(terms, 1), -1), part.factor);
    return combine(formulas, KPAR_OP_BETWEEN, bounds_of(formulas, part.factor > 0 ? first : last),
                   bounds_of(formulas, part.factor > 0 ? last : first), 0);
  }
  return formula_of(formulas, term);
}

unsigned int_width_of(struct formulas *formulas, const struct term *term) {
  unsigned bounds = bounds_of(formulas, term);
  return apply(formulas, KPAR_OP_WIDTH, formulas->kernel->nest->unit->types.int_type, bounds,
               bounds, 0);
}

static bool is_counted_at(const struct atom *atom, const struct position *position, size_t *steps);

static bool are_counted_at(const struct term *term, const struct position *position,
                           size_t *steps) {
  for (size_t i = 0; term && i < term->count; i++)
    if (!is_counted_at(term->parts[i].atom, position, steps)) return false;
  return true;
}

static bool is_counted_at(const struct atom *atom, const struct position *position, size_t *steps) {
  if (!atom || !(atom->variance & IS_SERIAL)) return true;
  if (++*steps > MOST_FORMULAS) return false;
  if (atom->kind == ATOM_COUNTER) return is_within(position->scope, atom->loop);
  for (size_t i = 0; i < MOST_FACTORS; i++)
    if (!is_counted_at(atom->factors[i], position, steps)) return false;
  return are_counted_at(atom->operands[0], position, steps) &&
         are_counted_at(atom->operands[1], position, steps);
}

bool counts_only_own_loops(const struct term *term, const struct position *position) {
  return are_counted_at(term, position, &(size_t){0});
}

/* Lattices. */

static bool is_linear(const struct term *term) {
  EACH_MULTIPLE (part, term)
    if (!counter_in(part->atom)) return false;
  return true;
}

/* Adds a bit for the counter of each inner loop round a place. False if one cannot be counted. */
static bool add_loops(struct formulas *formulas, const struct scope *scope, unsigned *loops) {
  if (!scope) return true;
  if (!add_loops(formulas, scope->outer, loops)) return false;
  if (scope->kind != SCOPE_LOOP) return true;
  size_t counter = counter_of(formulas, scope);
  if (counter) *loops |= 1U << (counter - 1);
  return counter != 0;
}

/* Null unless the value that it stores is just a copy of an element. */
static const struct term *source_of(const struct access *access) {
  const struct term *stored = access->stored;
  bool is_atom = stored && only_atom(stored);
  return is_atom && stored->parts->atom->kind == ATOM_LOAD &&
                 stored->parts->atom->variance & IS_UNSTABLE
             ? stored->parts->atom->address.term
             : NULL;
}

bool describe_lattice(struct formulas *formulas, const struct access *access,
                      struct kpar_tested_access *entry) {
  if (!access->bytes || access->bytes > UINT32_MAX || !is_linear(access->address.term) ||
      !counts_only_own_loops(access->address.term, access->position) ||
      !add_loops(formulas, access->position->scope, &entry->loops))
    return false;
  entry->bytes = (unsigned)access->bytes;
  entry->address = formula_of(
      formulas, nearest_address(formulas->kernel->analysis, access, access->address.term));
  entry->source = formula_of(formulas, source_of(access));
  return entry->address != 0;
}

const struct atom *root_atom(struct formulas *formulas, const struct term *address) {
  const struct atom *base = address ? base_of(address) : NULL;
  if (!base || (!base->variance && atom_formula(formulas, base))) return base;
  return base->kind == ATOM_LOAD ? root_atom(formulas, base->address.term) : NULL;
}

unsigned root_formula(struct formulas *formulas, const struct term *address) {
  const struct atom *root = root_atom(formulas, address);
  return root ? atom_formula(formulas, root) : 0;
}
