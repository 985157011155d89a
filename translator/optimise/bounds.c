/* Terms as expressions that the host evaluates before a launch. */
#include "draft.h"

#include "language/tokens.h"
#include "passes/passes.h"

#include <string.h>

enum { LONGEST_TEXT = 4000 }; /* terms share their parts, so texts could grow exponentially */

static const char *joined_texts(const char *pattern, const char *a, const char *b) {
  return a && b && strlen(a) + strlen(b) < LONGEST_TEXT ? format(pattern, a, b) : NULL;
}

/* For a name that only an inlined function uses. Wherever the text of the kernel's function has the
 * word, its tree must have that variable or function. */
bool has_one_meaning(const struct nest *nest, const char *name, const void *meaning) {
  const struct function *function = nest->function;
  size_t words = 0;
  for (size_t at = function->range.begin; at < function->range.end; at++)
    words += is_word_at(nest->unit->source.text, at, name);
  struct map places = {0};
  EACH_IN_TEXT (node, function->body)
    if ((node->kind == NODE_VARIABLE && node->variable == meaning) ||
        (node->kind == NODE_CALL && node->function == meaning))
      words -= set_add(&places, nest->unit->source.text + offset_of(node));
  return !words;
}

static bool is_global_in_sight(const struct nest *nest, const struct variable *variable) {
  return variable->has_file_scope && variable->offset <= nest->offset &&
         has_one_meaning(nest, variable->name, variable);
}

static bool is_surely_read(const struct draft *draft, const struct term *address) {
  EACH (use, draft->uses)
    if ((*use)->access->address.term == address && !is_conditional((*use)->access)) return true;
  return false;
}

/* A fixed element of an array, as in `size[1]`. It lies in a named variable, or behind an argument
 * through which the kernel is sure to read it. */
static const char *element_text(const struct draft *draft, const struct atom *load) {
  const struct term *address = load->address.term;
  const struct atom *base = base_of(address);
  const struct variable *array = variable_at(load->address);
  const struct variable *pointer =
      base && base->kind == ATOM_LOAD ? variable_at(base->address) : NULL;
  if (draft->is_for_host || (!array && !pointer) || (array && !is_array(array->type))) return NULL;
  const struct argument *argument = argument_for(draft->kernel, array ? array : pointer);
  const char *type = host_name(load->type), *start = NULL;
  if (!array)
    return argument && is_pointer(pointer->type) && is_surely_read(draft, address)
               ? format("(%s ? (long)*(const %s *)kpar_readable((const char *)%s + %ldL, %zu) : 0)",
                        argument_value(draft->kernel, argument), type,
                        argument_value(draft->kernel, argument), address->constant,
                        load->type->size)
               : NULL;
  if (argument ? argument->kind == KPAR_ARGUMENT_OBJECT
               : is_global_in_sight(draft->kernel->nest, array))
    start = argument ? argument->host : array->name;
  return start && address->constant >= 0 &&
                 (size_t)address->constant + load->type->size <= array->type->size
             ? format("(long)*(const %s *)((const char *)(%s) + %ld)", type, start,
                      address->constant)
             : NULL;
}

static const char *loaded_text(const struct draft *draft, const struct atom *load) {
  const struct variable *variable = variable_at(load->address);
  if (!is_integer(load->type) || load->type->size > sizeof(long) ||
      load->address.term->count != 1 || load->address.term->parts->factor != 1)
    return NULL;
  if (!variable || !is_scalar(variable->type)) return element_text(draft, load);
  if (!same_type(variable->type, load->type) || load->address.term->constant) return NULL;
  const struct argument *argument = argument_for(draft->kernel, variable);
  if (argument) return format("(long)%s", argument_value(draft->kernel, argument));
  return is_global_in_sight(draft->kernel->nest, variable) ? format("(long)%s", variable->name)
                                                           : NULL;
}

/* The second operand of an operation, if that is a positive constant; else 0. */
static long constant_operand(const struct atom *atom) {
  const struct term *second = atom->kind == ATOM_OPERATION && atom->type ? atom->operands[1] : NULL;
  return second && !second->count && second->constant > 0 ? second->constant : 0;
}

static const char *operation_value_text(struct draft *draft, const struct atom *atom) {
  const char *first = atom->type ? value_text(draft, atom->operands[0]) : NULL;
  if (!first) return NULL;
  if (!atom->op) return format("(long)(%s)%s", host_name(atom->type), first);
  bool is_safe = (atom->op >= OP_DIVIDE && atom->op <= OP_XOR) ||
                 (atom->op == OP_SHIFT_RIGHT && constant_operand(atom) < (long)atom->type->bits);
  return is_safe && constant_operand(atom)
             ? format("(long)((%s)%s %s (%s)%ld)", host_name(atom->type), first,
                      operation_text(atom->op), host_name(atom->type), constant_operand(atom))
             : NULL;
}

static const char *atom_bound(struct draft *draft, const struct atom *atom, bool is_upper);

static const char *atom_text(struct draft *draft, const struct atom *atom) {
  const char *product = "1UL";
  if (atom->kind == ATOM_LOAD) return loaded_text(draft, atom);
  if (atom->kind == ATOM_OPERATION) return operation_value_text(draft, atom);
  if (atom->kind != ATOM_PRODUCT) return NULL;
  for (size_t i = 0; i < MOST_FACTORS && atom->factors[i]; i++)
    product = joined_texts("%s * %s", product, atom_bound(draft, atom->factors[i], true));
  return joined_texts("(long)(%s)%s", product, "");
}

static const char *find_bound(struct draft *draft, const struct atom *atom, bool is_upper) {
  if (!atom_depends_on(draft, atom)) return atom_text(draft, atom);
  if (atom->kind == ATOM_COUNTER)
    return is_upper ? joined_texts("(%s - 1)%s", most_trips_text(draft, atom->loop), "") : "0";
  long operand = constant_operand(atom);
  if (!operand) return NULL;
  if (atom->op == OP_AND) return format("%ldL", is_upper ? operand : 0);
  if (atom->op == OP_REMAINDER) return format("(%ldL)", is_upper ? operand - 1 : 1 - operand);
  return atom->op == OP_DIVIDE && atom->type->is_signed && !atom->operand_wraps
             ? joined_texts("(%s / %s)", bound_text(draft, atom->operands[0], is_upper),
                            format("%ld", operand))
             : NULL;
}

static const char *atom_bound(struct draft *draft, const struct atom *atom, bool is_upper) {
  const char **known = map_get(&draft->bounds[is_upper], atom);
  if (known) return *known;
  map_put(&draft->bounds[is_upper], atom, known = NEW(const char *));
  return *known = find_bound(draft, atom, is_upper);
}

/* As in min(i + 32, n) - i, whose `i` cancels only inside. */
static const char *bound_by_least(struct draft *draft, const struct term *term,
                                  const struct multiple *least) {
  const bool is_upper = least->factor > 0;
  const char *bounds[2];
  for (size_t i = 0; i < 2; i++)
    bounds[i] = bound_text(draft, with_operand(&draft->analysis->terms, term, least, i), is_upper);
  return joined_texts(is_upper ? "kpar_smaller(%s, %s)" : "kpar_larger(%s, %s)", bounds[0],
                      bounds[1]);
}

const char *bound_text(struct draft *draft, const struct term *term, bool is_upper) {
  const struct multiple *least = only_least_in(term);
  if (least && is_upper == (least->factor > 0)) return bound_by_least(draft, term, least);
  const char *sum = format("%luUL", (unsigned long)term->constant);
  EACH_MULTIPLE (part, term)
    sum = joined_texts(format("%%s + %luUL * %%s", (unsigned long)part->factor), sum,
                       atom_bound(draft, part->atom, is_upper == (part->factor > 0)));
  return joined_texts("(long)(%s)%s", sum, "");
}

const char *value_text(struct draft *draft, const struct term *term) {
  return depends_on(draft, term) ? NULL : bound_text(draft, term, true);
}

const char *most_trips_text(struct draft *draft, const struct scope *loop) {
  if (loop->number >= 0)
    return format("(long)kpar_l%u_count", draft->kernel->nest->loops.items[loop->number].id);
  if (loop->trips >= 0) return format("%ldL", loop->trips);
  const char *span = loop->span ? bound_text(draft, loop->span, true) : NULL;
  if (span && loop->step > 1)
    span = format("(%s > 0 ? (%s - 1) / %luL + 1 : 0)", span, span, loop->step);
  return joined_texts("kpar_larger(%s, %s)", span, "0");
}

/* The counter of the innermost loop that the term depends on; null if there is none. */
static const struct atom *last_counter(const struct term *term) {
  const struct atom *last = NULL;
  EACH_MULTIPLE (part, term)
    for (size_t i = 0; i <= MOST_FACTORS; i++) {
      const struct atom *atom = i < MOST_FACTORS ? part->atom->factors[i] : part->atom;
      if (atom && atom->kind == ATOM_COUNTER && (!last || atom->number > last->number)) last = atom;
    }
  return last;
}

bool has_factor(const struct atom *atom, const struct atom *factor) {
  size_t count = atom == factor;
  for (size_t i = 0; i < MOST_FACTORS; i++) count += atom->factors[i] == factor;
  return count == 1;
}

/* Takes the loops away from the inside. Each one's last trip goes in as a term, so that in a
 * triangle it cancels against the loop round it. That needs the stride's sign, which is guessed and
 * tested. */
const char *offset_bound(struct draft *draft, const struct term *offset, bool is_upper) {
  struct terms *terms = &draft->analysis->terms;
  const struct atom *counter = last_counter(offset);
  const struct term *one = constant_term(terms, 1), *stride = constant_term(terms, 0),
                    *rest = offset;
  if (!counter) return bound_text(draft, offset, is_upper);
  EACH_MULTIPLE (part, offset) {
    if (!has_factor(part->atom, counter)) continue;
    const struct atom *others = other_factors(terms, part->atom, counter);
    stride = sum_term(terms, stride, others ? atom_term(terms, others) : one, part->factor);
    rest = sum_term(terms, rest, atom_term(terms, part->atom), -part->factor);
  }
  const char *size = rest != offset ? value_text(draft, stride) : NULL;
  const struct scope *loop = counter->loop;
  if (!size) return NULL;
  bool rises = (stride->count ? stride->parts[stride->count - 1].factor : stride->constant) > 0;
  if (stride->count) assume(draft, format("%s %s 0", size, rises ? ">=" : "<="));
  if (rises != is_upper) return offset_bound(draft, rest, is_upper);
  if (loop->span && loop->step == 1)
    return offset_bound(
        draft,
        sum_term(terms, rest, product_term(terms, stride, sum_term(terms, loop->span, one, -1)), 1),
        is_upper);
  return joined_texts("(%s + %s)", offset_bound(draft, rest, is_upper),
                      joined_texts("%s * (%s - 1)", size, most_trips_text(draft, loop)));
}

void assume(struct draft *draft, const char *condition) {
  EACH (known, draft->schedule->conditions)
    if (strcmp(*known, condition) == 0) return;
  *APPEND(draft->schedule->conditions) = condition;
}
