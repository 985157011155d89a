/* See folds.h. */
#include "folds.h"

#include "passes/reductions.h"

static const struct update *update_in(const struct node *statement) {
  return match_update(expression_of(statement));
}

/* The store's own statement, or the `if` that makes it a minimum or a maximum. */
static struct node *statement_of(const struct use *store) {
  struct node *statement = store->site->parent, *outer = statement;
  if (statement->kind != NODE_EVALUATE ||
      (is_loop(statement->parent) && statement->slot != LOOP_BODY))
    return NULL;
  while (outer->parent->kind == NODE_BLOCK && only_statement(outer->parent) == statement)
    outer = outer->parent;
  const struct update *update = outer->parent->kind == NODE_IF ? match_update(outer->parent) : NULL;
  return update && !update->is_guarded && !update->companion ? outer->parent : statement;
}

static const struct node *value_node(const struct node *operand) {
  return operand->is_lvalue ? operand->parent : operand;
}

static bool is_fold(const struct update *update) {
  if (!update || !update->has_op || update->op == REDUCE_ALL || update->op == REDUCE_ANY)
    return false;
  EACH (operand, update->operands)
    if (!is_real((*operand)->type) || (update->operands.count > 1 && has_effects(*operand)))
      return false;
  return true;
}

/* A first extreme among equals is found again by its trip's number. */
static bool has_any_order(const struct draft *draft, const struct inner_loop *loop,
                          const struct update *update) {
  const struct type *type = update->object->type;
  EACH (operand, update->operands)
    if (is_extreme(update) ? !same_type(bare(*operand)->type, type)
                           : is_integer(type) && !is_integer(bare(*operand)->type))
      return false;
  if (is_integer(type)) return !is_bool(type);
  return draft->kernel->nest->function->semantics->fast_math ||
         (!is_extreme(update) &&
          is_declared_reduction(draft->unit, loop->node, named_variable(update->object))) ||
         (is_extreme(update) && (update->nan_rule == NAN_LOSES ||
                                 (update->nan_rule == NAN_KEEPS_OLD && !update->ties_take_new)));
}

/* A trip that skips such an update can leave a term that changes nothing. */
static bool has_idle_term(const struct update *update) {
  return (update->op == REDUCE_ADD || update->op == REDUCE_MULTIPLY) &&
         update->operands.count == 1 && is_floating(update->operands.items[0]->type) &&
         is_floating(update->object->type);
}

static bool is_in_inner_loop(const struct node *node, const struct node *body) {
  for (; node != body; node = node->parent)
    if (may_repeat(node->parent)) return true;
  return false;
}

static bool add_folds(struct draft *draft, const struct inner_loop *loop, struct folds *folds,
                      size_t number) {
  const struct accumulator *accumulator = &folds->accumulators.items[number];
  size_t first = folds->list.count, mentions = 0;
  const struct update *model = NULL;
  bool is_ordered = false;
  EACH (use, accumulator->uses) {
    if (!(*use)->writes) continue;
    struct node *statement = statement_of(*use);
    const struct update *update = statement ? update_in(statement) : NULL;
    if (!is_fold(update)) return false;
    if (!model) model = update;
    is_ordered |= !has_any_order(draft, loop, update) || update->op != model->op ||
                  update->nan_rule != model->nan_rule;
    mentions += update->mentions.count;
    *APPEND(folds->list) = (struct fold){.statement = statement, .accumulator = number};
  }
  for (size_t i = first; i < folds->list.count; i++) folds->list.items[i].is_ordered = is_ordered;
  folds->any_ordered |= is_ordered;
  return mentions == accumulator->uses.count;
}

const char *find_folds(struct draft *draft, const struct inner_loop *loop, struct folds *folds) {
  const struct node *body = child(loop->node, LOOP_BODY);
  const char *carried = "it carries '%s' from trip to trip";
  accumulator_list *accumulators = &folds->accumulators;
  size_t bytes = 0;
  if (!find_accumulators(draft, loop, body, accumulators))
    return format(carried, use_text(draft, accumulators->items[accumulators->count - 1].store));
  EACH (accumulator, *accumulators)
    if (!add_folds(draft, loop, folds, (size_t)(accumulator - accumulators->items)))
      return find_recurrence(draft, loop, folds)
                 ? NULL
                 : format(carried, use_text(draft, accumulator->store));
  EACH (fold, folds->list) {
    const struct update *update = update_in(fold->statement);
    if (!fold->is_ordered) continue;
    EACH (operand, update->operands) bytes += (*operand)->type->size;
    if (bytes > MOST_BYTES_OF_TRIP || is_in_inner_loop(fold->statement, body) ||
        !(is_sure_in(fold->statement, body) || has_idle_term(update)))
      return format("the updates of '%s' must keep their order",
                    use_text(draft, accumulators->items[fold->accumulator].store));
  }
  return NULL;
}

/* Rewriting. */

static struct node *idle_term(const struct update *update, const struct type *type) {
  struct node *idle = integer_constant(type, 0, update->node->range);
  idle->number.real = update->op == REDUCE_MULTIPLY ? 1 : update->subtracts ? 0.0 : -0.0;
  return idle;
}

static void move_to_fold(struct node *statement, struct node *staged) {
  const struct update *update = update_in(statement);
  struct node *compute = child(staged, STAGE_COMPUTE);
  bool is_sure = is_sure_in(statement, compute);
  struct node *block = replace_node(statement, new_block(statement->range));
  struct variable *term = NULL;
  const struct node *previous = NULL;
  EACH (each, update->operands) {
    struct node *operand = (struct node *)value_node(*each);
    bool is_new = !previous || !same_type(previous->type, operand->type) ||
                  !same_expression(previous, operand);
    if (is_new) term = add_member(&staged->stages->state, "kpar_terms", operand->type);
    replace_node(operand, value_of(term, operand->range));
    if (is_new) add_child(block, assignment(name_of(term, operand->range), operand));
    previous = operand;
  }
  if (!is_sure && term)
    insert_child(compute, 0,
                 assignment(name_of(term, block->range), idle_term(update, term->type)));
  add_child(child(staged, STAGE_FOLD), statement);
}

static struct lane_sum *sum_for(struct draft *draft, struct stages *stages,
                                const struct update *update, struct node *before) {
  struct variable *variable = named_variable(update->object);
  EACH (sum, stages->sums)
    if (sum->variable == variable) return sum;
  const struct type *size = draft->unit->types.size_type;
  bool shows_ties = is_extreme(update) && is_floating(variable->type) &&
                    update->nan_rule != NAN_LOSES &&
                    !draft->kernel->nest->function->semantics->fast_math;
  struct lane_sum *sum = APPEND(stages->sums);
  *sum = (struct lane_sum){variable, update, NULL};
  if (shows_ties)
    sum->found_at =
        declare_local(draft, before, "found_at", size, integer_constant(size, 0, before->range));
  return sum;
}

/* The comparison is strict, so the value changes whenever it is replaced. */
static void note_trip(struct draft *draft, struct node *statement, const struct lane_sum *sum,
                      struct node *compute) {
  struct range range = statement->range;
  struct node *block = replace_node(statement, new_block(range));
  struct variable *old =
      declare_local(draft, block, "old", sum->variable->type, value_of(sum->variable, range));
  struct node *trip = stage_trip(draft, range);
  trip = binary(OP_ADD, trip->type, trip, converted_to(trip->type, stage_ahead(draft, range)));
  struct node *start = new_block(range);
  struct variable *number = declare_local(draft, start, "trip", trip->type, trip);
  insert_child(compute, 0, child(start, 0));
  add_child(block, statement);
  add_child(block, only_if(binary(OP_UNEQUAL, draft->unit->types.int_type, value_of(old, range),
                                  value_of(sum->variable, range)),
                           assignment(name_of(sum->found_at, range), value_of(number, range))));
}

void split_folds(struct draft *draft, const struct folds *folds, struct node *staged,
                 struct node *before) {
  EACH (fold, folds->list) {
    if (fold->is_ordered) {
      if (folds->is_recurrence)
        move_recurrence(fold, staged);
      else
        move_to_fold(fold->statement, staged);
      continue;
    }
    const struct lane_sum *sum = sum_for(draft, staged->stages, update_in(fold->statement), before);
    if (sum->found_at) note_trip(draft, fold->statement, sum, child(staged, STAGE_COMPUTE));
  }
}
