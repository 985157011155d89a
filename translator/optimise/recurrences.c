/* Lets lanes share a loop that carries variables in any way, as a search for a maximum's place
 * does.
 *
 * The statements that touch those variables become the ordered fold, which every lane repeats. What
 * they need of the trip, the lanes work out together, as terms. */
#include "folds.h"

struct splitter {
  struct draft *draft;
  const struct node *body;
  struct map carried; /* the variables that the fold has */
  node_list values;   /* that the statement in hand takes from its trip */
};

static bool mentions_carried(const struct splitter *splitter, const struct node *code) {
  EACH_NODE (node, code)
    if (node->kind == NODE_VARIABLE && map_get(&splitter->carried, node->variable)) return true;
  return false;
}

static bool is_of_trip(const struct splitter *splitter, const struct node *load) {
  const struct variable *variable = named_variable(child(load, 0));
  const struct node *home = variable ? map_get(&splitter->draft->declarations, variable) : NULL;
  return !variable || map_get(&splitter->draft->uses_by_node, load) ||
         (home && is_inside(home, splitter->body->parent));
}

static bool is_known(const struct splitter *splitter, const struct node *load) {
  EACH (value, splitter->values)
    if (same_expression(*value, load)) return true;
  return false;
}

/* A load from memory must be one that the statement surely makes. */
static bool find_values(struct splitter *splitter, struct node *node,
                        const struct node *statement) {
  bool is_carried = mentions_carried(splitter, node);
  if (node->kind == NODE_DECLARE) set_add(&splitter->carried, node->variable);
  if (node->kind == NODE_LOAD && !is_carried && is_of_trip(splitter, node)) {
    bool is_safe =
        named_variable(child(node, 0)) || is_sure_in(node, statement) || is_known(splitter, node);
    *APPEND(splitter->values) = node;
    return is_safe && is_real(node->type) && !has_effects(node);
  }
  if (is_store(node) ? !map_get(&splitter->carried, named_variable(child(node, 0)))
                     : node->kind == NODE_CALL && has_effects(node))
    return false;
  if (is_loop(node) || node->kind == NODE_SWITCH || node->kind == NODE_ELEMENT ||
      node->kind == NODE_MEMBER || node->kind == NODE_ADDRESS || node->kind == NODE_DECAY ||
      node->kind == NODE_ATOMICALLY || node->kind == NODE_NOTE_NAN ||
      (node->kind == NODE_DECLARE && !is_real(node->variable->type)))
    return false;
  EACH_CHILD (part, node)
    if (!find_values(splitter, part, statement)) return false;
  return true;
}

static size_t bytes_of_values(node_list values) {
  size_t bytes = 0;
  EACH (value, values) {
    node_list earlier = {values.items, (size_t)(value - values.items)};
    if (!is_known(&(struct splitter){.values = earlier}, *value)) bytes += (*value)->type->size;
  }
  return bytes;
}

bool find_recurrence(struct draft *draft, const struct inner_loop *loop, struct folds *folds) {
  struct splitter splitter = {.draft = draft, .body = child(loop->node, LOOP_BODY)};
  node_list statements = {0};
  size_t bytes = 0;
  EACH (accumulator, folds->accumulators)
    EACH (use, accumulator->uses) {
      const struct variable *variable = named_variable(child((*use)->site, 0));
      if (!(*use)->is_own || !variable || variable->is_address_taken) return false;
      set_add(&splitter.carried, variable);
    }
  flatten_into(&statements, (struct node *)splitter.body);
  folds->list.count = 0;
  EACH (statement, statements) {
    if (!mentions_carried(&splitter, *statement)) continue;
    splitter.values = (node_list){0};
    if (!find_values(&splitter, *statement, *statement)) return false;
    bytes += bytes_of_values(splitter.values);
    *APPEND(folds->list) =
        (struct fold){.statement = *statement, .is_ordered = true, .values = splitter.values};
  }
  folds->any_ordered = folds->is_recurrence = true;
  return bytes && bytes <= MOST_BYTES_OF_TRIP && !has_crossing_jump(splitter.body);
}

void move_recurrence(const struct fold *fold, struct node *staged) {
  struct node *block = replace_node(fold->statement, new_block(fold->statement->range));
  variable_list terms = {0};
  EACH (value, fold->values) {
    struct variable *term = NULL;
    for (struct node **earlier = fold->values.items; earlier < value && !term; earlier++)
      if (same_expression(*earlier, *value)) term = terms.items[earlier - fold->values.items];
    bool is_new = !term;
    *APPEND(terms) = term =
        is_new ? add_member(&staged->stages->state, "kpar_terms", (*value)->type) : term;
    replace_node(*value, value_of(term, (*value)->range));
    if (is_new) add_child(block, assignment(name_of(term, block->range), *value));
  }
  add_child(child(staged, STAGE_FOLD), fold->statement);
}
