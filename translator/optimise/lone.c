/* Finds the statements that only one of an iteration's threads may run.
 *
 * Every thread works out the iteration's variables for itself, so nothing need be passed between
 * them. Only output, and a store to shared memory or to a partial result must not be
 * repeated. */
#include "draft.h"

/* A loop with fewer trips costs each thread little. */
enum { LEAST_COSTLY_TRIPS = 33 };

struct finder {
  struct draft *draft;
  loop_list shared;
  node_list *lone;
};

static const char *problem_at(const struct finder *finder, const struct node *node,
                              const char *problem) {
  return format("line %u %s", line_at(finder->draft->unit, offset_of(node))->number, problem);
}

static bool stores_outside(const struct draft *draft, const struct node *code) {
  EACH (use, draft->uses)
    if ((*use)->writes && !(*use)->is_own && is_inside((*use)->site, code)) return true;
  return may_print(code);
}

static bool sets_lasting_variable(const struct draft *draft, const struct node *code) {
  EACH (use, draft->uses)
    if ((*use)->writes && (*use)->is_own && is_inside((*use)->site, code) &&
        !is_inside(map_get(&draft->declarations, variable_at((*use)->access->address)), code))
      return true;
  return code->kind == NODE_DECLARE || code->kind == NODE_DECLARATIONS;
}

static bool is_header(const struct node *node) {
  return node->type || (is_loop(node->parent) && node->slot != LOOP_BODY);
}

static const char *visit(struct finder *finder, struct node *node) {
  bool is_shared = false, holds_shared = false;
  EACH (loop, finder->shared) {
    is_shared |= (*loop)->node == node;
    holds_shared |= is_inside((*loop)->node, node);
  }
  if (!holds_shared) {
    if (has_long_loop(node, LEAST_COSTLY_TRIPS))
      return problem_at(finder, node, "has a loop that every thread would repeat");
    if (!stores_outside(finder->draft, node)) return NULL;
    if (!is_header(node) && !has_crossing_jump(node) &&
        !sets_lasting_variable(finder->draft, node)) {
      *APPEND(*finder->lone) = node;
      return NULL;
    }
    if (node->kind != NODE_BLOCK && node->kind != NODE_IF && !is_loop(node))
      return problem_at(finder, node, "both stores to memory and sets a variable");
  }
  EACH_CHILD (part, node) {
    const char *problem = is_shared && part->slot == LOOP_BODY ? NULL : visit(finder, part);
    if (problem) return problem;
  }
  return NULL;
}

const char *find_lone_statements(struct draft *draft, loop_list shared, node_list *lone) {
  return visit(&(struct finder){draft, shared, lone}, draft->body);
}
