/* Gives a loop with two bounds, as in `j < first + 32 && j < n`, the nearer one as its only bound,
 * so that it can be counted. Loops that are blocked by hand often look so. */
#include "draft.h"

/* The second bound is then evaluated even where the first has ended the loop. */
static bool is_harmless(const struct node *bound) {
  EACH_NODE (node, bound) {
    bool is_sum = node->kind == NODE_BINARY && node->op >= OP_ADD && node->op <= OP_MULTIPLY;
    if (!is_integer(node->type) || node->type->is_volatile ||
        !(is_sum || node->kind == NODE_VARIABLE || node->kind == NODE_CONSTANT ||
          node->kind == NODE_LOAD || node->kind == NODE_CAST))
      return false;
  }
  return true;
}

static bool are_two_bounds(const struct node *a, const struct node *b) {
  return a->kind == NODE_BINARY && is_relation(a->op) && is_binary(b, a->op) &&
         named_variable(child(a, 0)) &&
         named_variable(child(a, 0)) == named_variable(child(b, 0)) &&
         same_type(child(a, 1)->type, child(b, 1)->type) && !has_effects(a) &&
         is_harmless(child(b, 1));
}

static struct node *copy_of(const struct node *node) { return copy_tree(node, NULL, NULL); }

static void merge_in(struct node *condition) {
  if (!is_binary(condition, OP_BOTH)) return;
  struct node *a = bare(child(condition, 0)), *b = bare(child(condition, 1));
  if (!are_two_bounds(a, b)) return;
  const struct node *first = child(a, 1), *second = child(b, 1);
  struct node *nearer =
      wrap(NODE_CHOICE, first->type, binary(a->op, a->type, copy_of(first), copy_of(second)));
  add_child(nearer, copy_of(first));
  add_child(nearer, copy_of(second));
  replace_node(condition, binary(a->op, a->type, copy_of(child(a, 0)), nearer));
}

void merge_bounds(struct node *body) {
  EACH_NODE (loop, body)
    if (loop->kind == NODE_FOR && child(loop, LOOP_CONDITION))
      merge_in(bare(child(loop, LOOP_CONDITION)));
}
