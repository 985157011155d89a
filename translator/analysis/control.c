/* Branches, loops and jumps.
 *
 * Where paths meet, a tracked variable that they left different gets a merge for its value, as with
 * the phi nodes of static single assignment. A loop gives one at its head to each variable that it
 * assigns, except to the index of a counted loop, which is a multiple of its counter. */
#include "walker.h"

void move_to(struct walker *walker, const struct scope *scope, const struct scope *skipped) {
  if (walker->position && walker->position->scope == scope && walker->position->skipped == skipped)
    return;
  struct position *position = NEW(struct position);
  *position = (struct position){scope, skipped};
  walker->position = position;
}

static struct scope *new_scope(struct walker *walker, int kind, const struct scope *outer,
                               const struct node *node) {
  struct scope *scope = NEW(struct scope);
  *scope = (struct scope){.kind = kind, .outer = outer, .node = node, .trips = -1, .number = -1};
  return *APPEND(walker->scopes) = scope;
}

struct scope *enter_scope(struct walker *walker, int kind, const struct node *node) {
  struct scope *scope = new_scope(walker, kind, walker->position->scope, node);
  move_to(walker, scope, walker->position->skipped);
  return scope;
}

static void leave_scope(struct walker *walker, const struct scope *scope) {
  move_to(walker, scope->outer, walker->position->skipped);
}

/* Branches. */

/* A very long condition is taken to. */
static bool tests_equality(const struct node *condition, bool holds) {
  size_t left = 200;
  EACH_NODE (node, condition)
    if (!left-- || is_binary(node, holds ? OP_EQUAL : OP_UNEQUAL) ||
        (node->kind == NODE_UNARY && node->op == OP_NOT))
      return true;
  return false;
}

/* The `x` of `x`, `x != 0`, `x > 0` and `... && x`. */
static const struct term *tested_against_zero(struct walker *walker, const struct node *condition) {
  while (is_binary(condition, OP_BOTH)) condition = child(condition, 1);
  if ((is_binary(condition, OP_UNEQUAL) || is_binary(condition, OP_GREATER)) &&
      is_null_pointer(child(condition, 1)))
    condition = child(condition, 0);
  const struct visit *visit = map_get(&walker->visits, condition);
  return visit ? visit->value.term : NULL;
}

static bool is_surely(struct value value, const struct type *type, bool truth) {
  if (!is_integer(type)) return false;
  return truth ? value.bounds.low > 0 || value.bounds.high < 0
               : !value.bounds.low && !value.bounds.high;
}

struct branch {
  struct value value;
  const struct position *position;
  const struct term *tested; /* as in its scope */
  bool holds;
  LIST(struct change) results; /* each variable with its last value in the branch */
};

/* Walks one side, and then takes back what it did to tracked variables. */
static struct branch walk_side(struct walker *walker, const struct node *node,
                               const struct node *side, struct value tested, bool holds) {
  const struct node *condition = child(node, 0);
  struct scope *scope = enter_scope(walker, SCOPE_BRANCH, node);
  scope->tested = is_surely(tested, condition->type, holds) ? NULL : tested.term;
  scope->is_never = is_surely(tested, condition->type, !holds);
  scope->holds = holds;
  scope->singles_out = tests_equality(condition, holds);
  scope->not_zero = holds ? tested_against_zero(walker, condition) : NULL;
  size_t mark = walker->changes.count;
  struct branch branch = {.position = walker->position, .tested = scope->tested, .holds = holds};
  branch.value = walk(walker, side);
  struct map seen = {0};
  while (walker->changes.count > mark) {
    struct change change = walker->changes.items[--walker->changes.count];
    if (set_add(&seen, change.binding))
      *APPEND(branch.results) = (struct change){change.binding, change.binding->value};
    change.binding->value = change.value;
  }
  leave_scope(walker, scope);
  return branch;
}

static struct value merge_values(struct walker *walker, const struct type *type, struct value a,
                                 struct value b, const struct position *position) {
  if (a.term == b.term)
    return (struct value){a.term, hull(a.bounds, b.bounds), a.location, a.is_alias,
                          a.wraps || b.wraps};
  struct atom *merge = new_merge(walker, type);
  add_incoming(merge, a.term, position);
  add_incoming(merge, b.term, position);
  struct value merged = atom_value(walker, merge, type);
  if (is_integer(type)) merged.bounds = hull(a.bounds, b.bounds);
  return merged;
}

/* `own` is the value on that side of the branch. */
static struct value merge_chosen(struct walker *walker, const struct type *type,
                                 const struct branch *side, struct value own, struct value other) {
  struct value merged = merge_values(walker, type, own, other, side->position);
  if (is_integer(type) &&
      picks_least(walker->terms, side->tested, side->holds ? own.term : other.term,
                  side->holds ? other.term : own.term))
    note_least(merged, type, own, other);
  return merged;
}

static void merge_sides(struct walker *walker, const struct branch sides[2]) {
  struct map others = {0}, done = {0};
  EACH (result, sides[1].results) map_put(&others, result->binding, result);
  for (int side = 0; side < 2; side++)
    EACH (result, sides[side].results) {
      struct binding *binding = result->binding;
      const struct change *other = side ? NULL : map_get(&others, binding);
      if (set_add(&done, binding))
        set_value(walker, binding,
                  merge_chosen(walker, binding->variable->type, &sides[side], result->value,
                               other ? other->value : binding->value));
    }
}

/* An `if`, a `?:`, an `&&` or an `||`. */
struct value walk_branch(struct walker *walker, const struct node *node) {
  bool logical = node->kind == NODE_BINARY;
  if (!live_child(node, 0)) {
    struct value taken = walk(walker, live_child(node, 1) ? child(node, 1) : live_child(node, 2));
    return logical ? operation_value(walker, node->op, node->type, taken, taken) : taken;
  }
  struct value tested = walk(walker, child(node, 0));
  struct branch sides[2] = {walk_side(walker, node, child(node, 1), tested, node->op != OP_EITHER)};
  if (!logical && child(node, 2)) sides[1] = walk_side(walker, node, child(node, 2), tested, false);
  merge_sides(walker, sides);
  if (logical && !is_floating(child(node, 0)->type) && !is_floating(child(node, 1)->type))
    return integer_operation(walker, node->op, walker->analysis->unit->types.long_type, tested,
                             sides[0].value);
  if (logical) return operation_value(walker, node->op, node->type, tested, sides[0].value);
  if (!node->type || is_void(node->type)) return tested;
  struct value value = merge_chosen(walker, node->type, &sides[0], sides[0].value, sides[1].value);
  value.location =
      merge_locations(walker->locations, sides[0].value.location, sides[1].value.location);
  return value;
}

/* Loops and switches. */

static void open_merge(struct walker *walker, struct jump_target *target, struct binding *binding) {
  const struct type *type = binding->variable->type;
  struct open_merge *open = NEW(struct open_merge);
  *open = (struct open_merge){new_merge(walker, type), binding->merges};
  open->atom->loop = target->scope->kind == SCOPE_LOOP ? target->scope : NULL;
  add_incoming(open->atom, binding->value.term, NULL);
  set_value(walker, binding, atom_value(walker, open->atom, type));
  binding->merges = open;
  *APPEND(target->assigned) = binding;
}

/* Returns whether the body assigns `index`, which may be null. */
static bool open_merges(struct walker *walker, struct jump_target *target, const struct node *node,
                        const struct variable *index) {
  struct map seen = {0};
  bool assigns_index = false;
  EACH_CHILD (part, node) {
    if (is_loop(node) && part->slot == LOOP_START) continue;
    EACH_NODE (inner, part) {
      struct variable *variable = is_store(inner) ? named_variable(child(inner, 0)) : NULL;
      if (!variable || in_range(part->range, variable->offset)) continue;
      assigns_index |= variable == index && part->slot != LOOP_STEP;
      struct binding *binding = binding_of(walker, variable);
      if (binding->is_tracked && set_add(&seen, binding)) open_merge(walker, target, binding);
    }
  }
  return assigns_index;
}

/* Control comes here from any place in the statement. */
static void forget_values(struct walker *walker, const struct jump_target *target) {
  EACH (binding, target->assigned) {
    struct atom *merge = (*binding)->merges->atom;
    *APPEND(walker->changes) = (struct change){*binding, (*binding)->value};
    (*binding)->value = atom_value(walker, merge, (*binding)->variable->type);
  }
}

static void open_target(struct walker *walker, struct jump_target *target, int kind,
                        const struct node *node) {
  *target =
      (struct jump_target){.outer = walker->jump_target, .skipped = walker->position->skipped};
  target->scope = enter_scope(walker, kind, node);
  walker->jump_target = target;
}

/* Only a `return` inside it can skip what follows. */
static void close_target(struct walker *walker, struct jump_target *target, size_t returns) {
  const struct scope *skipped = target->skipped;
  if (walker->frame->returned && walker->frame->returned->incoming.count > returns)
    skipped = walker->frame->skipped_by_return;
  walker->jump_target = target->outer;
  move_to(walker, target->scope->outer, skipped);
  EACH (each, target->assigned) {
    struct binding *binding = *each;
    const struct type *type = binding->variable->type;
    struct atom *after = new_merge(walker, type);
    const struct term *inside = atom_term(walker->terms, binding->merges->atom);
    after->loop = binding->merges->atom->loop;
    add_incoming(after, inside, NULL);
    EACH (exit, target->exits) add_incoming(after, inside, *exit);
    binding->merges = binding->merges->outer;
    set_value(walker, binding, atom_value(walker, after, type));
  }
}

static size_t returns_so_far(const struct walker *walker) {
  return walker->frame->returned ? walker->frame->returned->incoming.count : 0;
}

void count_trips(struct walker *walker, struct scope *scope, const struct loop *loop,
                 struct value first, struct value bound) {
  const struct term *distance = sum_term(walker->terms, bound.term, first.term, -1);
  struct interval span = distance->count
                             ? combine_intervals(OP_SUBTRACT, bound.bounds, first.bounds)
                             : (struct interval){distance->constant, distance->constant};
  bool may_wrap = goes_round(loop) && (loop->step > 0 ? span.low < 0 : span.high > 0);
  scope->most_trips = loop->pointer || !loop->step || may_wrap
                          ? -1
                          : trips_over(loop, loop->step > 0 ? span.high : span.low);
  bool is_exact = is_point(span) && !loop->may_overrun && loop->relation != UNEQUAL;
  scope->trips = loop->trips >= 0 ? loop->trips : is_exact ? scope->most_trips : -1;
  /* A negative index is then compared as a huge one. */
  if (!loop->pointer && !loop->compared_as->is_signed && first.bounds.low < 0 && loop->step < 0)
    scope->trips = scope->most_trips = -1;
}

/* Returns the index. */
static struct value count_loop(struct walker *walker, struct scope *scope, const struct loop *loop,
                               struct value first, struct value bound) {
  struct atom *counter = new_atom(walker->terms, ATOM_COUNTER, IS_SERIAL);
  counter->loop = scope;
  count_trips(walker, scope, loop, first, bound);
  scope->is_never = !scope->trips;
  if (loop->step && !loop->pointer && !loop->may_overrun && loop->relation != UNEQUAL) {
    long sign = loop->step > 0 ? 1 : -1,
         includes_bound = loop->relation == AT_MOST || loop->relation == AT_LEAST;
    scope->span = sum_term(walker->terms, constant_term(walker->terms, includes_bound),
                           sum_term(walker->terms, bound.term, first.term, -1), sign);
    scope->span_wraps = first.wraps || bound.wraps;
    scope->step = (unsigned long)(loop->step * sign);
  }
  scope->tested = operation_term(walker->terms, OP_LESS, first.term, bound.term);
  return index_value(walker, loop, counter, first, bound);
}

static struct value nearer_bound(struct walker *walker, const struct type *type, struct value a,
                                 struct value b) {
  struct value nearer = merge_values(walker, type, a, b, walker->position);
  note_least(nearer, type, a, b);
  return nearer;
}

static void count_serial_loop(struct walker *walker, struct scope *scope,
                              const struct header *header, struct value first) {
  const struct loop *loop = &header->loop;
  bool was_before = walker->is_before;
  walker->is_before = true;
  struct value bound = walk(walker, loop->bound);
  if (header->second_bound)
    bound = nearer_bound(walker, loop->compared_as, bound, walk(walker, header->second_bound));
  walker->is_before = was_before;
  set_value(walker, binding_of(walker, loop->index), count_loop(walker, scope, loop, first, bound));
}

/* A loop with a variable step is taken to go by ones, with its body under `if ((i - first) % block
 * == 0)`. */
static void count_by_ones(struct walker *walker, struct scope *scope, struct header header,
                          struct value first) {
  struct loop *loop = &header.loop;
  loop->step = counts_up(loop) ? 1 : -1;
  loop->may_overrun = false;
  count_serial_loop(walker, scope, &header, first);
  scope->trips = -1;
  const struct term *moved =
      sum_term(walker->terms, binding_of(walker, loop->index)->value.term, first.term, -1);
  const struct term *step = walk(walker, loop->step_size).term;
  struct scope *taken = enter_scope(walker, SCOPE_BRANCH, loop->node);
  taken->tested = operation_term(walker->terms, OP_REMAINDER, moved, step);
  taken->singles_out = true;
}

void walk_bounds(struct walker *walker, const struct node *node) {
  for (size_t i = 0; i < node->nest->loops.count; i++) {
    struct value *values = allocate(2 * sizeof *values);
    values[0] = walk_declaration(walker, child(node, 3 * i));
    values[1] = walk(walker, child(node, 3 * i + 1));
    walk(walker, child(node, 3 * i + 2));
    map_put(&walker->inner, &node->nest->loops.items[i], values);
  }
}

/* The kernel's own loops have their counters from the start. */
void walk_parallel(struct walker *walker, const struct node *node) {
  const struct position *position = walker->position;
  EACH (loop, node->nest->loops) {
    struct value *values = map_get(&walker->inner, loop);
    if (values)
      values[0] =
          count_loop(walker, enter_scope(walker, SCOPE_LOOP, node), loop, values[0], values[1]);
  }
  walk(walker, child(node, 0));
  walker->position = position;
}

/* The end of a loop's body is reached in spite of any `continue`, which may also have passed the
 * test before another jump. */
static void walk_body(struct walker *walker, const struct jump_target *target,
                      const struct node *body) {
  const struct scope *others = target->skipped;
  bool continues = false;
  walk(walker, body);
  for (const struct scope *skip = walker->position->skipped; skip && skip != target->skipped;
       skip = skip->outer)
    continues |= skip->node->kind == NODE_CONTINUE;
  if (!continues) return;
  for (const struct scope *skip = walker->position->skipped; skip && skip != target->skipped;
       skip = skip->outer) {
    if (skip->node->kind == NODE_CONTINUE) continue;
    struct scope *copy = new_scope(walker, SCOPE_SKIPPED, others, skip->node);
    copy->jump = skip->jump;
    copy->may_be_passed = true;
    others = copy;
  }
  move_to(walker, walker->position->scope, others);
}

void walk_loop(struct walker *walker, const struct node *node) {
  walk(walker, live_child(node, LOOP_START));
  if (!live_child(node, LOOP_BODY)) return;
  struct header header;
  const struct loop *loop = &header.loop;
  struct jump_target target;
  bool counted = read_header(walker, node, &header);
  struct value first = counted ? binding_of(walker, loop->index)->value : (struct value){0};
  size_t returns = returns_so_far(walker);
  open_target(walker, &target, may_repeat(node) ? SCOPE_LOOP : SCOPE_BRANCH, node);
  counted &= !open_merges(walker, &target, node, loop->index);
  if (counted && loop->step)
    count_serial_loop(walker, target.scope, &header, first);
  else if (may_repeat(node))
    record(walker, (struct access){.kind = ACCESS_TRAP, .node = node});
  if (counted && !loop->step) count_by_ones(walker, target.scope, header, first);
  if (node->kind == NODE_DO) {
    walk_body(walker, &target, child(node, LOOP_BODY));
    forget_values(walker, &target);
  }
  struct value tested = walk(walker, live_child(node, LOOP_CONDITION));
  if (!counted && may_repeat(node)) target.scope->tested = tested.term;
  if (node->kind != NODE_DO) walk_body(walker, &target, child(node, LOOP_BODY));
  if (!counted) forget_values(walker, &target);
  walk(walker, live_child(node, LOOP_STEP));
  if (target.exits.count || returns_so_far(walker) > returns) {
    target.scope->trips = -1;
    target.scope->span = NULL;
  }
  close_target(walker, &target, returns);
}

void walk_switch(struct walker *walker, const struct node *node) {
  struct value tested = walk(walker, child(node, 0));
  struct jump_target target;
  size_t returns = returns_so_far(walker);
  open_target(walker, &target, SCOPE_BRANCH, node);
  target.scope->tested = tested.term;
  target.scope->singles_out = true;
  open_merges(walker, &target, node, NULL);
  walk(walker, child(node, 1));
  /* A `continue` in it skips the rest of the loop. */
  if (find_kind(node, NODE_CONTINUE)) target.skipped = walker->position->skipped;
  close_target(walker, &target, returns);
}

/* Each case gets a scope like the switch's, since it may run without the cases before it. */
static void enter_case(struct walker *walker, const struct scope *whole) {
  if (walker->position->scope->node != whole->node) return;
  struct scope *own = new_scope(walker, SCOPE_BRANCH, whole->outer, whole->node);
  *own = *whole;
  move_to(walker, own, walker->position->skipped);
}

void walk_case(struct walker *walker, const struct node *node) {
  for (const struct jump_target *target = walker->jump_target; target; target = target->outer) {
    if (target->scope->node->kind != NODE_SWITCH) continue;
    forget_values(walker, target);
    enter_case(walker, target->scope);
    break;
  }
  walk(walker, child(node, 2));
}

void walk_jump(struct walker *walker, const struct node *node) {
  struct scope *skipped = new_scope(walker, SCOPE_SKIPPED, walker->position->skipped, node);
  skipped->jump = walker->position;
  if (node->kind == NODE_BREAK && walker->jump_target)
    *APPEND(walker->jump_target->exits) = walker->position;
  if (node->kind == NODE_RETURN) walker->frame->skipped_by_return = skipped;
  move_to(walker, walker->position->scope, skipped);
}
