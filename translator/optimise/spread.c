/* Chooses the inner loops that become axes of the grid.
 *
 * A thread runs the whole iteration, but of each loop along an axis it makes only the trip with its
 * own number. Threads never wait for each other, so whatever two accesses share must belong to one
 * thread. That one rule collapses perfect nests, fuses neighbouring loops, and moves a loop out of
 * the serial ones round it. */
#include "draft.h"

#include <kpar/grid.h>

enum { MOST_INNER_AXES = 4 };

loop_list loops_along(const struct draft *draft, size_t axis) {
  loop_list loops = {0};
  EACH (loop, draft->loops)
    if ((*loop)->axis == axis) *APPEND(loops) = *loop;
  return loops;
}

static const struct inner_loop *loop_round(loop_list loops, const struct use *use) {
  EACH (loop, loops)
    if (use->within & (*loop)->bit) return *loop;
  return NULL;
}

const struct atom *counter_along(const struct draft *draft, const struct use *use, size_t axis) {
  if (axis < draft->kernel->nest->loops.count) return draft->analysis->counters[axis];
  const struct inner_loop *loop = loop_round(loops_along(draft, axis), use);
  return loop ? loop->counter : NULL;
}

static bool is_among(const struct node *node, node_list statements) {
  EACH (statement, statements)
    if (is_inside(node, *statement)) return true;
  return false;
}

/* Whether the pair needs no proof. Every thread has its own variables, and sets them alike outside
 * the loops. */
static bool is_exempt(struct pair pair, const node_list *lone) {
  const struct use *store = pair.uses[0], *other = pair.uses[1];
  if (pair.loops[1]) return false;
  return !lone || (other->is_own && !other->reads) ||
         (!pair.loops[0] && !store->is_own && is_among(other->site, *lone));
}

/* Without `lone`, looks only inside the loops. */
static const char *find_conflict(struct draft *draft, size_t axis, const node_list *lone) {
  loop_list loops = loops_along(draft, axis);
  loop_set settled = 0;
  EACH (loop, draft->loops)
    if ((*loop)->axis && (*loop)->axis < axis) settled |= (*loop)->bit;
  EACH (store, draft->uses) {
    const struct inner_loop *loop = (*store)->writes ? loop_round(loops, *store) : NULL;
    if (!(*store)->writes || (loop ? (*store)->homes & loop->bit : !lone || (*store)->is_own))
      continue;
    EACH (other, draft->uses) {
      struct pair pair = {{*store, *other},
                          {loop, loop_round(loops, *other)},
                          ~(KERNEL_LOOPS | (settled & (*store)->within & (*other)->within))};
      if (!is_exempt(pair, lone) && !are_separate(draft, pair)) return describe_pair(draft, pair);
    }
  }
  return NULL;
}

/* Where the order of the partial results shows, the grid must count points in the serial order. */
bool minds_order(const struct nest *nest) {
  EACH (target, nest->targets)
    if (target->is_location || target->function) return true;
  return joins_in_order(nest);
}

static bool keeps_order(struct draft *draft, size_t axis, node_list lone) {
  loop_list loops = loops_along(draft, axis);
  if (loops.count != 1 || lone.count) return false;
  const struct inner_loop *only = loops.items[0];
  EACH (loop, draft->loops)
    if (!(*loop)->axis && (*loop)->nested & only->bit) return false;
  return value_text(draft, only->scope->span) && is_sure_in(only->node, draft->body);
}

static bool may_join(const struct draft *draft, const struct inner_loop *loop, size_t axis) {
  if (!loop->counter || loop->axis) return false;
  EACH (other, draft->loops)
    if ((*other)->axis == axis && (*other)->nested & loop->bit) return false;
  return loop->scope->most_trips < 0 || loop->scope->most_trips >= LEAST_AXIS_TRIPS;
}

static void gather_loops(struct draft *draft, size_t axis, size_t first) {
  for (size_t i = first; i < draft->loops.count; i++) {
    struct inner_loop *loop = draft->loops.items[i];
    if (!may_join(draft, loop, axis)) continue;
    struct assumptions before = assumptions_of(draft);
    loop->axis = axis;
    const char *conflict = find_conflict(draft, axis, NULL);
    if (!conflict) continue;
    return_to(draft, before);
    loop->axis = 0;
    loop->verdict = conflict;
    if (i == first) return;
  }
}

/* Every thread repeats the code round the loops. Short ones are worth that only if it is little. */
static bool outweighs_rest(const struct draft *draft, loop_list loops) {
  const struct node *round = draft->body;
  size_t inside = 0;
  EACH (loop, loops) {
    if ((*loop)->scope->most_trips < 0 || (*loop)->scope->most_trips > 2L * KPAR_WARP) return true;
    inside += count_nodes((*loop)->node);
  }
  EACH (outer, draft->loops)
    if ((*outer)->axis && (*outer)->axis < loops.items[0]->axis &&
        (*outer)->nested & loops.items[0]->bit)
      round = child((*outer)->node, LOOP_BODY);
  EACH (other, draft->loops) {
    bool is_beside =
        is_inside((*other)->node, round) && (*other)->scope->most_trips >= LEAST_AXIS_TRIPS;
    EACH (loop, loops) is_beside &= !((*loop)->nested & (*other)->nested);
    if (is_beside) return false;
  }
  return 3 * inside >= count_nodes(round);
}

/* Tries the loop with that number, and all later ones that can go with it. */
static bool try_axis(struct draft *draft, size_t axis, size_t first, node_list *lone) {
  struct assumptions before = assumptions_of(draft);
  gather_loops(draft, axis, first);
  loop_list loops = loops_along(draft, axis);
  if (!loops.count) return false;
  *lone = (node_list){0};
  const char *problem = find_lone_statements(draft, loops, lone);
  if (!problem && !outweighs_rest(draft, loops)) problem = "it is short";
  if (!problem) problem = find_conflict(draft, axis, lone);
  if (!problem && minds_order(draft->kernel->nest) && !keeps_order(draft, axis, *lone))
    problem = "the order of the reduction could show";
  EACH (loop, loops) {
    (*loop)->verdict = problem;
    if (problem) (*loop)->axis = 0;
  }
  if (problem) return_to(draft, before);
  return !problem;
}

bool spread_loops(struct draft *draft) {
  struct schedule *schedule = draft->schedule;
  size_t own = schedule->rank, most = smaller(own + MOST_INNER_AXES, KPAR_MAX_COLLAPSE);
  for (size_t i = 0; i < draft->loops.count && schedule->rank < most; i++)
    if (may_join(draft, draft->loops.items[i], schedule->rank))
      schedule->rank += try_axis(draft, schedule->rank, i, &draft->lone[schedule->rank]);
  for (size_t axis = 0; axis < schedule->rank; axis++) schedule->order[axis] = axis;
  bool is_reordered = !minds_order(draft->kernel->nest) && order_axes(draft);
  for (size_t axis = own; axis < schedule->rank; axis++) guard_lone(draft, axis);
  for (size_t axis = own; axis < schedule->rank; axis++) apply_axis(draft, axis);
  if (schedule->rank > own) contract_arrays(draft);
  return is_reordered || schedule->rank > own;
}
