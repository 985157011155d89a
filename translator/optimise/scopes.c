/* Declares each scalar in the innermost loop that it can be, and with its first value.
 *
 * Much code declares its indices and temporaries once, at the top. After this, a loop that assigns
 * a variable from outside it really does carry a value. The code has no labels. */
#include "draft.h"

/* What a piece of code first does with a variable. */
enum effect { PASSES, KILLS, READS };

static enum effect effect_of(const struct node *node, const struct variable *variable);

static enum effect if_mentioned(const struct node *node, const struct variable *variable) {
  return mentions(node, variable) ? READS : PASSES;
}

/* Of the children from `slot` on. Once a jump may have been taken, no store is sure. */
static enum effect effect_from(const struct node *node, size_t slot,
                               const struct variable *variable, bool *has_jumped) {
  for (const struct node *part = live_child_from(node, slot); part;
       part = live_child_from(node, part->slot + 1)) {
    enum effect effect = effect_of(part, variable);
    if (effect != PASSES) return effect == KILLS && *has_jumped ? PASSES : effect;
    *has_jumped |= !part->type && has_crossing_jump(part);
  }
  return PASSES;
}

/* From the start of one trip to the start of the next. */
static bool is_read_in_trip(const struct node *loop, const struct variable *variable) {
  enum effect body = effect_of(child(loop, LOOP_BODY), variable);
  return body == READS || mentions(child(loop, LOOP_CONDITION), variable) ||
         (body != KILLS && mentions(child(loop, LOOP_STEP), variable));
}

static enum effect effect_of(const struct node *node, const struct variable *variable) {
  if (!node) return PASSES;
  if (is_loop(node)) {
    enum effect start = effect_of(child(node, LOOP_START), variable);
    return start != PASSES ? start : is_read_in_trip(node, variable) ? READS : PASSES;
  }
  if (node->kind == NODE_IF && !mentions(child(node, 0), variable)) {
    enum effect yes = effect_of(child(node, 1), variable), no = effect_of(child(node, 2), variable);
    return yes == READS || no == READS ? READS : yes == no ? yes : PASSES;
  }
  if (node->kind == NODE_ASSIGN && named_variable(child(node, 0)) == variable)
    return effect_of(child(node, 1), variable) == READS ? READS : KILLS;
  if (node->kind == NODE_ASSIGN && !mentions(child(node, 0), variable))
    return effect_of(child(node, 1), variable);
  bool is_sequence =
      node->kind == NODE_BLOCK || node->kind == NODE_EVALUATE || is_binary(node, OP_COMMA);
  return is_sequence ? effect_from(node, 0, variable, &(bool){false})
                     : if_mentioned(node, variable);
}

bool is_live_after(const struct node *node, const struct node *home) {
  bool has_jumped = false;
  for (; !is_inside(home, node); node = node->parent) {
    const struct node *parent = node->parent;
    if (parent->type) return true;
    if (is_loop(parent)) {
      if (mentions(child(parent, LOOP_STEP), home->variable) ||
          is_read_in_trip(parent, home->variable))
        return true;
      has_jumped = false;
    } else if (parent->kind == NODE_BLOCK) {
      enum effect effect = effect_from(parent, node->slot + 1, home->variable, &has_jumped);
      if (effect != PASSES) return effect == READS;
    }
  }
  return false;
}

static bool can_move(const struct variable *variable) {
  return is_local(variable) && is_scalar(variable->type) && !variable->is_address_taken &&
         !variable->is_extent;
}

static struct variable *narrowed(const struct variable *variable, const struct node *at) {
  struct variable *own = copy_variable(variable, offset_of(at));
  own->is_hidden = false;
  return own;
}

static void move_into(struct node *loop, const struct variable *variable, struct map *homes) {
  struct node *start = child(loop, LOOP_START), *first = expression_of(start);
  if (is_kind(first, NODE_ASSIGN) && named_variable(child(first, 0)) == variable) {
    struct variable *own = narrowed(variable, start);
    for (size_t slot = LOOP_CONDITION; slot <= LOOP_BODY; slot++)
      rename_in(child(loop, slot), variable, own);
    start = replace_node(start, declaring(own, child(first, 1), start->range));
    map_put(homes, own, child(start, 0));
  } else if (!is_read_in_trip(loop, variable) && !mentions(child(loop, LOOP_STEP), variable)) {
    struct node *body = as_block(child(loop, LOOP_BODY));
    struct variable *own = narrowed(variable, body);
    rename_in(body, variable, own);
    insert_child(body, 0, declaration(own, NULL, body->range));
    map_put(homes, own, child(body, 0));
  }
}

static void narrow_loop(struct node *loop, struct map *homes) {
  variable_list assigned = {0};
  struct map seen = {0};
  EACH_NODE (node, loop) {
    struct variable *variable = is_store(node) ? named_variable(child(node, 0)) : NULL;
    const struct node *home = variable ? map_get(homes, variable) : NULL;
    if (home && set_add(&seen, variable) && !is_inside(home, loop)) *APPEND(assigned) = variable;
  }
  EACH (variable, assigned)
    if (!is_live_after(loop, map_get(homes, *variable))) move_into(loop, *variable, homes);
}

/* `T x; ... x = e;` becomes `T x = e;`, if that block has all its mentions and no earlier one. */
static void join_first_value(struct node *home, const struct node *body) {
  struct variable *variable = home->variable;
  struct node *first = next_live_after(home, body);
  while (first && !(first->kind == NODE_VARIABLE && first->variable == variable))
    first = next_live(first, body);
  struct node *store = first ? first->parent : NULL;
  if (!is_kind(store, NODE_ASSIGN) || first->slot || store->parent->kind != NODE_EVALUATE ||
      store->parent->parent->kind != NODE_BLOCK || mentions(child(store, 1), variable) ||
      has_entry(store->parent->parent))
    return;
  for (const struct node *node = next_live_after(store->parent->parent, body); node;
       node = next_live(node, body))
    if (node->kind == NODE_VARIABLE && node->variable == variable) return;
  replace_node(store->parent, declaration(variable, child(store, 1), store->range));
  remove_node(home);
}

void narrow_scopes(struct node *body) {
  struct map homes = {0};
  node_list bare_ones = {0};
  EACH_NODE (node, body) {
    if (node->kind == NODE_DECLARE && can_move(node->variable))
      map_put(&homes, node->variable, node);
    if (may_repeat(node)) narrow_loop(node, &homes);
  }
  EACH_NODE (node, body)
    if (node->kind == NODE_DECLARE && can_move(node->variable) && !child(node, 0))
      *APPEND(bare_ones) = node;
  EACH (home, bare_ones) join_first_value(*home, body);
}
