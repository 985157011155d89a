/* Works round a fault of nvcc 13.0. If a loop can end by comparing a counter with the value that it
 * started from, and moves away from, nvcc runs it only once:
 *
 *   for (size_t i = n; i <= n; i--)        for (int i = low; i >= low && i < high; i++)
 *
 * It does so only if it sees that the start and the bound differ by a constant, and that neither is
 * one. So the start of every counter is hidden from it, unless the loop is an ordinary counted one.
 */
#include "cuda.h"

/* The variable that a node adds to or takes from; null if there is none. */
static struct variable *counter_of(const struct node *node) {
  const struct update *update = is_store(node) ? match_update(node) : NULL;
  return update && has_op(update, REDUCE_ADD) ? named_variable(update->object) : NULL;
}

/* +1 if the step only moves its counter up, -1 if down, else 0. */
static int direction_of(const struct node *step) {
  const struct update *update = match_update(step);
  const struct node *amount = update->operands.count ? bare(update->operands.items[0]) : NULL;
  if (update->operands.count > 1) return 0;
  return update->subtracts == (is_integer_constant(amount) && amount->integer < 0) ? 1 : -1;
}

/* Whether its only way out is that its counter reaches the bound towards which it moves. */
static bool is_counted(const struct node *loop) {
  const struct node *test = bare(child(loop, LOOP_CONDITION)),
                    *step = expression_of(child(loop, LOOP_STEP));
  if (!step || !counter_of(step) || !is_kind(test, NODE_BINARY) || !is_relation(test->op) ||
      named_variable(child(test, 0)) != counter_of(step) ||
      direction_of(step) != (test->op == OP_LESS || test->op == OP_AT_MOST ? 1 : -1))
    return false;
  EACH_NODE (node, child(loop, LOOP_BODY))
    if (node->kind == NODE_BREAK || node->kind == NODE_RETURN || node->kind == NODE_GOTO)
      return false;
  return true;
}

/* Such a loop is right as it is, and nvcc may be able to unroll it. */
static bool starts_at_constant(const struct node *loop, const struct variable *counter) {
  const struct node *start = expression_of(child(loop, LOOP_START));
  if (is_kind(start, NODE_ASSIGN))
    return named_variable(child(start, 0)) == counter && is_integer_constant(child(start, 1));
  EACH_NODE (node, start)
    if (node->kind == NODE_DECLARE && node->variable == counter)
      return is_integer_constant(child(node, 0));
  return false;
}

void hide_starts(struct cuda *cuda, const struct node *loop) {
  struct map seen = {0};
  if (!may_repeat(loop) || is_counted(loop)) return;
  EACH_NODE (node, loop) {
    const struct variable *counter = counter_of(node);
    /* One that the loop declares has no name yet, and nvcc cannot follow one in memory. */
    const char *name = counter ? map_get(&cuda->names, counter) : NULL;
    if (name && name[0] != '(' && !counter->type->is_volatile &&
        (is_pointer(counter->type) || is_integer(counter->type)) && set_add(&seen, counter) &&
        !starts_at_constant(loop, counter))
      put(cuda, "kpar::hide(%s);\n", name);
  }
}
