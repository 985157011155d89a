/* Reads one target of a reduction or scan from its clause, and checks its type. */
#include "rules.h"

static const char *type_problem(const struct target *target, const char *lvalue) {
  const struct type *type = target->element;
  enum reduce_operator op = target->op;
  if (type->is_const) return "is const";
  if (type->is_atomic) return "is _Atomic, so it needs no clause";
  if (!type->size) return "has no known size";
  if (is_bit_field(target->lvalue))
    return "is a bit-field; reduce into a variable, and store that afterwards";
  if (target->is_array && has_location(op))
    return "is an array, but minloc and maxloc take scalars";
  if (op == REDUCE_CUSTOM || target->is_location) return NULL;
  if (is_pointer(type) && target->is_array)
    return "holds pointers; keep the elements in one array, and name that";
  if (is_pointer(type))
    return format("is a pointer; name a section, as in %s[0:COUNT], or count with an integer",
                  lvalue);
  if (!is_arithmetic(type))
    return "is not a number; name its members, or give a function and an identity";
  if (op == REDUCE_ADD || op == REDUCE_MULTIPLY)
    return is_bool(type) ? "is a _Bool; use || or &&" : NULL;
  if (is_complex(type)) return "is complex, which takes + and * only";
  bool bitwise = op == REDUCE_AND || op == REDUCE_OR || op == REDUCE_XOR;
  return bitwise && !is_integer(type) ? "is not an integer" : NULL;
}

static bool check_function(struct unit *unit, const struct target *target) {
  const struct function *function = named_function(target->function);
  const char *type = target->element->spelling;
  bool fits = function && function->parameters.count == 2;
  for (size_t i = 0; fits && i < 2; i++) {
    const struct type *given = function->parameters.items[i]->type;
    fits = is_pointer(given) && same_type(given->element, target->element);
  }
  if (!fits) {
    error_at(unit, offset_of(target->function),
             "expected the name of a function 'void f(%s *into, const %s *from)'", type, type);
    return false;
  }
  const struct type *identity = target->identity->type;
  if (same_type(identity, target->element) ||
      (is_arithmetic(identity) && is_arithmetic(target->element)))
    return true;
  error_at(unit, offset_of(target->identity), "the identity must have the type '%s'", type);
  return false;
}

static bool read_extent(struct target *target) {
  const struct type *type = target->lvalue->type;
  target->elements = 1;
  target->is_array = target->count || is_array(type);
  if (!target->is_array) return true;
  if (!is_array(type) && !is_pointer(type)) return false;
  target->element = type->element;
  for (target->dimensions = 1; is_array(target->element); target->dimensions++)
    target->element = target->element->element;
  size_t rows = is_integer_constant(target->count) && target->count->integer > 0
                    ? (size_t)target->count->integer
                    : 0;
  size_t bytes = target->count ? rows * type->element->size : type->size;
  target->elements = bytes / larger(target->element->size, 1);
  return target->count || !type->is_incomplete;
}

bool read_target(struct nest *nest, const struct clause *clause, const struct item *item,
                 struct target *target) {
  const struct pragma *pragma = nest->pragma;
  *target = (struct target){.name = format("kpar_r%u", ++nest->unit->last_id),
                            .text = item_text(pragma, item),
                            .item = item,
                            .lvalue = bare(clause_expression(pragma, item->base)),
                            .first = clause_expression(pragma, item->first),
                            .count = clause_expression(pragma, item->count),
                            .function = clause_expression(pragma, clause->function),
                            .identity = clause_expression(pragma, clause->value),
                            .op = clause->op,
                            .is_location = has_location(clause->op) && item != clause->items.items};
  target->element = target->lvalue->type;
  target->host.lvalue = clause_text(pragma, item->base);
  target->host.function = target->function ? clause_text(pragma, clause->function) : NULL;
  target->host.identity = target->identity ? clause_text(pragma, clause->value) : NULL;
  const char *problem =
      !target->lvalue->is_lvalue ? "is not an lvalue"
      : !read_extent(target)
          ? "has no known extent; name a section of an array or a pointer, as in a[0:COUNT]"
          : type_problem(target, target->host.lvalue);
  if (problem)
    error_at(nest->unit, offset_of(target->lvalue), "the '%s' target '%s' %s",
             operator_name(clause->op), target->text, problem);
  target->complex = is_complex(target->element);
  /* Nothing is known of a custom operator, so it is taken to round. */
  target->floating = is_floating(target->element) || target->op == REDUCE_CUSTOM;
  target->addressable = target->is_array || !named_variable(target->lvalue);
  return !problem && (!target->function || check_function(nest->unit, target));
}
