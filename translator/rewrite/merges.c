/* Whether the sums that the threads keep for themselves serve only to make a total.
 *
 * A kernel leaves the whole sum with thread 0. That shows in code that takes each thread's sum for
 * that of its own share of the iterations, as a parallel prefix sum or a radix sort does. So this
 * follows the partial results from variable to variable, until each is merged: under `critical` or
 * `atomic`, or by a loop over the threads' slots of a shared buffer. Any other use counts against
 * the kernel. */
#include "check/rules.h"
#include "parts.h"

#include <string.h>

static bool carry(struct tracer *tracer, const struct variable *variable, bool has_slots) {
  if (variable && !is_carried(tracer, variable))
    *APPEND(tracer->carriers) = (struct carrier){variable, has_slots, NULL};
  return variable != NULL;
}

static bool uses_operator(const struct tracer *tracer, enum reduce_operator op) {
  return tracer->operators & 1U << op;
}

/* Tests. */

static bool is_zero(const struct node *value) {
  return !value || has_value(value, 0) ||
         (value->is_constant && is_floating(value->type) && value->number.real == 0);
}

/* `part op other`. Without a comparison, `other` is null and stands for 0. */
struct test {
  enum operation op;
  const struct node *node, *other;
};

static struct test test_of(const struct node *lvalue) {
  static const enum operation mirrored[] = {
      [OP_LESS] = OP_GREATER,     [OP_GREATER] = OP_LESS, [OP_AT_MOST] = OP_AT_LEAST,
      [OP_AT_LEAST] = OP_AT_MOST, [OP_EQUAL] = OP_EQUAL,  [OP_UNEQUAL] = OP_UNEQUAL};
  const struct node *user = user_of(lvalue), *value = lvalue;
  while (value->parent != user) value = value->parent;
  if (user->op == OP_NOT) return (struct test){OP_EQUAL, user, NULL};
  if (!is_comparison(user->op)) return (struct test){OP_UNEQUAL, value, NULL};
  return (struct test){value->slot ? mirrored[user->op] : user->op, user,
                       child(user, !value->slot)};
}

/* Whether the test holds for a flag that is set, and may not for one that is not. */
static bool asks_for_flag(const struct tracer *tracer, struct test test) {
  bool is_cleared = tracer->flag ? is_zero(tracer->flag) : uses_operator(tracer, REDUCE_ALL);
  if (is_cleared) return test.op == OP_EQUAL && is_zero(test.other);
  if (test.op == OP_EQUAL)
    return tracer->flag ? test.other && same_expression(test.other, tracer->flag)
                        : has_value(test.other, 1);
  return (test.op == OP_UNEQUAL || test.op == OP_GREATER) && is_zero(test.other);
}

/* Whether it holds for the whole result just if it does for some thread's part. Equality with
 * another variable only breaks a tie. */
static bool asks_for_more(const struct tracer *tracer, struct test test) {
  bool rises = uses_operator(tracer, REDUCE_MAX), falls = uses_operator(tracer, REDUCE_MIN);
  if (!tracer->only_selects)
    return is_zero(test.other) && !uses_operator(tracer, REDUCE_MULTIPLY) &&
           !uses_operator(tracer, REDUCE_AND) &&
           (test.op == OP_UNEQUAL || (test.op == OP_GREATER && tracer->never_falls));
  if (!rises && !falls) return asks_for_flag(tracer, test);
  if (test.op == OP_GREATER || test.op == OP_AT_LEAST) return rises;
  if (test.op == OP_LESS || test.op == OP_AT_MOST) return falls;
  return test.op == OP_EQUAL && test.other && !test.other->is_constant;
}

/* Whether the `if` that tests the part does nothing for those that it passes over. */
static bool picks_parts(const struct tracer *tracer, const struct node *lvalue, struct loop slots) {
  struct test test = test_of(lvalue);
  const struct node *branch = statement_round(lvalue), *user = user_of(test.node);
  while (is_logical(user->op)) user = user_of(user);
  return user == branch && is_alike(tracer, child(branch, 0), slots, 0) &&
         (!child(branch, 2) || (tracer->only_selects && child(branch, 2)->kind == NODE_IF)) &&
         (root_of(lvalue) == tracer->place || asks_for_more(tracer, test));
}

/* As in `if (mine != 0)` before an `atomic`, which only saves work. */
static bool only_merges(const struct node *code, const struct node *lvalue) {
  EACH_NODE (node, code)
    if (node->kind == NODE_CALL || (is_store(node) && !names(child(node, 1), root_of(lvalue))))
      return false;
  return !has_crossing_jump(code);
}

/* Reads. */

static bool carry_lvalue(struct tracer *tracer, const struct node *lvalue, bool has_slots) {
  const struct node *subscript = first_subscript(lvalue);
  if (!varies(tracer, subscript)) return carry(tracer, root_of(lvalue), has_slots);
  if (root_of(lvalue) && !is_carried(tracer, root_of(lvalue)))
    *APPEND(tracer->carriers) = (struct carrier){root_of(lvalue), true, subscript};
  return root_of(lvalue) && numbers_slots(subscript);
}

static bool carry_target(struct tracer *tracer, const struct node *store, bool has_slots) {
  return store->kind == NODE_DECLARE ? carry(tracer, store->variable, has_slots)
                                     : carry_lvalue(tracer, child(store, 0), has_slots);
}

/* Flags may be merged by any operator to which it is all one how many threads have set theirs. */
static bool merges_alike(const struct tracer *tracer, enum reduce_operator op) {
  return uses_operator(tracer, op) ||
         (tracer->only_selects && !uses_operator(tracer, REDUCE_MIN) &&
          !uses_operator(tracer, REDUCE_MAX) && op != REDUCE_ADD && op != REDUCE_XOR);
}

/* Whether the store takes the part as it is, or whether some part passes a test. */
static bool takes_part(const struct tracer *tracer, const struct node *lvalue) {
  const struct node *user = user_of(lvalue), *store = user;
  while (store->type && !is_store(store)) store = store->parent;
  if (store->kind == NODE_DECLARE) return user == store;
  if (!is_store(store) || !is_discarded(store)) return false;
  if (user == store && store->kind == NODE_ASSIGN) return true;
  const struct update *update = match_update(store);
  if (!update || !update->has_op) return false;
  EACH (operand, update->operands)
    if (without_casts(*operand) == lvalue || (bare(*operand) == user && is_comparison(user->op) &&
                                              asks_for_more(tracer, test_of(lvalue))))
      return true;
  return false;
}

static bool is_under_test(const struct tracer *tracer, const struct node *store) {
  for (const struct node *node = store; node; node = node->parent)
    EACH_NODE (part, node->kind == NODE_IF ? child(node, 0) : NULL)
      if (part->kind == NODE_VARIABLE && is_carried(tracer, part->variable)) return true;
  return false;
}

/* Whether the store shows neither how many parts there are, nor whose it takes. */
static bool selects(const struct tracer *tracer, const struct node *store, struct loop slots) {
  const struct update *update = match_update(store);
  if (!is_one_place(tracer, child(store, 0), slots)) return false;
  if (!update || !update->has_op)
    return store->kind == NODE_ASSIGN && is_under_test(tracer, store) &&
           is_alike(tracer, child(store, 1), slots, 0);
  EACH (operand, update->operands)
    if (!is_alike(tracer, *operand, slots, 0) ||
        (update->op == REDUCE_MULTIPLY && !is_part(tracer, *operand)))
      return false;
  return merges_alike(tracer, update->op);
}

static bool follow_selection(struct tracer *tracer, const struct node *lvalue, struct loop slots) {
  const struct node *code = statement_round(lvalue);
  if (code->kind == NODE_IF ? !picks_parts(tracer, lvalue, slots) || has_crossing_jump(code)
                            : !takes_part(tracer, lvalue))
    return false;
  EACH_NODE (node, code) {
    if (node->kind == NODE_CALL && !calls_library(node) && !is_thread_number(node)) return false;
    if (!is_store(node) && node->kind != NODE_DECLARE) continue;
    bool is_merged = is_store(node) && !varies(tracer, child(node, 0)) &&
                     (slots.node || exclusive_part(tracer, node) ||
                      (child(node, 1) && child(node, 1)->is_constant));
    if (is_merged ? !selects(tracer, node, slots) : !carry_target(tracer, node, slots.node))
      return false;
  }
  return true;
}

/* Whether each thread's part would get another factor. */
static bool is_weight(const struct tracer *tracer, const struct node *factor, struct loop slots) {
  EACH_NODE (node, factor)
    if (node->kind == NODE_VARIABLE && is_carried(tracer, node->variable)) return true;
  return !is_alike(tracer, factor, slots, 0);
}

/* Whether the results of the operand's user can be merged in place of the operands. */
static bool distributes(const struct tracer *tracer, const struct node *operand,
                        struct loop slots) {
  const struct node *user = operand->parent;
  const struct type *from = operand->type, *to = user->type;
  if (user->kind == NODE_CAST)
    return is_integer(to) ? is_integer(from) && (to->size <= from->size || !tracer->may_overflow)
                          : !is_integer(from) || !tracer->may_overflow;
  if (user->kind != NODE_BINARY && user->kind != NODE_UNARY) return false;
  const struct node *other = child(user, !operand->slot);
  bool adds = uses_operator(tracer, REDUCE_ADD);
  switch (user->op) {
  case OP_ADD:
  case OP_SUBTRACT:
  case OP_NEGATE: return adds;
  case OP_MULTIPLY:
    return uses_operator(tracer, REDUCE_MULTIPLY) || (adds && !is_weight(tracer, other, slots));
  case OP_DIVIDE:
    return adds && !operand->slot && !is_integer(to) && !is_weight(tracer, other, slots);
  case OP_AND: return uses_operator(tracer, REDUCE_AND);
  case OP_OR: return uses_operator(tracer, REDUCE_OR);
  case OP_XOR: return uses_operator(tracer, REDUCE_XOR);
  default: return false;
  }
}

/* As `total += part` does if only the part is floating. Each thread would lose its own remainder.
 */
static bool truncates(const struct node *store) {
  const struct node *operand = store->kind == NODE_UPDATE ? child(store, 1) : NULL;
  return operand && is_integer(store->type) &&
         (!is_integer(operand->type) || (is_bool(store->type) && is_additive(store->op)));
}

/* As in `start = total; total += mine`, or `total *= 2`. */
static bool uses_running_total(const struct node *code, const struct update *merge) {
  EACH_NODE (node, code) {
    if (!node->is_lvalue || !same_expression(node, merge->object)) continue;
    const struct update *update = update_of(node);
    if (!update || !has_op(update, merge->op)) return true;
  }
  return false;
}

static bool follow_term(struct tracer *tracer, const struct carrier *carrier,
                        const struct node *lvalue, struct loop slots) {
  const struct node *term = use_of(lvalue), *code = statement_round(lvalue);
  if (code->kind == NODE_IF)
    return picks_parts(tracer, lvalue, slots) && only_merges(child(code, 1), lvalue);
  while (distributes(tracer, term, slots)) term = term->parent;
  const struct node *store = term->parent;
  if (store->kind == NODE_DECLARE) return carry_target(tracer, store, false);
  if (!is_store(store) || !is_discarded(store) || truncates(store)) return false;
  const struct node *target = child(store, 0);
  const struct update *update = match_update(store);
  bool gathers = update && update->has_op && uses_operator(tracer, update->op);
  bool is_over_slots = slots.node && !names(target, slots.index);
  const struct node *merge = is_over_slots ? slots.node : exclusive_part(tracer, lvalue);
  bool is_in_place = root_of(target) == carrier->variable;
  if (gathers && merge && !varies(tracer, target)) {
    if (is_in_place) map_put(&tracer->totals, carrier->variable, (void *)store);
    return is_one_place(tracer, target, slots) && !uses_running_total(merge, update);
  }
  if (is_in_place && carrier->has_slots) return false;
  return (gathers || store->kind == NODE_ASSIGN) && carry_target(tracer, store, slots.node);
}

/* Pointers. */

/* A store between the loop and the merge may drop only some of the slots. */
static bool precedes_merge(const struct tracer *tracer, const struct carrier *carrier,
                           const struct node *store) {
  struct range between = {tracer->loop->range.end, offset_of(store)};
  return between.begin <= between.end && is_inside(store, tracer->loop->function->body) &&
         !mentions_in(carrier->variable, between).count;
}

static bool shifts_slots(const struct node *pointer) {
  const struct node *start = without_casts(pointer);
  return !named_variable(start->kind == NODE_ADDRESS ? child(start, 0) : start);
}

static bool follow_pointer(struct tracer *tracer, const struct carrier *carrier,
                           const struct node *pointer) {
  bool is_row = pointer->kind == NODE_LOAD && child(pointer, 0)->kind == NODE_ELEMENT;
  while (pointer->parent->type && is_pointer(pointer->parent->type) &&
         (pointer->parent->kind == NODE_CAST || is_additive(pointer->parent->op)) &&
         !is_store(pointer->parent))
    pointer = pointer->parent;
  const struct node *user = pointer->parent;
  const struct function *function = user->kind == NODE_CALL ? user->function : NULL;
  bool has_slots = carrier->has_slots && !varies(tracer, pointer);
  if (has_slots && !is_row && shifts_slots(pointer)) return false;
  if (is_store(user) || user->kind == NODE_DECLARE) return carry_target(tracer, user, has_slots);
  if (!function) return is_comparison(user->op) || user->op == OP_NOT || user->kind == NODE_IF;
  if (is_call_of(user, "free") || is_call_of(user, "posix_memalign")) return true;
  if (!has_slots && !is_for_all_parts(tracer, user, (struct loop){0})) return false;
  if (function->body && pointer->slot <= function->parameters.count)
    return carry(tracer, function->parameters.items[pointer->slot - 1], has_slots);
  return strstr(function->name, "memset") && !(has_slots && precedes_merge(tracer, carrier, user));
}

/* The memory may have other names, from which the pointer was made. */
static const struct node *unknown_origin(struct tracer *tracer, const struct carrier *carrier) {
  const struct variable *variable = carrier->variable;
  node_list values = values_of(tracer->loop->unit, variable);
  EACH (value, values) {
    const struct node *origin = without_casts(*value);
    if (!origin || origin->kind == NODE_LIST || is_null_pointer(*value)) continue;
    if (origin->kind == NODE_CALL && call_kind(origin) == CALL_FOREIGN) continue;
    if (!carry(tracer, base_of_buffer(origin), carrier->has_slots || varies(tracer, origin)))
      return origin;
  }
  return NULL;
}

/* Once the slots are merged into the first, the others still hold their parts. */
static bool is_total(const struct tracer *tracer, const struct node *lvalue) {
  const struct node *merge = map_get(&tracer->totals, root_of(lvalue));
  if (!merge || offset_of(lvalue) <= offset_of(merge)) return false;
  const struct node *total = first_subscript(child(merge, 0)), *used = first_subscript(lvalue);
  return !varies(tracer, used) && (!total || !total->is_constant || same_expression(total, used));
}

static bool follow_part(struct tracer *tracer, const struct carrier *carrier,
                        const struct node *lvalue, struct loop slots) {
  const struct node *use = use_of(lvalue);
  const struct update *own = update_of(lvalue);
  bool is_others = carrier->has_slots && !varies(tracer, first_subscript(lvalue));
  if ((is_others && !slots.node) || !is_for_all_parts(tracer, lvalue, slots)) return false;
  if (use->kind == NODE_ASSIGN) return !is_others || !precedes_merge(tracer, carrier, use);
  if (is_others && !visits_all_slots(tracer, carrier, lvalue, slots)) return false;
  if (use->kind == NODE_UPDATE)
    return own && !truncates(use) && !is_weight(tracer, child(use, 1), slots) &&
           (use->op == OP_MULTIPLY || (use->op == OP_DIVIDE && !is_integer(use->type)));
  return tracer->only_selects ? follow_selection(tracer, lvalue, slots)
                              : follow_term(tracer, carrier, lvalue, slots);
}

static bool follow_mention(struct tracer *tracer, const struct carrier *carrier,
                           const struct node *mention) {
  const struct node *lvalue = full_lvalue(mention), *use = use_of(lvalue);
  const struct update *own = update_of(lvalue);
  if (use->type && is_pointer(use->type))
    return is_store(use) || is_total(tracer, lvalue) || follow_pointer(tracer, carrier, use);
  if (is_total(tracer, lvalue) || !may_follow(tracer->loop, mention)) return true;
  if (own && own->has_op && uses_operator(tracer, own->op) && !truncates(use)) return true;
  return follow_part(tracer, carrier, lvalue,
                     carrier->has_slots ? slot_loop(tracer, lvalue) : (struct loop){0});
}

/* The loop's own updates. */

static bool adds_one_at_most(const struct update *update) {
  const struct node *amount = update->operands.count ? bare(update->operands.items[0]) : NULL;
  return !update->subtracts && update->operands.count <= 1 &&
         (!amount || has_value(amount, 1) || is_comparison(amount->op));
}

/* Then the sum is at most the number of iterations, which an `int` index bounds. */
static bool only_counts(const struct construct *loop, const struct update *update) {
  for (const struct node *node = update->node; node != loop->statement; node = node->parent)
    if (may_repeat(node)) return false;
  return loop->nest.loops.items[0].bits <= 8 * update->object->type->size &&
         adds_one_at_most(update);
}

static bool note_update(struct tracer *tracer, const struct update *update) {
  const struct type *type = update->object->type;
  if (update->has_op) {
    tracer->operators |= 1U << update->op;
    tracer->only_selects &=
        is_extreme(update) || has_op(update, REDUCE_ALL) || has_op(update, REDUCE_ANY);
    tracer->may_overflow |= has_op(update, REDUCE_ADD) && is_integer(type) &&
                            type->size < sizeof(long) && !only_counts(tracer->loop, update);
    tracer->never_falls &= adds_one_at_most(update);
  } else {
    tracer->flag = update->operands.items[0];
  }
  if (update->companion) tracer->place = root_of(child(update->companion, 0));
  return carry_lvalue(tracer, update->object, false) &&
         (!update->companion || carry_lvalue(tracer, child(update->companion, 0), false));
}

static bool is_reduced_otherwise(const struct tracer *tracer, const struct variable *variable) {
  const struct construct *region = region_of(tracer->loop);
  const char *name = region ? reduction_operator(region, variable) : "";
  for (enum reduce_operator op = REDUCE_ADD; op <= REDUCE_ANY; op++)
    if (op != REDUCE_CUSTOM && strcmp(*name == '-' ? "+" : name, operator_name(op)) == 0)
      return !merges_alike(tracer, op);
  return false;
}

/* As by `copyprivate`. */
static bool is_broadcast(const struct tracer *tracer, const struct variable *variable) {
  EACH (each, tracer->all)
    if ((*each)->function == tracer->loop->function &&
        item_naming(*each, OMP_COPYPRIVATE, variable))
      return true;
  return false;
}

const struct node *unmerged_use(const struct construct *loop, const struct variable *variable,
                                construct_list all) {
  struct tracer tracer = {.loop = loop, .all = all, .only_selects = true, .never_falls = true};
  node_list updated = mentions_in(variable, loop->range);
  EACH (mention, updated)
    if (!note_update(&tracer, update_of(full_lvalue(*mention)))) return *mention;
  for (size_t i = 0; i < tracer.carriers.count; i++) {
    const struct carrier carrier = tracer.carriers.items[i];
    const struct node *origin =
        is_pointer(carrier.variable->type) ? unknown_origin(&tracer, &carrier) : NULL;
    if (origin) return origin;
    if (is_reduced_otherwise(&tracer, carrier.variable) ||
        (!is_pointer(carrier.variable->type) && is_broadcast(&tracer, carrier.variable)))
      return updated.items[0];
    node_list mentions = mentions_in(carrier.variable, scope_of(loop, carrier.variable));
    EACH (mention, mentions)
      if (!in_range(loop->range, offset_of(*mention)) &&
          !follow_mention(&tracer, &carrier, *mention))
        return *mention;
  }
  return NULL;
}
