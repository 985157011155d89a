/* Puts the bodies of small functions in place of their calls, so that their loops can be mapped.
 *
 * The parameters, the body and the result become statements before the one that held the call. */
#include "draft.h"

enum { MOST_INLINED_NODES = 4000 };

/* The host has no device copy, so it takes only a body that would be the same. */
static const struct node *body_of(const struct function *function, bool is_for_host) {
  if (!is_for_host) return function->device->storage.count ? NULL : function->device->body;
  EACH_IN_TEXT (node, function->body)
    if (node->is_dead || node->is_broken || node->kind == NODE_DIRECTIVE) return NULL;
  return function->is_replaceable ? NULL : function->body;
}

static bool only_returns_last(const struct node *body) {
  EACH_NODE (node, body)
    if (node->kind == NODE_LABEL ||
        (node->kind == NODE_RETURN &&
         (node->parent != body || live_child_from(body, node->slot + 1))))
      return false;
  return true;
}

/* A global that is only the start of a path is no parameter, though it is an argument. */
static bool can_name_all(const struct kernel *kernel, const struct node *body) {
  EACH_NODE (node, body) {
    const struct argument *argument =
        node->kind == NODE_VARIABLE ? argument_for(kernel, node->variable) : NULL;
    if (argument && !argument->passed) return false;
  }
  return true;
}

/* In all that an attribute or a pragma can change, and device code heeds. */
static bool computes_alike(const struct semantics *a, const struct semantics *b) {
  return a->wraps == b->wraps && a->traps == b->traps && a->pointers_wrap == b->pointers_wrap &&
         a->saturates == b->saturates && a->complex_range == b->complex_range &&
         a->fast_math == b->fast_math;
}

static bool can_inline(const struct kernel *kernel, const struct node *call,
                       const struct node *body) {
  const struct function *function = call->function;
  const struct node *exit = find_kind(body, NODE_RETURN);
  return computes_alike(function->semantics, kernel->nest->function->semantics) &&
         argument_count(call) == function->parameters.count &&
         (is_void(function->result) || (exit && child(exit, 0))) && only_returns_last(body) &&
         can_name_all(kernel, body);
}

/* The statement before which the call may be made; null if there is none. */
static struct node *statement_for(const struct kernel *kernel, struct node *call) {
  struct node *node = call;
  while (node->type && node->parent->kind != NODE_SEQUENCE && !is_binary(node->parent, OP_COMMA))
    node = node->parent;
  struct node *whole = child(node, 0);
  if (node->kind == NODE_DECLARE && node->parent->kind == NODE_DECLARATIONS && !node->slot)
    node = node->parent;
  else if (node->kind != NODE_EVALUATE)
    return NULL;
  if (is_loop(node->parent) && node->slot != LOOP_BODY) return NULL;
  for (const struct node *outer = node; outer; outer = outer->parent)
    if (outer->type || outer->kind == NODE_ATOMICALLY || outer->kind == NODE_MERGE) return NULL;
  if (!whole || !is_inside(call, whole) || !is_sure_in(call, whole)) return NULL;
  const struct update *update = is_store(whole) ? match_update(whole) : NULL;
  if (update && is_extreme(update)) return NULL;
  if (without_casts(whole) == call ||
      (update && without_casts(child(whole, 1)) == call && named_variable(child(whole, 0))))
    return node;
  return is_pure(kernel->nest->unit, update ? child(whole, 1) : whole) &&
                 is_pure(kernel->nest->unit, call)
             ? node
             : NULL;
}

static void inline_call(struct node *call, struct node *statement, const struct node *body) {
  const struct function *function = call->function;
  struct node *block =
      statement->parent->kind == NODE_BLOCK ? statement->parent : as_block(statement);
  struct map renamed = {0};
  EACH (parameter, function->parameters) {
    struct variable *own = copy_variable(*parameter, offset_of(call));
    struct node *given = argument(call, (size_t)(parameter - function->parameters.items));
    map_put(&renamed, *parameter, own);
    insert_child(block, statement->slot,
                 declaring(own, converted_to(own->type, given), call->range));
  }
  struct node *result = integer_constant(NULL, 0, call->range);
  EACH_CHILD (part, body) {
    struct node *copy = copy_tree(part, &renamed, NULL);
    if (part->kind == NODE_RETURN && !child(part, 0)) break;
    if (part->kind == NODE_RETURN && is_void(function->result)) {
      copy->kind = NODE_EVALUATE;
    } else if (part->kind == NODE_RETURN) {
      struct variable *variable = new_variable(function->name, call->type, offset_of(call));
      copy = declaring(variable, converted_to(call->type, child(copy, 0)), call->range);
      result = value_of(variable, call->range);
    }
    insert_child(block, statement->slot, copy);
  }
  if (result->type)
    replace_node(call, result);
  else
    replace_node(statement, new_block(call->range));
}

void inline_calls(const struct kernel *kernel, struct node *code, bool is_for_host) {
  size_t added = 0;
  struct map tried = {0};
  for (struct node *node = code; node && added < MOST_INLINED_NODES;) {
    bool is_new =
        node->kind == NODE_CALL && call_kind(node) == CALL_VISIBLE && set_add(&tried, node);
    const struct node *body = is_new ? body_of(node->function, is_for_host) : NULL;
    struct node *statement =
        body && can_inline(kernel, node, body) ? statement_for(kernel, node) : NULL;
    if (!statement || (is_void(node->type) && child(statement, 0) != node)) {
      node = next_live(node, code);
      continue;
    }
    added += count_nodes(body);
    inline_call(node, statement, body);
    node = statement->parent;
  }
}
