/* Gathers the targets of a nest, its own and those of the loops round it, and decides where a GPU
 * holds their partial results. */
#include "rules.h"

enum {
  MOST_REGISTER_BYTES = 256,     /* of a struct */
  MOST_REGISTER_ARRAY_BYTES = 64 /* a run-time subscript sends an array to local memory */
};

/* `if (p)` asks whether a section exists, and does not read it. */
static bool is_tested_for_null(const struct node *pointer) {
  const struct node *user = user_of(pointer);
  return is_pointer(pointer->type) &&
         (user->kind == NODE_IF || (user->kind == NODE_CHOICE && bare(child(user, 0)) == pointer) ||
          (user->kind == NODE_UNARY && user->op == OP_NOT) ||
          (user->kind == NODE_BINARY && user->op >= OP_EQUAL && user->op <= OP_EITHER));
}

/* An element that surely lies outside a section is ordinary memory. But an address may lead back.
 */
static bool leads_past_section(const struct nest *nest, const struct target *target,
                               const struct node *base) {
  const struct node *element = user_of(base);
  if (!target->count || element->kind != NODE_ELEMENT || takes_address(use_of(element)))
    return false;
  struct interval at = interval_at(nest->analysis, child(element, 1));
  struct interval first = value_before(nest->analysis, target->first).bounds;
  return at.high < first.low ||
         at.low >= first.high + value_before(nest->analysis, target->count).bounds.high;
}

static void find_mentions(struct nest *nest, struct target *target) {
  if (target->count && !nest->analysis) nest->analysis = analyse_nest(nest);
  EACH_NODE (node, nest->body)
    if (node->is_lvalue && same_type(node->type, target->lvalue->type) &&
        same_expression(node, target->lvalue) && !leads_past_section(nest, target, node) &&
        !is_tested_for_null(node))
      *APPEND(target->mentions) = node;
}

static void give_partials(struct nest *nest) {
  EACH (target, nest->targets) {
    if (!target->partial)
      target->partial =
          generated_variable(target->name, target->lvalue ? target->lvalue->type : target->element);
    target->partial->partial = target;
    EACH (mention, target->mentions) map_put(&nest->partials, *mention, target->partial);
  }
}

static node_list mentions_inside(const struct nest *nest, const struct target *target) {
  node_list inside = {0};
  EACH (mention, target->mentions)
    if (in_range(nest->range, offset_of(*mention))) *APPEND(inside) = *mention;
  return inside;
}

bool read_targets(struct nest *nest) {
  bool fine = true;
  EACH (clause, nest->pragma->syntax.clauses) {
    if (clause->kind != CLAUSE_REDUCE) continue;
    if (has_location(clause->op) && clause->items.count > 2) {
      error_at(
          nest->unit, nest->offset,
          "with several values, %s needs an outermost loop whose one 'if (e %s value) { value = e; "
          "... }' sets each number, to what is safe to compute in any iteration",
          operator_name(clause->op), clause->op == REDUCE_MAXLOC ? ">" : "<");
      fine = false;
      continue;
    }
    EACH (item, clause->items) fine &= read_target(nest, clause, item, APPEND(nest->targets));
  }
  EACH (target, nest->targets)
    if (fine) find_mentions(nest, target);
  for (const struct nest *outer = nest->outer; outer; outer = outer->outer)
    EACH (theirs, outer->targets) {
      node_list mentions = mentions_inside(nest, theirs);
      EACH (mention, mentions)
        if (!map_get(&nest->partials, *mention))
          map_put(&nest->partials, *mention, theirs->partial);
    }
  give_partials(nest);
  return fine;
}

static enum holding choose_holding(const struct nest *nest, const struct target *target) {
  size_t bytes = target->elements * target->element->size;
  if (is_scan(nest) || has_location(target->op) ||
      (bytes && bytes <= (target->is_array ? MOST_REGISTER_ARRAY_BYTES : MOST_REGISTER_BYTES)))
    return HELD_IN_REGISTERS;
  bool atomic_type = is_real(target->element) && target->element->size <= 8;
  return atomic_type && !target->passed_by_address ? HELD_BY_ATOMICS : HELD_IN_COPIES;
}

static bool is_in_final(const struct nest *nest, const struct nest *scan) {
  for (const struct node *node = nest->pragma->node; node != scan->body->parent;
       node = node->parent)
    if (is_directive(node, DIRECTIVE_FINAL)) return true;
  return false;
}

static void take_over(struct target *own, const struct target *theirs, bool ordered) {
  if (own->continues) return; /* from a nearer loop */
  own->inherited = !ordered && !theirs->order_matters;
  if (ordered || !theirs->order_matters) return;
  own->continues = theirs;
  own->order_matters = true;
}

/* An inner loop adds to the partial results of the loops round it, whether it names them or not. */
static void inherit(struct nest *nest, const struct nest *outer, const struct target *theirs) {
  node_list mentions = mentions_inside(nest, theirs);
  if (!mentions.count || (is_scan(outer) && is_in_final(nest, outer))) return;
  bool ordered = is_scan(outer) || has_location(theirs->op), named = false;
  EACH (own, nest->targets) {
    if (!own->mentions.count || target_of(outer, own->mentions.items[0]) != theirs) continue;
    named = true;
    take_over(own, theirs, ordered);
    if (is_scan(nest))
      error_at(
          nest->unit, offset_of(own->lvalue),
          "'%s' is a partial result of the enclosing loop; scan a variable of its own, and add "
          "that afterwards",
          own->text);
  }
  if (named) return;
  nest->serial |= ordered || is_scan(nest);
  struct target *own = APPEND(nest->targets);
  *own = *theirs;
  own->name = format("kpar_r%u", ++nest->unit->last_id);
  own->mentions = mentions;
  own->partial = NULL;
  own->continues = NULL;
  take_over(own, theirs, ordered);
  own->inherited |= ordered;
}

static void add_nan_flags(struct nest *nest) {
  for (size_t i = 0, count = nest->targets.count; i < count; i++) {
    const struct target value = nest->targets.items[i];
    if (!restarts_at_nan(&value) || value.inherited) continue;
    *APPEND(nest->targets) = (struct target){.name = format("%s_nan", value.name),
                                             .text = value.text,
                                             .element = nest->unit->types.int_type,
                                             .elements = 1,
                                             .op = REDUCE_OR,
                                             .is_nan_flag = true,
                                             .addressable = true,
                                             .host.lvalue = "(int){0}"};
  }
}

static void check_target(struct nest *nest, struct target *target) {
  check_one_place(nest, target);
  if (is_scan(nest) && !target->elements)
    error_at(nest->unit, offset_of(target->lvalue),
             "the accumulator '%s' must have a constant size", target->text);
  if (target->is_location) return;
  check_updates(nest, target, has_location(target->op) ? target + 1 : NULL);
  target->holding = choose_holding(nest, target);
  check_operator_order(nest, target);
  check_overflow_order(nest, target);
  nest->serial |= nest->outer && target->holding == HELD_IN_COPIES;
}

void check_targets(struct nest *nest) {
  EACH (target, nest->targets) check_target(nest, target);
  nest->serial |= nest->outer && nest->in_order;
  EACH (target, nest->targets) {
    /* An inner loop has nothing to join into a target that it never names. */
    target->inherited = nest->outer && !target->mentions.count;
    target->order_matters &= !nest->in_order;
  }
  for (const struct nest *outer = nest->outer; outer; outer = outer->outer)
    EACH_TARGET (theirs, outer)
      if (!theirs->inherited) inherit(nest, outer, theirs);
  add_nan_flags(nest);
  give_partials(nest);
  if (!is_scan(nest) && nest->targets.count) nest->pattern = KPAR_PATTERN_REDUCE;
}
