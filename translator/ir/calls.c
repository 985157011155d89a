/* Calls, and the functions that a piece of code reaches. */
#include "program.h"

size_t argument_count(const struct node *call) {
  size_t count = 0;
  while (argument(call, count)) count++;
  return count;
}

struct function *named_function(const struct node *node) {
  node = bare(node);
  return is_kind(node, NODE_FUNCTION) ? node->function : NULL;
}

static void scan(struct callees *callees, const struct node *code, struct map *open);

static void add_call(struct callees *callees, struct function *function, const struct node *at,
                     struct map *open) {
  enum call_kind kind = function ? function->kind : CALL_INDIRECT;
  callees->kinds |= 1U << kind;
  callees->costly |=
      is_unseen(kind) || kind == CALL_PRINT || (kind == CALL_LIBRARY && function->library->costly);
  if (kind != CALL_VISIBLE && kind != CALL_EXTERNAL) return;
  if (map_get(open, function)) function->is_recursive = callees->recursive = callees->costly = true;
  if (map_get(&callees->callers, function)) return;
  map_put(&callees->callers, function, at);
  if (kind == CALL_EXTERNAL) {
    *APPEND(callees->external) = function;
    return;
  }
  *APPEND(callees->visible) = function;
  callees->replaceable |= function->is_replaceable;
  map_put(open, function, function);
  scan(callees, function->body, open);
  map_put(open, function, NULL);
}

static void scan(struct callees *callees, const struct node *code, struct map *open) {
  EACH_NODE (node, code) {
    if (node->kind == NODE_CALL) add_call(callees, node->function, node, open);
    callees->costly |= may_repeat(node) || node->kind == NODE_GOTO;
    if (node->kind != NODE_DIRECTIVE) continue;
    EACH (clause, node->pragma->syntax.clauses) {
      const struct node *name = clause_expression(node->pragma, clause->function);
      if (name) add_call(callees, named_function(name), name, open);
    }
  }
}

void add_callees(struct callees *callees, const struct node *code) {
  if (code->kind == NODE_FUNCTION)
    add_call(callees, code->function, code, &(struct map){0});
  else
    scan(callees, code, &(struct map){0});
}
