/* Appends to a shared list without a lock.
 *
 *   x[count] = a; y[count] = b; count++;
 *
 * The iteration first draws a ticket: it advances the counter atomically, and keeps the old value.
 * The statements then work on that copy, so each iteration has its own place in the list. */
#include "check/rules.h"
#include "constructs.h"

static bool counts_by_one(const struct update *update) {
  return update && has_op(update, REDUCE_ADD) && !update->subtracts &&
         is_integer(update->object->type) && !is_bit_field(update->object) &&
         (!update->operands.count ||
          (update->operands.count == 1 && has_value(update->operands.items[0], 1)));
}

/* The statement that always evaluates the store; null if that may skip it. */
static const struct node *statement_with(const struct node *store) {
  const struct node *node = store->parent;
  for (; node->type; node = node->parent)
    if (node->kind == NODE_CHOICE || is_logical(node->op) || node->kind == NODE_OTHER) return NULL;
  if (node->kind == NODE_DECLARE) node = node->parent;
  bool is_plain = node->kind == NODE_EVALUATE || node->kind == NODE_DECLARATIONS;
  return is_plain && !node->parent->type && (!is_loop(node->parent) || node->slot == LOOP_BODY)
             ? node
             : NULL;
}

static node_list mentions_of(const struct construct *loop, const struct node *counter,
                             struct range section) {
  node_list found = {0};
  EACH_NODE (node, loop->statement)
    if (node->is_lvalue && in_range(section, offset_of(node)) && same_expression(node, counter))
      *APPEND(found) = node;
  return found;
}

/* The statement itself, or the one beside it that holds the mention; null if none does. */
static const struct node *sibling_with(const struct node *statement, const struct node *mention) {
  while (mention && mention->parent != statement->parent) mention = mention->parent;
  return mention == statement || statement->parent->kind == NODE_BLOCK ? mention : NULL;
}

static bool names(const struct node *code, const struct variable *variable) {
  return variable && mentions_in(variable, code->range).count;
}

/* Whether the statements run one after the other, and leave the counter where it is. */
static bool is_steady(const struct update *update, const struct node *first,
                      const struct node *last) {
  EACH_CHILD (statement, first->parent) {
    if (statement->slot < first->slot || statement->slot > last->slot) continue;
    if (has_crossing_jump(statement)) return false;
    EACH_NODE (node, statement) {
      const struct node *target = is_store(node) ? child(node, 0) : NULL;
      if (node->kind == NODE_DECLARE && names(update->object, node->variable)) return false;
      if (!target || node == update->node) continue;
      EACH_NODE (part, update->object)
        if (part->is_lvalue && root_of(part) == root_of(target) &&
            same_type(part->type, target->type) && part->kind == target->kind &&
            (part->kind != NODE_MEMBER || part->field == target->field))
          return false;
    }
  }
  return true;
}

static bool can_be_moved(const struct construct *loop, const struct node *counter) {
  EACH_NODE (node, counter)
    if (node->kind == NODE_VARIABLE && is_per_thread(node->variable)) return false;
  return is_pure(loop->unit, counter);
}

static void draw_ticket(struct construct *loop, const struct node *counter,
                        const struct node *first, node_list mentions) {
  struct edits *edits = &loop->plan.edits;
  const char *ticket = format("kpar_rw_ticket%zu", offset_of(counter));
  const char *text = source_code(&loop->unit->source, counter->range);
  bool is_alone = first->parent->kind != NODE_BLOCK;
  edit_before(edits, offset_of(first),
              format("%s__typeof__(%s) %s;\n#pragma kpar atomic\n%s = (%s)++;\n",
                     is_alone ? "{ " : "", text, ticket, ticket, text));
  if (is_alone) edit_after(edits, first->range.end, "}\n");
  EACH (mention, mentions) edit_replace(edits, (*mention)->range, ticket);
}

bool plan_ticket(struct construct *loop, const struct node *store, struct range section,
                 struct map *counters) {
  const struct update *update = match_update(store);
  const struct node *statement = counts_by_one(update) ? statement_with(store) : NULL;
  if (!statement || !can_be_moved(loop, update->object)) return false;
  node_list mentions = mentions_of(loop, update->object, section);
  bool is_read = !is_discarded(store);
  EACH (mention, mentions) {
    if (has_node(update->mentions, *mention)) continue;
    if (use_of(*mention)->kind != NODE_LOAD || update_of(*mention) ||
        !sibling_with(statement, *mention))
      return false;
    is_read = true;
  }
  if (!is_read || !mentions.items) return false;
  const struct node *first = sibling_with(statement, mentions.items[0]);
  if (!is_steady(update, first, sibling_with(statement, mentions.items[mentions.count - 1])))
    return false;
  draw_ticket(loop, update->object, first, mentions);
  EACH (mention, mentions) set_add(counters, *mention);
  return true;
}

static bool grows_with(const struct node *value, const struct map *counters, bool may_be_kept) {
  value = without_casts(value);
  const struct variable *holder = named_variable(value);
  if (map_get(counters, is_store(value) ? child(value, 0) : value)) return true;
  if (value->kind == NODE_BINARY && (is_additive(value->op) || value->op == OP_MULTIPLY))
    return grows_with(child(value, 0), counters, may_be_kept) ||
           grows_with(child(value, 1), counters, may_be_kept);
  const struct node *kept = holder && may_be_kept ? sole_value(holder) : NULL;
  return kept && grows_with(kept, counters, false);
}

/* The subscript that a ticket decides; null if there is none. */
static const struct node *entry_of(const struct node *lvalue, const struct map *counters) {
  for (; lvalue; lvalue = step_back(lvalue))
    if (lvalue->kind == NODE_ELEMENT && child(lvalue, 1) &&
        grows_with(child(lvalue, 1), counters, true))
      return child(lvalue, 1);
  return NULL;
}

static bool is_scaled(const struct node *subscript) {
  EACH_NODE (node, subscript)
    if (is_binary(node, OP_MULTIPLY)) return true;
  return false;
}

bool fill_own_entry(const struct access *a, const struct access *b, const struct map *counters) {
  const struct node *first = entry_of(a->lvalue, counters), *second = entry_of(b->lvalue, counters);
  return first && second && a->kind == ACCESS_WRITE && b->kind == ACCESS_WRITE && !a->accumulates &&
         (same_expression(first, second) || (is_scaled(first) && is_scaled(second)));
}
