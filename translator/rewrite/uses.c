/* What the rewrites ask about the mentions of a variable. */
#include "uses.h"

#include <string.h>

node_list mentions_in(const struct variable *variable, struct range range) {
  node_list found = {0};
  EACH (mention, variable->mentions)
    if (in_range(range, offset_of(*mention)) && can_run(*mention)) *APPEND(found) = *mention;
  return found;
}

bool is_changed_in(const struct variable *variable, struct range range) {
  node_list mentions = mentions_in(variable, range);
  EACH (mention, mentions)
    if (use_of(*mention)->kind != NODE_LOAD) return true;
  return false;
}

variable_list variables_from_outside(const struct node *code, struct range range) {
  variable_list found = {0};
  struct map seen = {0};
  EACH_NODE (node, code)
    if (node->kind == NODE_VARIABLE && !node->variable->is_hidden &&
        !in_range(range, node->variable->offset) && set_add(&seen, node->variable))
      *APPEND(found) = node->variable;
  return found;
}

const struct node *full_lvalue(const struct node *start) {
  for (const struct node *user;
       (user = user_of(start)) && user->is_lvalue && step_back(user) == start;)
    start = user;
  return start;
}

/* `if (e > m) { m = e; }` has three statements round its store. */
const struct update *update_of(const struct node *lvalue) {
  const struct update *found = NULL;
  size_t statements = 0;
  for (const struct node *node = lvalue->parent; node && statements < 4; node = node->parent) {
    const struct update *update = match_update(node);
    statements += !node->type;
    if (update && (has_node(update->mentions, lvalue) ||
                   (update->companion && child(update->companion, 0) == lvalue)))
      found = update;
  }
  return found && is_discarded(found->node) ? found : NULL;
}

bool is_call_of(const struct node *node, const char *name) {
  return is_kind(node, NODE_CALL) && call_kind(node) == CALL_FOREIGN &&
         strcmp(node->function->name, name) == 0;
}

node_list stored_values(const struct variable *variable) {
  node_list values = {0};
  if (variable->initialiser) *APPEND(values) = variable->initialiser;
  EACH (mention, variable->mentions) {
    const struct node *use = use_of(*mention);
    if (can_run(*mention) && use->kind != NODE_LOAD)
      *APPEND(values) = use->kind == NODE_ASSIGN ? child(use, 1) : NULL;
  }
  return values;
}

static void add_arguments(node_list *values, const struct unit *unit,
                          const struct function *function, size_t number) {
  EACH (caller, unit->functions)
    EACH_NODE (node, (*caller)->body)
      if (node->kind == NODE_CALL && node->function == function)
        *APPEND(*values) = argument(node, number);
}

node_list values_of(const struct unit *unit, const struct variable *variable) {
  node_list values = stored_values(variable);
  const struct function *function = variable->function;
  for (size_t i = 0; function && i < function->parameters.count; i++)
    if (function->parameters.items[i] == variable) add_arguments(&values, unit, function, i);
  return values;
}

const struct variable *base_of_buffer(const struct node *value) {
  value = bare(value);
  if (value->kind == NODE_ADDRESS) value = child(value, 0);
  return root_of(value->kind == NODE_BINARY ? bare(child(value, 0)) : value);
}
