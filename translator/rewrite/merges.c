/* Whether the sums that the threads keep for themselves serve only to make a total.
 *
 * A kernel leaves the whole sum with thread 0. That shows in code that takes each thread's sum for
 * that of its own share of the iterations, as a parallel prefix sum or a radix sort does. So this
 * follows the partial results from variable to variable, until each is merged: under `critical` or
 * `atomic`, or by a loop over the threads' slots of a shared buffer. Any other use counts against
 * the kernel. */
#include "check/rules.h"
#include "constructs.h"

#include <string.h>

/* A variable that holds partial results, or points to them. */
struct carrier {
  const struct variable *variable;
  bool has_slots;          /* it is shared, and its first subscript tells the thread */
  const struct node *slot; /* such a subscript, if one is known */
};

struct tracer {
  const struct construct *loop;
  construct_list all;
  unsigned operators;      /* a bit for each that the loop uses */
  bool only_selects;       /* extremes and flags, which may be merged in any form */
  bool may_overflow;       /* all of the sum may not fit a type that holds each thread's part */
  bool never_falls;        /* a sum has no negative terms */
  const struct node *flag; /* the value that the loop sets */
  const struct variable *place; /* the index that goes with an extreme */
  LIST(struct carrier) carriers;
  struct map totals; /* by buffer: the update that merges its slots into one of them */
};

static bool is_carried(const struct tracer *tracer, const struct variable *variable) {
  EACH (known, tracer->carriers)
    if (known->variable == variable) return true;
  return false;
}

static bool carry(struct tracer *tracer, const struct variable *variable, bool has_slots) {
  if (variable && !is_carried(tracer, variable))
    *APPEND(tracer->carriers) = (struct carrier){variable, has_slots, NULL};
  return variable != NULL;
}

static bool names(const struct node *code, const struct variable *variable) {
  return variable && code && mentions_in(variable, code->range).count;
}

static bool uses_operator(const struct tracer *tracer, enum reduce_operator op) {
  return tracer->operators & 1U << op;
}

/* What is the same for each thread's part. */

enum { MOST_STEPS = 4 }; /* from a variable to those that its value is made of */

static bool is_alike(const struct tracer *tracer, const struct node *code, struct loop slots,
                     int steps);

static bool has_alike_trips(const struct tracer *tracer, const struct node *node, struct loop slots,
                            int steps) {
  struct loop loop;
  return node->kind == NODE_FOR && read_loop(node, &loop, NULL) &&
         is_alike(tracer, loop.first, slots, steps) && is_alike(tracer, loop.bound, slots, steps) &&
         is_alike(tracer, loop.step_size, slots, steps);
}

/* Whether it may have another value for the next slot, or in another thread. */
static bool has_many_values(const struct tracer *tracer, const struct variable *variable,
                            struct loop slots) {
  if (slots.node)
    return in_range(slots.node->range, variable->offset) ||
           is_changed_in(variable, slots.node->range);
  return is_threads_own(tracer->loop, variable) ||
         (is_local(variable) && variable->function != tracer->loop->function);
}

static bool is_dealt_out(const struct tracer *tracer, const struct node *statement) {
  const omp_constructs for_all = OMP_SET(OMP_CRITICAL) | OMP_SET(OMP_ATOMIC) | OMP_SET(OMP_SIMD);
  EACH (each, tracer->all)
    if ((*each)->statement == statement && (*each)->names & ~for_all) return true;
  return false;
}

/* Whether every thread that comes to the mention also stores the value, if it stands earlier. */
static bool is_stored_by_all(const struct tracer *tracer, const struct node *value,
                             const struct node *mention) {
  const struct node *statement = value->parent->parent;
  return statement && !statement->type && is_kind(statement->parent, NODE_BLOCK) &&
         is_inside(mention, statement->parent) && !is_dealt_out(tracer, statement);
}

static bool is_alike_variable(const struct tracer *tracer, const struct node *mention,
                              struct loop slots, int steps) {
  const struct variable *variable = mention->variable;
  if (variable == slots.index || steps > MOST_STEPS) return false;
  if (!has_many_values(tracer, variable, slots)) return true;
  struct loop outer;
  for (const struct node *node = mention; node; node = node->parent)
    if (node->kind == NODE_FOR && read_loop(node, &outer, NULL) && outer.index == variable)
      return has_alike_trips(tracer, node, slots, steps + 1);
  node_list values = values_of(tracer->loop->unit, variable);
  EACH (value, values)
    if (!*value || !is_alike(tracer, *value, slots, steps + 1)) return false;
  values = stored_values(variable);
  EACH (value, values)
    if (values.count > 1 && !is_stored_by_all(tracer, *value, mention)) return false;
  return !is_per_thread(variable);
}

static bool is_part(const struct tracer *tracer, const struct node *value) {
  value = bare(value);
  return value->is_lvalue && is_carried(tracer, root_of(value));
}

static bool asks_team_size(const struct node *node) {
  return is_call_of(node, "omp_get_num_threads") || is_call_of(node, "omp_get_max_threads");
}

/* Partial results, and comparisons of them, are judged where the tracer comes to them. */
static bool is_alike(const struct tracer *tracer, const struct node *code, struct loop slots,
                     int steps) {
  if (!code || asks_team_size(code)) return true;
  if (is_part(tracer, code) ||
      (code->kind == NODE_BINARY && is_comparison(code->op) &&
       (is_part(tracer, child(code, 0)) || is_part(tracer, child(code, 1)))))
    return true;
  if (code->kind == NODE_VARIABLE) return is_alike_variable(tracer, code, slots, steps);
  if (is_store(code) || (code->kind == NODE_CALL && !calls_library(code))) return false;
  EACH_CHILD (part, code)
    if (!is_alike(tracer, part, slots, steps)) return false;
  return true;
}

bool is_alike_in_all_threads(const struct construct *loop, construct_list all,
                             const struct node *value) {
  return is_alike(&(struct tracer){.loop = loop, .all = all}, value, (struct loop){0}, 0);
}

static bool is_one_place(const struct tracer *tracer, const struct node *target,
                         struct loop slots) {
  for (; target; target = step_back(target))
    if (target->kind == NODE_ELEMENT && !is_alike(tracer, child(target, 1), slots, 0)) return false;
  return true;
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

/* The loop that takes an lvalue from slot to slot. Its node is null if there is none. */
static struct loop slot_loop(const struct tracer *tracer, const struct node *lvalue) {
  const struct node *subscript = first_subscript(lvalue);
  struct loop found = {0}, each;
  if (varies(tracer, subscript)) return found;
  for (const struct node *node = lvalue; node; node = node->parent)
    if (node->kind == NODE_FOR && read_loop(node, &each, NULL) && names(subscript, each.index) &&
        (!found.node || is_scaled(subscript, each.index)))
      found = each;
  return found;
}

/* Whether the subscript is `number`, `number * length` or that and an offset, with no shift. */
static bool numbers_slots(const struct node *subscript) {
  subscript = without_casts(subscript);
  if (is_binary(subscript, OP_ADD))
    return is_binary(without_casts(child(subscript, 0)), OP_MULTIPLY) ||
           is_binary(without_casts(child(subscript, 1)), OP_MULTIPLY);
  return is_binary(subscript, OP_MULTIPLY) || named_variable(subscript) ||
         is_thread_number(subscript);
}

static const struct node *product_in(const struct node *subscript) {
  EACH_NODE (node, subscript)
    if (is_binary(node, OP_MULTIPLY)) return node;
  return NULL;
}

static bool have_one_stride(const struct node *a, const struct node *b) {
  const struct node *first = product_in(a), *second = product_in(b);
  for (size_t sides = 0; first && second && sides < 4; sides++)
    if (same_expression(child(first, sides % 2), child(second, sides / 2))) return true;
  return !first && !second;
}

static bool is_in_team(const struct tracer *tracer, const struct node *node) {
  EACH (each, tracer->all)
    if (is_named(*each, OMP_PARALLEL) && in_range((*each)->range, offset_of(node))) return true;
  return !region_of(tracer->loop) && in_range(tracer->loop->function->range, offset_of(node));
}

static bool is_always_asked_for(const struct unit *unit, const struct node *count) {
  bool is_asked = false;
  EACH (function, unit->functions)
    EACH_NODE (node, (*function)->body) {
      if (!is_call_of(node, "omp_set_num_threads")) continue;
      if (!same_expression(argument(node, 0), count)) return false;
      is_asked = true;
    }
  return is_asked;
}

/* Code that also builds without OpenMP may first set it to 0 or 1. */
static bool is_team_size(const struct tracer *tracer, const struct node *count, int steps) {
  const struct construct *region = region_of(tracer->loop);
  const struct unit *unit = tracer->loop->unit;
  count = without_casts(count);
  if (is_call_of(count, "omp_get_num_threads")) return is_in_team(tracer, count);
  if (region && clause_of(region, OMP_NUM_THREADS)
          ? clause_says(region, OMP_NUM_THREADS, code_of(unit, count))
          : asks_team_size(count) || is_always_asked_for(unit, count))
    return true;
  if (!named_variable(count) || steps > MOST_STEPS) return false;
  node_list values = values_of(unit, named_variable(count));
  bool is_size = false;
  EACH (value, values) {
    if (has_value(*value, 0) || has_value(*value, 1)) continue;
    if (!*value || !is_team_size(tracer, *value, steps + 1)) return false;
    is_size = true;
  }
  return is_size;
}

static bool is_length_of(const struct variable *buffer, const struct node *count) {
  const struct type *type = buffer->type;
  if (is_array(type))
    return type->element->size && has_value(count, type->size / type->element->size);
  node_list factors = allocated_bytes(sole_value(buffer));
  return factors.count == 2 && same_expression(factors.items[0], count) &&
         has_value(factors.items[1], type->element->size);
}

/* The first slot may be left out only where the others are merged into it. */
static bool visits_all_slots(const struct tracer *tracer, const struct carrier *carrier,
                             const struct node *lvalue, struct loop slots) {
  const struct node *subscript = first_subscript(lvalue);
  bool is_in_place = false;
  EACH_NODE (node, slots.node)
    is_in_place |= is_store(node) && root_of(child(node, 0)) == root_of(lvalue) &&
                   !names(first_subscript(child(node, 0)), slots.index);
  return slots.step == 1 && slots.relation == BELOW && has_value(slots.first, is_in_place) &&
         numbers_slots(subscript) &&
         (!carrier->slot || have_one_stride(carrier->slot, subscript)) &&
         (is_team_size(tracer, slots.bound, 0) || is_length_of(root_of(lvalue), slots.bound)) &&
         !has_crossing_jump(child(slots.node, LOOP_BODY));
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

static bool may_be_jumped_over(const struct tracer *tracer, const struct node *statement) {
  EACH_CHILD (earlier, statement->parent)
    if (earlier->slot < statement->slot && has_crossing_jump(earlier) &&
        (offset_of(earlier) > tracer->loop->range.begin ||
         !is_inside(tracer->loop->statement, statement->parent)))
      return true;
  return false;
}

/* Whether its parent runs it as often for one thread's part as for another's. */
static bool runs_evenly(const struct tracer *tracer, const struct node *node, struct loop slots) {
  const struct node *parent = node->parent;
  if (!slots.node && is_dealt_out(tracer, node)) return false;
  if (parent->kind == NODE_BLOCK) return !may_be_jumped_over(tracer, node);
  if (may_repeat(parent)) return parent == slots.node || has_alike_trips(tracer, parent, slots, 0);
  bool chooses = parent->kind == NODE_IF || parent->kind == NODE_SWITCH ||
                 parent->kind == NODE_CHOICE || is_logical(parent->op);
  return !chooses || !node->slot || is_alike(tracer, child(parent, 0), slots, 0);
}

/* Otherwise some threads' parts would be left out, or count twice. */
static bool is_for_all_parts(const struct tracer *tracer, const struct node *node,
                             struct loop slots) {
  for (; node->parent && node != slots.node &&
         (slots.node || !is_inside(tracer->loop->statement, node));
       node = node->parent)
    if (!runs_evenly(tracer, node, slots)) return false;
  return true;
}

static const struct node *statement_round(const struct node *node) {
  while (node->type) node = node->parent;
  return node;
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
  if (!is_store(store) || !is_discarded(store)) return false;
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
    return own && !is_weight(tracer, child(use, 1), slots) &&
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
  if (own && own->has_op && uses_operator(tracer, own->op)) return true;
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
