/* Jumps that enter or leave a statement. */
#include "nest.h"

/* Also in dead code, which the host compiler still sees. */
static void find_crossings(const struct node *node, struct range region, bool in_loop,
                           bool in_switch, node_list *found) {
  bool crosses = false;
  switch (node->kind) {
  case NODE_RETURN: crosses = true; break;
  case NODE_CONTINUE: crosses = !in_loop; break;
  case NODE_BREAK: crosses = !in_loop && !in_switch; break;
  case NODE_CASE: crosses = !in_switch; break;
  case NODE_GOTO: crosses = !node->label || !in_range(region, node->label->offset); break;
  default: break;
  }
  if (crosses) *APPEND(*found) = (struct node *)node;
  EACH (part, node->children)
    if (*part)
      find_crossings(*part, region, in_loop || is_loop(node),
                     in_switch || node->kind == NODE_SWITCH, found);
}

node_list crossing_jumps(const struct node *statement) {
  node_list found = {0};
  find_crossings(statement, statement->range, false, false, &found);
  return found;
}

bool has_crossing_jump(const struct node *statement) {
  return crossing_jumps(statement).count || find_kind(statement, NODE_LABEL);
}
