/* Leaves one index in a header such as `for (i = 0, at = first; i < n; i++, at += 3)`, so that the
 * loop can be counted. The body works out the others from it, and so too a pointer that it advances
 * itself, as in `*p++ = x`. */
#include "draft.h"

struct induction {
  struct node *update;
  struct variable *variable;
  long step;
};
typedef LIST(struct induction) induction_list;

static bool read_steps(struct node *node, induction_list *steps) {
  if (is_binary(node, OP_COMMA))
    return read_steps(child(node, 0), steps) && read_steps(child(node, 1), steps);
  if (node->kind != NODE_UPDATE || (node->op != OP_ADD && node->op != OP_SUBTRACT)) return false;
  struct variable *variable = named_variable(child(node, 0));
  const struct node *by = child(node, 1);
  if (!variable || !is_local(variable) || variable->is_address_taken || child(node, SCALE) ||
      (by && (!is_integer_constant(by) || by->integer < 0 || by->integer > 1 << 20)))
    return false;
  EACH (earlier, *steps)
    if (earlier->variable == variable) return false;
  long size = by ? (long)by->integer : 1;
  *APPEND(*steps) = (struct induction){node, variable, node->op == OP_ADD ? size : -size};
  return true;
}

static const struct node *home_of(const struct node *body, const struct variable *variable) {
  EACH_NODE (node, body)
    if (node->kind == NODE_DECLARE && node->variable == variable) return node;
  return NULL;
}

static size_t count_stores(const struct node *code, const struct variable *variable) {
  size_t count = 0;
  EACH_NODE (node, code) count += is_store(node) && storage_of(child(node, 0)) == variable;
  return count;
}

static bool can_follow(const struct node *body, const struct node *loop,
                       const struct induction *own, const struct variable *index) {
  const struct variable *variable = own->variable;
  const struct type *type = variable->type;
  const struct node *home = home_of(body, variable);
  return home && (is_pointer(type) || (is_integer(type) && type->size >= index->type->size)) &&
         !mentions(child(loop, LOOP_CONDITION), variable) &&
         !is_inside(home, child(loop, LOOP_BODY)) && !variable->is_extent &&
         count_stores(child(loop, LOOP_BODY), variable) ==
             is_inside(own->update, child(loop, LOOP_BODY)) &&
         !is_live_after(loop, home);
}

/* The one that the condition tests, if all others can follow it. */
static const struct induction *index_among(const struct node *body, const struct node *loop,
                                           induction_list steps) {
  const struct induction *index = NULL;
  EACH (each, steps)
    if (mentions(child(loop, LOOP_CONDITION), each->variable)) index = each;
  if (!index || (index->step != 1 && index->step != -1) || !is_integer(index->variable->type) ||
      index->variable->type->size < sizeof(int) || !index->variable->type->is_signed ||
      is_assigned_in(child(loop, LOOP_BODY), index->variable) ||
      has_effects(child(loop, LOOP_CONDITION)))
    return NULL;
  EACH (each, steps)
    if (each != index && !can_follow(body, loop, each, index->variable)) return NULL;
  return index;
}

/* Even where the variable never overflows, its distance from its first value may. */
static void follow(const struct unit *unit, struct node *body, const struct induction *own,
                   const struct induction *index, struct variable *first) {
  struct range range = body->range;
  const struct type *type = own->variable->type->plain, *whole = unit->types.long_type;
  struct node *trips =
      binary(OP_SUBTRACT, whole, converted_to(whole, value_of(index->variable, range)),
             converted_to(whole, value_of(first, range)));
  long step = own->step * index->step;
  struct node *distance =
      binary(OP_MULTIPLY, whole, trips, integer_constant(whole, step < 0 ? -step : step, range));
  const struct type *sum = type->size < whole->size ? whole : type;
  struct node *value = binary(step < 0 ? OP_SUBTRACT : OP_ADD, sum,
                              converted_to(sum, value_of(own->variable, range)),
                              is_pointer(sum) ? distance : converted_to(sum, distance));
  struct variable *now = new_variable(own->variable->name, type, offset_of(body));
  rename_in(body, own->variable, now);
  insert_child(body, 0, declaration(now, converted_to(type, value), range));
}

static void rewrite(const struct unit *unit, struct node *loop, induction_list steps,
                    const struct induction *index) {
  struct range range = loop->range;
  struct node *block = replace_node(loop, new_block(range));
  struct variable *first = new_variable("first", index->variable->type->plain, range.begin);
  if (child(loop, LOOP_START)) add_child(block, child(loop, LOOP_START));
  add_child(block, declaration(first, value_of(index->variable, range), range));
  add_child(block, loop);
  set_child(loop, LOOP_START, assignment(name_of(index->variable, range), value_of(first, range)));
  set_child(loop, LOOP_STEP, wrap(NODE_EVALUATE, NULL, index->update));
  EACH (each, steps)
    if (each != index) follow(unit, as_block(child(loop, LOOP_BODY)), each, index, first);
}

static bool runs_once_in(const struct node *node, const struct node *body) {
  for (const struct node *outer = node; outer != body; outer = outer->parent)
    if (is_loop(outer->parent)) return false;
  return is_sure_in(node, body) && !has_crossing_jump(body);
}

/* Each trip advances a copy of its own. */
static void add_steps_of_body(const struct node *body, struct node *loop, induction_list *steps,
                              const struct variable *index) {
  EACH_NODE (node, child(loop, LOOP_BODY))
    if (node->kind == NODE_UPDATE && read_steps(node, steps) &&
        (!runs_once_in(node, child(loop, LOOP_BODY)) ||
         !can_follow(body, loop, &steps->items[steps->count - 1], index)))
      steps->count--;
}

void derive_inductions(const struct unit *unit, struct node *body) {
  EACH_NODE (loop, body) {
    struct node *step = loop->kind == NODE_FOR ? expression_of(child(loop, LOOP_STEP)) : NULL;
    induction_list steps = {0};
    if (!step || !child(loop, LOOP_CONDITION) || !read_steps(step, &steps)) continue;
    const struct induction *found = index_among(body, loop, steps);
    if (!found) continue;
    size_t index = (size_t)(found - steps.items);
    add_steps_of_body(body, loop, &steps, found->variable);
    if (steps.count > 1) rewrite(unit, loop, steps, &steps.items[index]);
  }
}
