/* Whether code treats the parts of all threads alike, and comes to each of them once. */
#include "parts.h"

#include "check/rules.h"

/* What is the same for each thread's part. */

enum { MOST_STEPS = 4 }; /* from a variable to those that its value is made of */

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

bool is_part(const struct tracer *tracer, const struct node *value) {
  value = bare(value);
  return value->is_lvalue && is_carried(tracer, root_of(value));
}

static bool asks_team_size(const struct node *node) {
  return is_call_of(node, "omp_get_num_threads") || is_call_of(node, "omp_get_max_threads");
}

bool is_alike(const struct tracer *tracer, const struct node *code, struct loop slots, int steps) {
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

bool is_one_place(const struct tracer *tracer, const struct node *target, struct loop slots) {
  for (; target; target = step_back(target))
    if (target->kind == NODE_ELEMENT && !is_alike(tracer, child(target, 1), slots, 0)) return false;
  return true;
}

/* Slots. */

const struct node *first_subscript(const struct node *lvalue) {
  const struct node *first = NULL;
  for (; lvalue; lvalue = step_back(lvalue))
    if (lvalue->kind == NODE_ELEMENT && child(lvalue, 1)) first = child(lvalue, 1);
  return first;
}

bool varies(const struct tracer *tracer, const struct node *code) {
  return code && depends_on_thread(tracer->loop, tracer->all, code);
}

static bool is_scaled(const struct node *subscript, const struct variable *index) {
  EACH_NODE (node, subscript)
    if (is_binary(node, OP_MULTIPLY) && names(node, index)) return true;
  return false;
}

struct loop slot_loop(const struct tracer *tracer, const struct node *lvalue) {
  const struct node *subscript = first_subscript(lvalue);
  struct loop found = {0}, each;
  if (varies(tracer, subscript)) return found;
  for (const struct node *node = lvalue; node; node = node->parent)
    if (node->kind == NODE_FOR && read_loop(node, &each, NULL) && names(subscript, each.index) &&
        (!found.node || is_scaled(subscript, each.index)))
      found = each;
  return found;
}

bool numbers_slots(const struct node *subscript) {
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

bool visits_all_slots(const struct tracer *tracer, const struct carrier *carrier,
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

const struct node *exclusive_part(const struct tracer *tracer, const struct node *node) {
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

bool is_for_all_parts(const struct tracer *tracer, const struct node *node, struct loop slots) {
  for (; node->parent && node != slots.node &&
         (slots.node || !is_inside(tracer->loop->statement, node));
       node = node->parent)
    if (!runs_evenly(tracer, node, slots)) return false;
  return true;
}

const struct node *statement_round(const struct node *node) {
  while (node->type) node = node->parent;
  return node;
}
