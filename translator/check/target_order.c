/* Finds updates whose result depends on the order of the iterations.
 *
 * A floating minimum or maximum can show the order by a NaN or by the sign of a zero; its partial
 * results are then joined in order, as are those of a custom operator that may not commute. Where
 * even that would not give the serial result, one thread runs the loop. */
#include "rules.h"

#include <string.h>

static bool may_be_negative_zero(const struct node *value) {
  static const char unsigned_results[] = " fabs fabsf cabs cabsf exp expf hypot hypotf ";
  value = without_casts(value);
  if (is_integer(value->type) || value->kind == NODE_CONSTANT) return false;
  if (calls_library(value)) {
    const char *name = value->function->library->name;
    return strncmp(name, "sqrt", 4) == 0 ? may_be_negative_zero(argument(value, 0))
                                         : !strstr(unsigned_results, format(" %s ", name));
  }
  if (is_binary(value, OP_ADD))
    return may_be_negative_zero(child(value, 0)) && may_be_negative_zero(child(value, 1));
  if (is_binary(value, OP_MULTIPLY)) return !same_expression(child(value, 0), child(value, 1));
  const struct node *lasting = named_variable(value) ? lasting_value(value->variable) : NULL;
  return !lasting || is_inside(value, lasting) || may_be_negative_zero(lasting);
}

void run_in_order(struct nest *nest, const struct node *at, const char *cause, const char *remedy) {
  nest->in_order = true;
  warning_at(nest->unit, offset_of(at), "one thread runs this loop, since %s; %s", cause, remedy);
}

/* For a part whose evaluation depends on the target's value. */
static void check_skipped(struct nest *nest, const struct update *update, const struct node *part) {
  const struct node *hazard = part ? hazard_of_running_early(nest, update, part) : NULL;
  if (hazard)
    run_in_order(nest, hazard, "this may be safe only where the serial loop reaches it",
                 "if it is safe in every iteration, compute it before the update");
}

/* After a value that wraps round, the serial loop goes on from what is left of it. */
static void check_fit(struct nest *nest, const struct target *target, const struct node *compared) {
  const struct type *type = compared->type, *element = target->element;
  bool seeks_least = target->op == REDUCE_MIN || target->op == REDUCE_MINLOC;
  if (!is_integer(element) ||
      (is_bool(element) ? !seeks_least : !is_integer(type) || type->size == element->size))
    return;
  struct interval values = interval_at(nest->analysis, compared), room = interval_of_type(element);
  if (is_integer(bare(compared)->type) && holds(values, interval_of_type(bare(compared)->type)))
    values = interval_of_type(bare(compared)->type);
  if (seeks_least ? values.low < room.low : values.high > room.high)
    run_in_order(nest, compared, format("this value may not fit '%s'", target->text),
                 format("give '%s' the type '%s', or cast the value to '%s' before the comparison",
                        target->text, bare(compared)->type->plain->spelling, element->spelling));
}

static void check_floating(struct nest *nest, struct target *target, const struct update *update) {
  bool takes_new = update->nan_rule != NAN_LOSES && update->ties_take_new;
  if (target->has_rule &&
      (target->nan_rule != update->nan_rule || target->ties_take_new != takes_new))
    run_in_order(nest, update->node,
                 format("the updates of '%s' treat NaNs or ties differently", target->text),
                 "spell them alike");
  target->has_rule = true;
  target->nan_rule = update->nan_rule;
  target->ties_take_new = takes_new;
  if (update->nan_rule == NAN_TAKES_NEW &&
      (target->is_array || !is_inside(update->node, nest->body)))
    run_in_order(
        nest, update->node,
        format("this form forgets all that came before a NaN, and the order of the updates "
               "of '%s' cannot be followed",
               target->text),
        "write it with 'if', fmin or fmax, which keep the old value");
  if (target->is_array || has_location(target->op) || update->nan_rule == NAN_LOSES) return;
  target->order_matters |= update->nan_rule == NAN_TAKES_NEW || takes_new;
  EACH (operand, update->operands) target->order_matters |= may_be_negative_zero(*operand);
}

/* Whether `from->m` stands to `into->m` as the second parameter to the first. */
static bool is_counterpart(const struct function *function, const struct node *into,
                           const struct node *from) {
  into = bare(into), from = bare(from);
  if (into->kind != from->kind) return false;
  if (into->kind == NODE_VARIABLE)
    return into->variable == function->parameters.items[0] &&
           from->variable == function->parameters.items[1];
  bool same_step = into->kind == NODE_MEMBER ? into->field == from->field
                                             : into->kind == NODE_ELEMENT &&
                                                   same_expression(child(into, 1), child(from, 1));
  return same_step && is_counterpart(function, child(into, 0), child(from, 0));
}

/* Whether the code only joins each member with its counterpart, by a built-in operator. */
static bool commutes(const struct function *function, const struct node *code) {
  if (code->kind == NODE_FOR) return commutes(function, child(code, LOOP_BODY));
  if (code->kind == NODE_BLOCK || code->kind == NODE_EVALUATE || is_binary(code, OP_COMMA)) {
    EACH_CHILD (part, code)
      if (!commutes(function, part)) return false;
    return true;
  }
  const struct update *update = match_update(code);
  if (!update || !update->has_op || update->subtracts || update->is_guarded || update->companion)
    return false;
  EACH (operand, update->operands)
    if (!is_counterpart(function, update->object, *operand)) return false;
  return true;
}

void check_operator_order(const struct nest *nest, struct target *target) {
  const struct function *function = named_function(target->function);
  if (function && !is_scan(nest) && !target->is_array && target->holding == HELD_IN_REGISTERS)
    target->order_matters = !function->body || !commutes(function, function->body);
}

/* Narrower integers are added as ints, and then converted. */
static bool holds_signed(const struct unit *unit, const struct type *type) {
  type = innermost_element(type);
  if (!is_record(type))
    return is_integer(type) && type->is_signed && type->size >= unit->types.int_type->size;
  EACH (field, type->record->fields)
    if (holds_signed(unit, field->type)) return true;
  return false;
}

/* Partial results overflow at other times than the serial loop's running value does. The count of a
 * rewritten filter is a long, and is added to the user's variable afterwards. */
void check_overflow_order(struct nest *nest, const struct target *target) {
  bool computes =
      target->op == REDUCE_ADD || target->op == REDUCE_MULTIPLY || target->op == REDUCE_CUSTOM;
  if (computes && nest->function->semantics->traps && !nest->in_order &&
      holds_signed(nest->unit, target->element) && strcmp(target->text, "kpar_rw_kept") != 0)
    run_in_order(nest, target->lvalue,
                 format("-ftrapv must check each value that '%s' takes", target->text),
                 "make it unsigned, or compile this file without that option");
}

void check_order(struct nest *nest, struct target *target, const struct update *update) {
  EACH (compared, update->compared) check_fit(nest, target, *compared);
  check_skipped(nest, update, update->later_guard);
  if (update->companion) check_skipped(nest, update, child(update->companion, 1));
  if (has_op(update, REDUCE_ALL) || has_op(update, REDUCE_ANY))
    EACH (operand, update->operands)
      if (offset_of(*operand) > offset_of(update->mentions.items[update->mentions.count - 1]))
        check_skipped(nest, update, *operand);
  if (is_extreme(update) && target->floating && !nest->function->semantics->finite_math)
    check_floating(nest, target, update);
}
