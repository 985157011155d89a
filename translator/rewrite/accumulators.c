/* Finds the reductions that no clause names: those that OpenACC implies, and the sums that each
 * thread of a region keeps for itself and merges afterwards. */
#include "constructs.h"

#include <string.h>

bool is_same_for_all(const struct construct *loop, const struct node *part) {
  for (const struct node *node = part; node;) {
    if (is_thread_number(node) || (node->kind == NODE_CALL && node->is_constant)) {
      node = next_live_after(node, part);
      continue;
    }
    const struct variable *variable = node->kind == NODE_LOAD ? root_of(child(node, 0)) : NULL;
    if (is_store(node) || node->kind == NODE_CALL ||
        (node->kind == NODE_VARIABLE && owns(&loop->nest, node->variable)))
      return false;
    if (variable && is_changed_in(variable, loop->nest.range)) return false;
    node = next_live(node, part);
  }
  return true;
}

/* The object itself or the array that holds it, if that is the same in all iterations. */
static const struct node *fixed_part(const struct construct *loop, const struct node *object) {
  for (; !is_same_for_all(loop, object); object = step_back(object))
    if (object->kind != NODE_ELEMENT || follows_pointer(object)) return NULL;
  return object;
}

/* The launching thread is number 0. */
static const char *launch_text(const struct unit *unit, const struct node *lvalue) {
  struct text text = {0};
  struct range rest = lvalue->range;
  EACH_NODE (node, lvalue) {
    if (offset_of(node) < rest.begin || !is_thread_number(node)) continue;
    text_add(&text, "%s0", source_code(&unit->source, (struct range){rest.begin, offset_of(node)}));
    rest.begin = node->range.end;
  }
  text_add(&text, "%s", source_code(&unit->source, rest));
  return text.data;
}

static bool are_distinct_members(const struct node *a, const struct node *b) {
  return a->kind == NODE_MEMBER && b->kind == NODE_MEMBER && a->field != b->field &&
         !a->field->record->is_union && same_expression(child(a, 0), child(b, 0));
}

/* One clause for each fixed part. Null if they may overlap, or one has two operators. */
static const char *clauses_for(const struct construct *loop, update_list updates) {
  struct text clauses = {0};
  node_list targets = {0};
  EACH (update, updates) {
    const struct node *target = fixed_part(loop, (*update)->object);
    bool is_new = true;
    if (!target) return NULL;
    EACH (known, targets) {
      bool is_same = same_expression(*known, target);
      if (is_same ? updates.items[known - targets.items]->op != (*update)->op
                  : !are_distinct_members(*known, target))
        return NULL;
      is_new &= !is_same;
    }
    *APPEND(targets) = (struct node *)target;
    const struct node *companion = (*update)->companion;
    if (is_new)
      text_add(&clauses, " reduce(%s%s: %s%s)", operator_name((*update)->op),
               companion ? "loc" : "", launch_text(loop->unit, target),
               companion ? format(", %s", code_of(loop->unit, child(companion, 0))) : "");
  }
  return clauses.data;
}

static const struct node *statement_of(const struct update *update) {
  return update->node->type ? update->node->parent : update->node;
}

static bool is_atomic_already(const struct update *update) {
  const struct node *node = update->node;
  while (node->type || node->kind == NODE_EVALUATE) node = node->parent;
  return is_directive(node, DIRECTIVE_ATOMIC) ||
         (node->kind == NODE_BLOCK && is_directive(node->parent, DIRECTIVE_ATOMIC));
}

bool make_atomic(struct construct *loop, update_list updates) {
  EACH (update, updates) {
    const struct node *statement = statement_of(*update);
    if (statement->type || statement->parent->kind == NODE_SEQUENCE || !match_atomic(statement) ||
        (statement->parent->kind == NODE_FOR && statement->slot != LOOP_BODY))
      return false;
  }
  EACH (update, updates)
    if (!is_atomic_already(*update))
      edit_before(&loop->plan.edits, offset_of(statement_of(*update)), "#pragma kpar atomic\n");
  return true;
}

/* As in `if (c) found = 1`, with one value in all iterations. Without a condition, each thread may
 * be meant to set its own. */
static bool sets_flag(const struct construct *loop, const struct update *update,
                      const struct update *first) {
  bool has_condition = false;
  for (const struct node *node = update->node; node != loop->statement; node = node->parent)
    has_condition |= node->kind == NODE_IF;
  return has_condition && is_plain_store(update) && is_plain_store(first) &&
         is_same_for_all(loop, update->operands.items[0]) &&
         same_expression(update->operands.items[0], first->operands.items[0]);
}

bool plan_accumulator(struct construct *loop, node_list mentions) {
  update_list updates = {0};
  struct map seen = {0};
  bool are_flags = true, have_one_op = true, have_ops = true, are_atomic = true;
  EACH (mention, mentions) {
    const struct node *lvalue = full_lvalue(*mention);
    const struct update *update = update_of(lvalue);
    if (!update || !is_arithmetic(lvalue->type)) return false;
    /* The clause for the value names its index too. */
    if (!has_node(update->mentions, lvalue)) return mentions.count == 1;
    if (set_add(&seen, update->node) || !updates.items) *APPEND(updates) = update;
    are_flags &= sets_flag(loop, update, updates.items[0]);
    have_ops &= update->has_op;
    have_one_op &= has_op(updates.items[0], update->op);
    are_atomic &= is_atomic_already(update);
  }
  if (!updates.count || (!are_flags && !have_ops)) return false;
  if (are_atomic) return true;
  const char *clauses = have_ops ? clauses_for(loop, updates) : NULL;
  if (clauses) text_add(&loop->plan.clauses, "%s", clauses);
  return clauses || ((are_flags || have_one_op) && make_atomic(loop, updates));
}

bool plan_partial_result(struct construct *loop, const struct variable *variable,
                         construct_list all) {
  if (!plan_accumulator(loop, mentions_in(variable, loop->range))) return false;
  const struct node *use = has_fixed_shares(loop) ? unmerged_use(loop, variable, all) : NULL;
  if (use)
    obstruct(loop, offset_of(use), "each thread's part of '%s' may serve for more than a total",
             variable->name);
  return true;
}

/* If every store gives it one constant, and merging that twice changes nothing, each store may as
 * well merge it. Null if the store is in no such form. */
static const char *flag_update(const struct construct *loop, const char *op,
                               const struct node *store, const struct node *first) {
  const char *name = named_variable(child(store, 0))->name;
  const struct node *value = child(store, 1);
  if (!value || store->kind != first->kind) return NULL;
  const char *text = code_of(loop->unit, value);
  if (store->kind == NODE_UPDATE) {
    if (store->op == OP_OR && strcmp(op, "||") == 0 && value->type->size <= store->type->size)
      return format("if (%s) %s = 1;", text, name);
    return store->op == OP_AND && strcmp(op, "&&") == 0
               ? format("if (!(1 & (%s))) %s = 0;", text, name)
               : NULL;
  }
  if (!is_integer_constant(value) || !has_value(child(first, 1), value->integer)) return NULL;
  if (strcmp(op, "|") == 0 || strcmp(op, "&") == 0) return format("%s %s= %s;", name, op, text);
  if (*op != 'm') return NULL;
  return format(
      "const __typeof__(%s) kpar_rw_flag = %s; if (kpar_rw_flag %c %s) %s = kpar_rw_flag;", name,
      text, strcmp(op, "max") == 0 ? '>' : '<', name, name);
}

void respell_flag(struct construct *loop, const struct variable *variable) {
  node_list mentions = mentions_in(variable, loop->range);
  struct edits edits = {.source = &loop->unit->source};
  if (is_openacc(loop) || !is_integer(variable->type)) return;
  EACH (mention, mentions) {
    const struct node *store = use_of(*mention), *statement = store->parent;
    if (!is_store(store) || statement->kind != NODE_EVALUATE || find_kind(store, NODE_CALL) ||
        statement->parent->kind == NODE_SEQUENCE ||
        (is_loop(statement->parent) && statement->slot != LOOP_BODY))
      return;
    const char *update =
        flag_update(loop, reduction_operator(loop, variable), store, use_of(mentions.items[0]));
    if (!update) return;
    edit_replace(&edits, statement->range, format("{ %s }", update));
  }
  EACH (edit, edits.list) edit_add(&loop->plan.edits, edit);
}

void normalise_truth(struct construct *loop, const struct variable *variable) {
  const char *op = reduction_operator(loop, variable), *name = variable->name;
  const struct type *type = variable->type;
  if (is_openacc(loop) || (strcmp(op, "&&") != 0 && strcmp(op, "||") != 0)) return;
  while (is_array(type) || is_pointer(type)) type = type->element;
  if (is_bool(type)) return;
  if (type == variable->type)
    text_add(&loop->plan.outside, "%s = %s %s %d;\n", name, name, op, *op == '&');
  else
    obstruct(loop, loop->range.begin, "'%s' would have to make all of '%s' 0 or 1", op, name);
}
