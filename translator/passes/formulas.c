/* See formulas.h. Terms are shared, so each becomes one formula. */
#include "formulas.h"

enum { MOST_FORMULAS = 1000, ONE = 1 };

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

struct formulas start_formulas(const struct kernel *kernel) {
  struct formulas formulas = {.kernel = kernel, .test = NEW(struct launch_test)};
  leaf(&formulas, KPAR_OP_NUMBER, 0);
  leaf(&formulas, KPAR_OP_NUMBER, 1);
  EACH (loop, kernel->nest->loops)
    *APPEND(formulas.test->values) = format("kpar_l%u_count", loop->id);
  return formulas;
}

/* From 1; 0 if the loop cannot be counted. An inner loop comes after those that its span depends
 * on. */
static unsigned counter_of(struct formulas *formulas, const struct scope *loop) {
  if (loop->number >= 0) return (unsigned)loop->number + 1;
  uintptr_t known = (uintptr_t)map_get(&formulas->counters, loop);
  if (known) return (unsigned)known - 1;
  unsigned span = loop->span ? formula_of(formulas, loop->span) : 0;
  size_t number = formulas->kernel->nest->loops.count + formulas->test->loops.count + 1;
  if (!span || number > KPAR_MAX_COUNTERS) number = 0;
  if (number) *APPEND(formulas->test->loops) = (struct kpar_tested_loop){span, loop->step};
  map_put(&formulas->counters, loop, (void *)(number + 1));
  return (unsigned)number;
}

static unsigned host_value(struct formulas *formulas, const char *text) {
  unsigned number = leaf(formulas, KPAR_OP_VALUE, (long)formulas->test->values.count);
  if (number) *APPEND(formulas->test->values) = text;
  return number;
}

static unsigned address_of(struct formulas *formulas, const struct variable *variable) {
  const struct argument *argument = argument_for(formulas->kernel, variable);
  if (argument)
    return argument->kind == KPAR_ARGUMENT_OBJECT ? host_value(formulas, argument->host) : 0;
  bool is_global = variable->has_file_scope && !variable->table;
  return is_global ? add(formulas, (struct formula){.own.operation = KPAR_OP_NUMBER,
                                                    .global = variable->name})
                   : 0;
}

static unsigned loaded_value(struct formulas *formulas, const struct atom *load) {
  const struct term *address = load->address.term;
  const struct argument *argument = argument_for(formulas->kernel, variable_at(load->address));
  if (load->variance & IS_UNSTABLE || !is_scalar(load->type) || load->type->size > sizeof(long) ||
      is_void(load->type))
    return 0;
  if (!argument || argument->kind == KPAR_ARGUMENT_OBJECT) {
    unsigned from = formula_of(formulas, address);
    return apply(formulas, KPAR_OP_LOAD, load->type, from, from, 0);
  }
  bool is_whole = address->count == 1 && !address->constant &&
                  argument->kind != KPAR_ARGUMENT_TARGET &&
                  (is_integer(argument->type) || is_pointer(argument->type));
  return is_whole ? host_value(formulas, argument_value(formulas->kernel, argument)) : 0;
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
  _Static_assert(KPAR_OP_EITHER - KPAR_OP_MULTIPLY == OP_EITHER - OP_MULTIPLY, "in the same order");
  unsigned a = atom->type ? formula_of(formulas, atom->operands[0]) : 0;
  unsigned b = a ? formula_of(formulas, atom->operands[1]) : 0;
  return apply(formulas, atom->op ? atom->op - OP_MULTIPLY + KPAR_OP_MULTIPLY : KPAR_OP_CONVERT,
               atom->type, a, b, 0);
}

static unsigned new_formula(struct formulas *formulas, const struct atom *atom) {
  switch (atom->kind) {
  case ATOM_ADDRESS: return atom->variance ? 0 : address_of(formulas, atom->variable);
  case ATOM_LOAD: return loaded_value(formulas, atom);
  case ATOM_PRODUCT: return product_formula(formulas, atom);
  case ATOM_OPERATION: return operation_formula(formulas, atom);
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

/* Conditions. */

static unsigned both(struct formulas *formulas, unsigned a, unsigned b) {
  return a == ONE ? b : b == ONE ? a : apply(formulas, KPAR_OP_BOTH, NULL, a, b, 0);
}

static unsigned negation(struct formulas *formulas, unsigned a) {
  return a ? apply(formulas, KPAR_OP_EQUAL, NULL, a, leaf(formulas, KPAR_OP_NUMBER, 0), 0) : 0;
}

static bool encloses(const struct scope *loop, const struct scope *inner) {
  while (inner && inner != loop) inner = inner->outer;
  return inner != NULL;
}

/* `here` is the place whose loops are being counted. */
static unsigned branches_taken(struct formulas *formulas, const struct scope *scope,
                               const struct scope *here) {
  if (!scope) return ONE;
  if (scope->is_never || scope->node->kind == NODE_SWITCH ||
      (scope->kind == SCOPE_LOOP && !encloses(scope, here)))
    return 0;
  unsigned outer = branches_taken(formulas, scope->outer, here);
  if (!outer || scope->kind == SCOPE_LOOP || !scope->tested) return outer;
  unsigned tested =
      is_floating(child(scope->node, 0)->type) ? 0 : formula_of(formulas, scope->tested);
  return both(formulas, outer, scope->holds ? tested : negation(formulas, tested));
}

unsigned formula_of_guard(struct formulas *formulas, const struct position *position) {
  uintptr_t known = (uintptr_t)map_get(&formulas->known, position);
  if (known) return (unsigned)known - 1;
  unsigned guard = branches_taken(formulas, position->scope, position->scope);
  for (const struct scope *skip = position->skipped; skip && guard; skip = skip->outer)
    guard = skip->node->kind == NODE_GOTO
                ? 0
                : both(formulas, guard,
                       negation(formulas,
                                branches_taken(formulas, skip->jump->scope, position->scope)));
  return remember(formulas, position, guard);
}

static bool add_loops(struct formulas *formulas, const struct scope *scope, unsigned *loops) {
  if (!scope) return true;
  if (!add_loops(formulas, scope->outer, loops)) return false;
  if (scope->kind != SCOPE_LOOP) return true;
  size_t counter = counter_of(formulas, scope);
  if (counter) *loops |= 1U << (counter - 1);
  return counter != 0;
}

bool find_loops(struct formulas *formulas, const struct position *position, unsigned *loops) {
  return add_loops(formulas, position->scope, loops);
}
