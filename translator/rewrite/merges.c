/* Whether the sums that the threads keep for themselves serve only to make a total.
 *
 * A kernel leaves the whole sum with thread 0. That shows in code that takes each thread's sum for
 * that of its own share of the iterations, as a parallel prefix sum or a radix sort does. So this
 * follows the partial results from variable to variable, until each is merged: under `critical` or
 * `atomic`, or by a loop over the threads' slots of a shared buffer. Any other use counts against
 * the kernel. */
#include "constructs.h"

#include <string.h>

/* A variable that holds partial results, or points to them. */
struct carrier {
  const struct variable *variable;
  bool has_slots; /* it is shared, and its first subscript tells the thread */
};

struct tracer {
  const struct construct *loop;
  construct_list all;
  unsigned operators; /* a bit for each that the loop uses */
  bool only_selects;  /* extremes and flags, which may be merged in any form */
  bool may_overflow;  /* all of the sum may not fit a type that holds each thread's part */
  LIST(struct carrier) carriers;
  struct map totals; /* by buffer: the update that merges its slots into one of them */
};

static bool carry(struct tracer *tracer, const struct variable *variable, bool has_slots) {
  EACH (known, tracer->carriers)
    if (known->variable == variable) return true;
  if (variable) *APPEND(tracer->carriers) = (struct carrier){variable, has_slots};
  return variable != NULL;
}

static bool names(const struct node *code, const struct variable *variable) {
  return variable && code && mentions_in(variable, code->range).count;
}

/* Slots. */

static const struct node *first_subscript(const struct node *lvalue) {
  const struct node *first = NULL;
  for (; lvalue; lvalue = step_back(lvalue))
    if (lvalue->kind == NODE_ELEMENT && child(lvalue, 1)) first = child(lvalue, 1);
  return first;
}

static bool varies(const struct tracer *tracer, const struct node *code) {
  return code && depends_on_thread(tracer->loop, tracer->all, code);
}

static bool is_scaled(const struct node *subscript, const struct variable *index) {
  EACH_NODE (node, subscript)
    if (is_binary(node, OP_MULTIPLY) && names(node, index)) return true;
  return false;
}

/* A loop that stops at some thread's number makes a prefix, and no total. */
static bool has_fixed_bounds(const struct tracer *tracer, const struct loop *slots) {
  struct loop outer;
  for (const struct node *node = slots->node->parent; node; node = node->parent)
    if (node->kind == NODE_FOR && read_loop(node, &outer, NULL) &&
        (names(slots->first, outer.index) || names(slots->bound, outer.index)))
      return false;
  return !varies(tracer, slots->first) && !varies(tracer, slots->bound);
}

/* The loop that takes an lvalue through all threads' slots. Its node is null if there is none. */
static struct loop slot_loop(const struct tracer *tracer, const struct node *lvalue) {
  const struct node *subscript = first_subscript(lvalue);
  struct loop found = {0}, each;
  if (varies(tracer, subscript)) return found;
  for (const struct node *node = lvalue; node; node = node->parent)
    if (node->kind == NODE_FOR && read_loop(node, &each, NULL) && names(subscript, each.index) &&
        (!found.node || is_scaled(subscript, each.index)))
      found = each;
  return found.node && has_fixed_bounds(tracer, &found) ? found : (struct loop){0};
}

/* That is right only where the others are merged into it. */
static bool skips_first_slot(const struct carrier *carrier, struct loop slots) {
  EACH_NODE (node, slots.node)
    if (is_store(node) && root_of(child(node, 0)) == carrier->variable) return false;
  return counts_up(&slots) && has_value(slots.first, 1);
}

/* Where threads take turns. */

static const struct node *exclusive_part(const struct tracer *tracer, const struct node *node) {
  for (; node; node = node->parent) {
    if (is_directive(node, DIRECTIVE_ATOMIC)) return node;
    EACH (each, tracer->all)
      if (is_named(*each, OMP_CRITICAL) && (*each)->statement == node) return node;
  }
  return NULL;
}

/* Whether some threads skip it, whose parts would then be left out. */
static bool is_for_some_threads(const struct tracer *tracer, const struct node *node) {
  for (; node && !is_inside(tracer->loop->statement, node); node = node->parent) {
    if (node->kind == NODE_IF && varies(tracer, child(node, 0))) return true;
    EACH (each, tracer->all)
      if ((is_named(*each, OMP_MASKED) || is_named(*each, OMP_SINGLE)) &&
          (*each)->statement == node)
        return true;
  }
  return false;
}

static const struct node *statement_round(const struct node *node) {
  while (node->type) node = node->parent;
  return node;
}

/* As in `if (mine > 0) busy++`. */
static bool counts_threads(const struct node *code) {
  EACH_NODE (node, code) {
    const struct update *update = is_store(node) ? match_update(node) : NULL;
    if (update && has_op(update, REDUCE_ADD) &&
        (!update->operands.count || update->operands.items[0]->is_constant))
      return true;
  }
  return false;
}

static bool is_zero(const struct node *value) {
  return has_value(value, 0) ||
         (value->is_constant && is_floating(value->type) && value->number.real == 0);
}

static bool is_tested_for_zero(const struct node *lvalue) {
  const struct node *user = user_of(lvalue);
  if (!is_comparison(user->op)) return user->kind == NODE_IF || is_logical(user->op);
  return is_zero(bare(child(user, 0))) || is_zero(bare(child(user, 1)));
}

/* As in `if (mine > 0)` before an `atomic`, which only saves work. */
static bool guards_merge(const struct tracer *tracer, const struct node *lvalue) {
  const struct node *branch = statement_round(lvalue);
  if (branch->kind != NODE_IF || child(branch, 2) || counts_threads(child(branch, 1)) ||
      (!tracer->only_selects && !is_tested_for_zero(lvalue)))
    return false;
  const struct node *only = only_statement(child(branch, 1)), *store = expression_of(only);
  return exclusive_part(tracer, only) ||
         (tracer->only_selects && store->kind == NODE_ASSIGN && child(store, 1)->is_constant);
}

/* Reads. */

static bool carry_target(struct tracer *tracer, const struct node *store, bool has_slots) {
  if (store->kind == NODE_DECLARE) return carry(tracer, store->variable, has_slots);
  const struct node *target = child(store, 0);
  return carry(tracer, root_of(target), has_slots || varies(tracer, first_subscript(target)));
}

static bool uses_operator(const struct tracer *tracer, enum reduce_operator op) {
  return tracer->operators & 1U << op;
}

/* Flags may be merged by any operator to which it is all one how many threads have set theirs. */
static bool merges_alike(const struct tracer *tracer, enum reduce_operator op) {
  return uses_operator(tracer, op) ||
         (tracer->only_selects && !uses_operator(tracer, REDUCE_MIN) &&
          !uses_operator(tracer, REDUCE_MAX) && op != REDUCE_ADD && op != REDUCE_XOR);
}

/* A guarded minimum may only break a tie. */
static bool merges_otherwise(const struct tracer *tracer, const struct node *node,
                             const struct node *lvalue) {
  const struct update *update = match_update(node);
  if (!update || !update->has_op || update->is_guarded) return false;
  EACH (operand, update->operands)
    if (is_inside(lvalue, *operand) && !merges_alike(tracer, update->op)) return true;
  return false;
}

static bool follow_selection(struct tracer *tracer, const struct node *lvalue, struct loop slots) {
  const struct node *merge = slots.node ? slots.node : exclusive_part(tracer, lvalue);
  const struct node *code = merge ? merge : statement_round(lvalue);
  if (!merge && code->kind != NODE_IF && code->kind != NODE_EVALUATE && code->kind != NODE_DECLARE)
    return false;
  EACH_NODE (node, code) {
    bool is_kept = is_store(node) || node->kind == NODE_DECLARE;
    if (node->kind == NODE_CALL && !calls_library(node) && !is_thread_number(node)) return false;
    if (is_store(node) && names(first_subscript(child(node, 0)), slots.index)) return false;
    if (merges_otherwise(tracer, node, lvalue)) return false;
    bool is_merged = merge && !(is_store(node) && varies(tracer, child(node, 0)));
    if (is_kept && !is_merged && !carry_target(tracer, node, false)) return false;
  }
  return true;
}

/* Whether each thread's part would get another factor. */
static bool is_weight(const struct tracer *tracer, const struct node *factor, struct loop slots) {
  return varies(tracer, factor) || names(factor, slots.index);
}

/* Whether the results of the operand's user can be merged in place of the operands. */
static bool distributes(const struct tracer *tracer, const struct node *operand,
                        const struct variable *partial, struct loop slots) {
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
    return uses_operator(tracer, REDUCE_MULTIPLY) ||
           (adds && !names(other, partial) && !is_weight(tracer, other, slots));
  case OP_DIVIDE:
    return adds && !operand->slot && !is_integer(to) && !is_weight(tracer, other, slots);
  case OP_AND: return uses_operator(tracer, REDUCE_AND);
  case OP_OR: return uses_operator(tracer, REDUCE_OR);
  case OP_XOR: return uses_operator(tracer, REDUCE_XOR);
  default: return false;
  }
}

/* As in `start = total; total += mine`. */
static bool shows_running_total(const struct node *code, const struct node *target) {
  EACH_NODE (node, code)
    if (node->kind == NODE_LOAD && same_expression(child(node, 0), target) &&
        !update_of(child(node, 0)))
      return true;
  return false;
}

static bool follow_term(struct tracer *tracer, const struct carrier *carrier,
                        const struct node *lvalue, struct loop slots) {
  const struct node *term = use_of(lvalue);
  while (distributes(tracer, term, carrier->variable, slots)) term = term->parent;
  const struct node *store = term->parent;
  if (store->kind == NODE_DECLARE) return carry_target(tracer, store, false);
  if (!is_store(store) || !is_discarded(store)) return false;
  const struct node *target = child(store, 0);
  const struct update *update = match_update(store);
  bool gathers = update && update->has_op && uses_operator(tracer, update->op);
  bool is_over_slots = slots.node && !names(target, slots.index);
  const struct node *merge = is_over_slots ? slots.node : exclusive_part(tracer, lvalue);
  bool is_in_place = root_of(target) == carrier->variable;
  if (gathers && merge && !varies(tracer, target)) {
    if (is_in_place) map_put(&tracer->totals, carrier->variable, (void *)store);
    return !shows_running_total(merge, target);
  }
  if (is_in_place && carrier->has_slots) return false;
  return (gathers || store->kind == NODE_ASSIGN) && carry_target(tracer, store, slots.node);
}

/* Pointers. */

static bool follow_pointer(struct tracer *tracer, const struct carrier *carrier,
                           const struct node *pointer) {
  while (pointer->parent->type && is_pointer(pointer->parent->type) &&
         (pointer->parent->kind == NODE_CAST || is_additive(pointer->parent->op)) &&
         !is_store(pointer->parent))
    pointer = pointer->parent;
  const struct node *user = pointer->parent;
  bool has_slots = carrier->has_slots && !varies(tracer, pointer);
  if (is_store(user) || user->kind == NODE_DECLARE) return carry_target(tracer, user, has_slots);
  if (user->kind != NODE_CALL)
    return is_comparison(user->op) || user->op == OP_NOT || user->kind == NODE_IF;
  const struct function *function = user->function;
  if (function && function->body && pointer->slot <= function->parameters.count)
    return carry(tracer, function->parameters.items[pointer->slot - 1], has_slots);
  return function && (strstr(function->name, "memset") || strcmp(function->name, "free") == 0 ||
                      strcmp(function->name, "posix_memalign") == 0);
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

static bool follow_mention(struct tracer *tracer, const struct carrier *carrier,
                           const struct node *mention) {
  const struct node *lvalue = full_lvalue(mention), *use = use_of(lvalue);
  const struct node *total = map_get(&tracer->totals, carrier->variable);
  const struct update *own = update_of(lvalue);
  if (use->kind == NODE_ASSIGN || (is_store(use) && is_pointer(use->type))) return true;
  if (total && offset_of(mention) > offset_of(total)) return true;
  if (use->type && is_pointer(use->type)) return follow_pointer(tracer, carrier, use);
  if (!may_follow(tracer->loop, mention)) return true;
  if (own && own->has_op && uses_operator(tracer, own->op)) return true;
  if (use->kind == NODE_UPDATE)
    return own && !varies(tracer, child(use, 1)) &&
           (use->op == OP_MULTIPLY || (use->op == OP_DIVIDE && !is_integer(use->type)));
  if (guards_merge(tracer, lvalue)) return true;
  struct loop slots = carrier->has_slots ? slot_loop(tracer, lvalue) : (struct loop){0};
  if (carrier->has_slots && !slots.node && !varies(tracer, first_subscript(lvalue))) return false;
  if (slots.node ? skips_first_slot(carrier, slots) : is_for_some_threads(tracer, lvalue))
    return false;
  return tracer->only_selects ? follow_selection(tracer, lvalue, slots)
                              : follow_term(tracer, carrier, lvalue, slots);
}

/* The loop's own updates. */

/* Then the sum is at most the number of iterations, which an `int` index bounds. */
static bool only_counts(const struct construct *loop, const struct update *update) {
  const struct node *amount = update->operands.count ? bare(update->operands.items[0]) : NULL;
  for (const struct node *node = update->node; node != loop->statement; node = node->parent)
    if (may_repeat(node)) return false;
  return loop->nest.loops.items[0].bits <= 8 * update->object->type->size &&
         (!amount || has_value(amount, 1) || is_comparison(amount->op));
}

static void note_update(struct tracer *tracer, const struct update *update) {
  const struct type *type = update->object->type;
  if (!update->has_op) return;
  tracer->operators |= 1U << update->op;
  tracer->only_selects &=
      is_extreme(update) || has_op(update, REDUCE_ALL) || has_op(update, REDUCE_ANY);
  tracer->may_overflow |= has_op(update, REDUCE_ADD) && is_integer(type) &&
                          type->size < sizeof(long) && !only_counts(tracer->loop, update);
}

static bool is_reduced_otherwise(const struct tracer *tracer, const struct variable *variable) {
  const struct construct *region = region_of(tracer->loop);
  const char *name = region ? reduction_operator(region, variable) : "";
  for (enum reduce_operator op = REDUCE_ADD; op <= REDUCE_ANY; op++)
    if (op != REDUCE_CUSTOM && strcmp(*name == '-' ? "+" : name, operator_name(op)) == 0)
      return !merges_alike(tracer, op);
  return false;
}

const struct node *unmerged_use(const struct construct *loop, const struct variable *variable,
                                construct_list all) {
  struct tracer tracer = {.loop = loop, .all = all, .only_selects = true};
  node_list updated = mentions_in(variable, loop->range);
  EACH (mention, updated) note_update(&tracer, update_of(full_lvalue(*mention)));
  carry(&tracer, variable, varies(&tracer, first_subscript(full_lvalue(updated.items[0]))));
  for (size_t i = 0; i < tracer.carriers.count; i++) {
    const struct carrier carrier = tracer.carriers.items[i];
    const struct node *origin =
        is_pointer(carrier.variable->type) ? unknown_origin(&tracer, &carrier) : NULL;
    if (origin) return origin;
    if (is_reduced_otherwise(&tracer, carrier.variable)) return updated.items[0];
    node_list mentions = mentions_in(carrier.variable, scope_of(loop, carrier.variable));
    EACH (mention, mentions)
      if (!in_range(loop->range, offset_of(*mention)) &&
          !follow_mention(&tracer, &carrier, *mention))
        return *mention;
  }
  return NULL;
}
