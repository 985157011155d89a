/* Questions about a nest. */
#include "nest.h"

const struct nest *kernel_of(const struct nest *nest) {
  while (nest->outer) nest = nest->outer;
  return nest;
}

bool runs_on_host(const struct nest *nest) {
  return find_clause(&kernel_of(nest)->pragma->syntax, CLAUSE_ON) != NULL;
}

struct nest *next_nest(const struct nest *nest, const struct nest *root) {
  if (nest->inner.count) return nest->inner.items[0];
  for (; nest != root; nest = nest->outer)
    for (size_t i = 1; i < nest->outer->inner.count; i++)
      if (nest->outer->inner.items[i - 1] == nest) return nest->outer->inner.items[i];
  return NULL;
}

bool is_index(const struct nest *nest, const struct variable *variable) {
  EACH (loop, nest->loops)
    if (loop->index == variable) return true;
  return false;
}

const struct private_variable *find_private(const struct nest *nest,
                                            const struct variable *variable) {
  EACH (own, nest->privates)
    if (own->variable == variable) return own;
  return NULL;
}

bool is_declared_in(const struct nest *nest, const struct variable *variable) {
  return in_range(nest->range, variable->offset);
}

bool owns(const struct nest *nest, const struct variable *variable) {
  return (is_local(variable) && is_declared_in(nest, variable)) || is_index(nest, variable) ||
         find_private(nest, variable);
}

private_list named_privates(const struct pragma *pragma) {
  private_list privates = {0};
  EACH (clause, pragma->syntax.clauses) {
    if (clause->kind != CLAUSE_PRIVATE) continue;
    EACH (item, clause->items) {
      struct private_variable *own = APPEND(privates);
      own->named = bare(clause_expression(pragma, item->base));
      own->variable = named_variable(own->named);
      if (!own->variable || !item->section || is_array(own->variable->type)) continue;
      own->first = clause_expression(pragma, item->first);
      own->count = clause_expression(pragma, item->count);
      own->item = item;
    }
  }
  return privates;
}

const struct node *mention_in(const struct nest *nest, const struct node *lvalue) {
  for (; lvalue; lvalue = step_back(lvalue)) {
    if (map_get(&nest->partials, lvalue)) return lvalue;
    if (!follows_pointer(lvalue)) continue;
    const struct variable *partial = map_get(&nest->partials, step_back(lvalue));
    return partial && partial->partial->count ? step_back(lvalue) : NULL;
  }
  return NULL;
}

const struct target *target_of(const struct nest *nest, const struct node *lvalue) {
  const struct variable *partial = map_get(&nest->partials, mention_in(nest, lvalue));
  return partial ? partial->partial : NULL;
}

static void add_pointers(node_list *pointers, const struct node *lvalue) {
  if (!step_back(lvalue)) return;
  add_pointers(pointers, step_back(lvalue));
  if (follows_pointer(lvalue)) *APPEND(*pointers) = step_back(lvalue);
}

node_list pointers_on_way(const struct target *target, const struct node *mention) {
  node_list pointers = {0};
  add_pointers(&pointers, mention);
  if (target->count && is_pointer(mention->type)) *APPEND(pointers) = (struct node *)mention;
  return pointers;
}

node_list nan_sources(const struct target *target) {
  node_list sources = {0};
  if (!restarts_at_nan(target)) return sources;
  EACH (update, target->updates)
    EACH (operand, (*update)->operands)
      if (is_floating(bare(*operand)->type) && !has_node(sources, bare(*operand)))
        *APPEND(sources) = bare(*operand);
  return sources;
}

bool has_partial(const struct nest *nest) {
  EACH (target, nest->targets)
    if (in_partial(target)) return true;
  return false;
}

bool joins_in_order(const struct nest *nest) {
  EACH (target, nest->targets)
    if (in_partial(target) && target->order_matters) return true;
  return false;
}

size_t partial_bytes(const struct nest *nest) {
  size_t bytes = 0, strictest = 1;
  EACH (target, nest->targets) {
    if (!in_partial(target)) continue;
    size_t alignment = target->element->plain->alignment;
    bytes = round_up(bytes, alignment) + target->elements * target->element->size;
    if (target->is_location) bytes = round_up(bytes, sizeof(long)) + sizeof(long); /* its order */
    strictest = larger(strictest, larger(alignment, target->is_location ? sizeof(long) : 1));
  }
  return round_up(bytes, strictest);
}
