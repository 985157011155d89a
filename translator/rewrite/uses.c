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

const struct node *sole_value(const struct variable *variable) {
  node_list values = stored_values(variable);
  return values.count == 1 ? values.items[0] : NULL;
}

static node_list arguments_from(const struct node *call, size_t first, size_t count) {
  node_list found = {0};
  for (size_t i = first; i < first + count && argument(call, i); i++)
    *APPEND(found) = argument(call, i);
  return found;
}

static node_list bytes_from_allocator(const struct node *call) {
  if (is_call_of(call, "malloc") || is_call_of(call, "calloc")) return arguments_from(call, 0, 2);
  bool is_aligned = is_call_of(call, "aligned_alloc") || is_call_of(call, "memalign");
  return arguments_from(call, 1, is_aligned);
}

/* What the function's only `return` gives, perhaps by way of a local variable. */
static const struct node *returned_value(const struct function *function) {
  const struct node *value = NULL;
  EACH_NODE (node, function->body) {
    if (node->kind != NODE_RETURN) continue;
    if (value || !child(node, 0)) return NULL;
    value = without_casts(child(node, 0));
  }
  const struct variable *holder = value ? named_variable(value) : NULL;
  return holder && is_local(holder) ? without_casts(sole_value(holder)) : value;
}

static struct node *passed_for(const struct node *call, const struct node *value) {
  const struct variable *variable = named_variable(value);
  EACH (parameter, call->function->parameters)
    if (*parameter == variable && keeps_its_value(variable))
      return argument(call, (size_t)(parameter - call->function->parameters.items));
  return NULL;
}

node_list allocated_bytes(const struct node *value) {
  const struct node *call = without_casts(value);
  if (!is_kind(call, NODE_CALL) || call_kind(call) != CALL_VISIBLE)
    return bytes_from_allocator(call);
  node_list factors = bytes_from_allocator(returned_value(call->function));
  EACH (factor, factors) {
    *factor = passed_for(call, *factor);
    if (!*factor) return (node_list){0};
  }
  return factors;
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
