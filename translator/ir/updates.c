/* Matches the forms of `x = x op e`. */
#include "updates.h"

#include <string.h>

struct matcher {
  struct update update;
  LIST(const struct update *) inner; /* extremes in the object's place: fmin(fmin(x, a), b) */
};

bool has_node(node_list list, const struct node *node) {
  EACH (item, list)
    if (*item == node) return true;
  return false;
}

static void add(node_list *list, const struct node *node) { *APPEND(*list) = (struct node *)node; }

static void add_all(node_list *list, node_list more, size_t skipped) {
  for (size_t i = skipped; i < more.count; i++) add(list, more.items[i]);
}

static bool find_operator(enum operation op, enum reduce_operator *found) {
  switch (op) {
  case OP_ADD:
  case OP_SUBTRACT: *found = REDUCE_ADD; return true;
  case OP_MULTIPLY: *found = REDUCE_MULTIPLY; return true;
  case OP_AND: *found = REDUCE_AND; return true;
  case OP_OR: *found = REDUCE_OR; return true;
  case OP_XOR: *found = REDUCE_XOR; return true;
  case OP_BOTH: *found = REDUCE_ALL; return true;
  case OP_EITHER: *found = REDUCE_ANY; return true;
  default: return false;
  }
}

static struct matcher *start(const struct node *node, const struct node *object) {
  struct matcher *matcher = NEW(struct matcher);
  matcher->update = (struct update){.node = node, .object = object};
  add(&matcher->update.mentions, object);
  return matcher;
}

static const struct update *match_assignment(const struct node *node, const struct node *object,
                                             const struct node *value);

/* A cast to the object's own type only spells out what the assignment does. */
static const struct node *without_own_cast(const struct update *update, const struct node *value) {
  value = bare(value);
  bool own = value->kind == NODE_CAST && same_type(value->type, update->object->type);
  return own ? bare(child(value, 0)) : value;
}

static bool take_mention(struct update *update, const struct node *candidate) {
  if (!bare(candidate)->is_lvalue || !same_expression(candidate, update->object)) return false;
  add(&update->mentions, bare(candidate));
  return true;
}

/* x + a - b, a * x * b, ... Returns whether the object has been found, here or before. */
static bool match_terms(struct update *update, const struct node *node, bool negated, bool found) {
  const struct node *sum = bare(node);
  enum reduce_operator op;
  if (sum->kind == NODE_BINARY && find_operator(sum->op, &op) && op == update->op) {
    size_t operands = update->operands.count;
    bool now = match_terms(update, child(sum, 0), negated, found);
    now = match_terms(update, child(sum, 1), negated != (sum->op == OP_SUBTRACT), now);
    if (now != found) return true;
    update->operands.count = operands;
  } else if (!found && !negated && take_mention(update, node)) {
    return true;
  }
  add(&update->operands, node);
  update->subtracts = negated;
  return found;
}

static bool match_chain(struct update *update, const struct node *operation) {
  update->has_op =
      find_operator(operation->op, &update->op) && match_terms(update, operation, false, false);
  if (update->has_op || operation->op == OP_COMMA) return update->has_op;
  bool left = take_mention(update, child(operation, 0));
  update->operands.count = 0;
  add(&update->operands, child(operation, left));
  return left || take_mention(update, child(operation, 1));
}

static bool take_extreme(struct matcher *matcher, const struct node *candidate) {
  struct update *update = &matcher->update;
  if (take_mention(update, candidate)) return true;
  if (!same_type(bare(candidate)->type, update->object->type)) return false;
  const struct update *part = match_assignment(update->node, update->object, candidate);
  if (is_extreme(part)) *APPEND(matcher->inner) = part;
  return is_extreme(part);
}

static bool join_inner(struct matcher *matcher) {
  struct update *update = &matcher->update;
  EACH (each, matcher->inner) {
    const struct update *part = *each;
    if (part->op != update->op ||
        (part->nan_rule != update->nan_rule && is_floating(update->object->type)))
      return false;
    add_all(&update->mentions, part->mentions, 1);
    add_all(&update->operands, part->operands, 0);
    add_all(&update->compared, part->compared, 0);
    update->compares_unsigned |= part->compares_unsigned;
  }
  return true;
}

/* What a function such as `double least(double a, double b) { return a < b ? a : b; }` does to one
 * of its parameters. */
static const struct update *returned_extreme(const struct function *function, size_t number,
                                             const struct type *type) {
  const struct node *exit = only_statement(function->body), *name = NULL;
  struct variable *const *parameters = function->parameters.items;
  if (exit->kind != NODE_RETURN || !child(exit, 0) || function->parameters.count != 2 ||
      !same_type(function->result, type) || !same_type(parameters[0]->type, type) ||
      !same_type(parameters[1]->type, type))
    return NULL;
  EACH_NODE (node, exit) {
    if (node->kind == NODE_CALL && !calls_library(node)) return NULL;
    if (node->kind == NODE_VARIABLE && node->variable == parameters[number]) name = node;
  }
  const struct update *result = name ? match_assignment(exit, name, child(exit, 0)) : NULL;
  if (!result || !is_extreme(result)) return NULL;
  EACH (operand, result->operands)
    if (named_variable(*operand) != parameters[1 - number]) return NULL;
  return result;
}

static bool is_called(const struct node *call, const char *name) {
  const char *own = calls_library(call) ? call->function->library->name : "";
  return strcmp(own, name) == 0 || strcmp(own, format("%sf", name)) == 0;
}

static bool match_call(struct matcher *matcher, const struct node *call) {
  struct update *update = &matcher->update;
  update->has_op = true;
  if (is_called(call, "fma") && argument_count(call) == 3 && is_floating(update->object->type)) {
    update->op = REDUCE_ADD;
    add(&update->operands, argument(call, 0));
    add(&update->operands, argument(call, 1));
    return take_mention(update, argument(call, 2));
  }
  bool visible = call_kind(call) == CALL_VISIBLE;
  if ((!visible && !is_called(call, "fmin") && !is_called(call, "fmax")) ||
      argument_count(call) != 2)
    return false;
  bool first = take_extreme(matcher, argument(call, 0));
  if (!first && !take_extreme(matcher, argument(call, 1))) return false;
  add(&update->operands, argument(call, first));
  update->op = is_called(call, "fmin") ? REDUCE_MIN : REDUCE_MAX;
  update->nan_rule = NAN_LOSES;
  if (!visible) return true;
  const struct update *returned = returned_extreme(call->function, !first, update->object->type);
  if (!returned) return false;
  update->op = returned->op;
  update->nan_rule = returned->nan_rule;
  update->ties_take_new = returned->ties_take_new;
  return true;
}

/* The object becomes `value` where the condition is `when`, and else `kept`. */
static bool match_comparison(struct matcher *matcher, const struct node *condition,
                             const struct node *kept, const struct node *value, bool when) {
  struct update *update = &matcher->update;
  const struct node *test = bare(condition);
  if (test->kind != NODE_BINARY || !is_relation(test->op)) return false;
  const struct node *left = child(test, 0), *right = child(test, 1);
  bool object_first = same_expression(left, kept) && take_extreme(matcher, left);
  if (!object_first && !(same_expression(right, kept) && take_extreme(matcher, right)))
    return false;
  add(&update->compared, object_first ? right : left);
  add(&update->operands, without_own_cast(update, object_first ? right : left));
  add(&update->operands, without_own_cast(update, value));
  bool value_above = (test->op == OP_GREATER || test->op == OP_AT_LEAST) != object_first;
  update->has_op = true;
  update->op = value_above == when ? REDUCE_MAX : REDUCE_MIN;
  update->ties_take_new = (test->op == OP_GREATER || test->op == OP_LESS) != when;
  update->compares_unsigned = is_integer(left->type) && !left->type->is_signed;
  update->nan_rule = when ? NAN_KEEPS_OLD : NAN_TAKES_NEW;
  return same_expression(update->operands.items[0], update->operands.items[1]);
}

/* e > x ? e : x, and its mirror images */
static bool match_choice(struct matcher *matcher, const struct node *choice) {
  bool when = take_extreme(matcher, child(choice, 2));
  return (when || take_extreme(matcher, child(choice, 1))) &&
         match_comparison(matcher, child(choice, 0), child(choice, when ? 2 : 1),
                          child(choice, when ? 1 : 2), when);
}

/* object = value */
static const struct update *match_assignment(const struct node *node, const struct node *object,
                                             const struct node *value) {
  struct matcher *matcher = start(node, object);
  const struct node *form = without_own_cast(&matcher->update, value);
  bool matched = (form->kind == NODE_BINARY && match_chain(&matcher->update, form)) ||
                 (form->kind == NODE_CALL && match_call(matcher, form)) ||
                 (form->kind == NODE_CHOICE && match_choice(matcher, form));
  if (matched && join_inner(matcher)) return &matcher->update;
  matcher = start(node, object);
  add(&matcher->update.operands, value);
  return &matcher->update;
}

/* if (comparison) x = value, perhaps with a guard on either side of the comparison */
static const struct update *match_replacement(const struct node *branch, const struct node *store,
                                              const struct node *companion) {
  const struct node *condition = bare(child(branch, 0)), *object = child(store, 0);
  bool guarded = is_binary(condition, OP_BOTH);
  for (size_t side = guarded ? 2 : 1; side-- > 0;) {
    struct matcher *matcher = start(branch, object);
    matcher->update.is_guarded = guarded;
    matcher->update.companion = companion;
    matcher->update.later_guard = guarded && !side ? child(condition, 1) : NULL;
    if (match_comparison(matcher, guarded ? child(condition, side) : condition, object,
                         child(store, 1), true))
      return &matcher->update;
  }
  return NULL;
}

static const struct update *match_branch(const struct node *branch) {
  const struct node *body = bare(expression_of(only_statement(child(branch, 1))));
  bool has_two = is_binary(body, OP_COMMA) || body->kind == NODE_BLOCK;
  const struct node *parts[] = {has_two ? bare(expression_of(child(body, 0))) : body,
                                has_two ? bare(expression_of(child(body, 1))) : NULL};
  if (child(branch, 2) || !is_kind(parts[0], NODE_ASSIGN) ||
      (has_two && (live_child(body, 2) || !is_kind(parts[1], NODE_ASSIGN))))
    return NULL;
  const struct update *update = match_replacement(branch, parts[0], parts[1]);
  return update || !has_two ? update : match_replacement(branch, parts[1], parts[0]);
}

const struct update *match_update(const struct node *node) {
  if (node->kind == NODE_IF) return match_branch(node);
  const struct node *object = child(node, 0);
  if (!object || (node->kind != NODE_ASSIGN && node->kind != NODE_UPDATE)) return NULL;
  if (node->kind == NODE_ASSIGN) return match_assignment(node, object, child(node, 1));
  struct update *update = &start(node, object)->update;
  if (child(node, 1)) add(&update->operands, child(node, 1));
  update->has_op = find_operator(node->op, &update->op);
  update->subtracts = node->op == OP_SUBTRACT;
  return update;
}

const struct update *match_atomic(const struct node *statement) {
  const struct node *node = expression_of(only_statement(statement));
  const struct update *update =
      node->kind == NODE_ASSIGN ? match_update(bare(child(node, 1))) : NULL;
  if (update) {
    ((struct update *)update)->capture = child(node, 0);
    return update;
  }
  update = match_update(node);
  return update && !update->is_guarded && !update->companion ? update : NULL;
}

const char *native_atomic(const struct update *update) {
  bool whole = !update->operands.count || is_integer(bare(update->operands.items[0])->type);
  if (!update->has_op || update->object->type->kind != TYPE_INTEGER || !whole) return NULL;
  switch (update->op) {
  case REDUCE_ADD: return update->subtracts ? "sub" : "add";
  case REDUCE_AND: return "and";
  case REDUCE_OR: return "or";
  case REDUCE_XOR: return "xor";
  default: return NULL;
  }
}

bool adds_own_type(const struct update *update) {
  const struct type *type = update->object->type;
  if (!has_op(update, REDUCE_ADD) || type->kind != TYPE_REAL) return false;
  const struct node *operand = update->operands.count ? bare(update->operands.items[0]) : NULL;
  if (!operand || !is_floating(operand->type) || operand->type->size <= type->size) return true;
  return operand->kind == NODE_CONSTANT && (float)operand->number.real == operand->number.real;
}
