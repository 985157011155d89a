/* Places the barriers of a team: as late as possible, and only between accesses that may collide.
 *
 * A forward pass carries the accesses made since the last barrier. Marks are only ever added, so
 * repeating the pass over a loop settles. */
#include "passes.h"

#include <string.h>

struct pending {
  struct effects leader, everyone;
  struct effects waived; /* by nowait, until the next loop that lacks it */
};

/* Where jumps land, and what they bring along. */
struct landing {
  struct pending broken, continued, switched;
};

static const struct pending anything = {{~0ULL, ~0ULL}, {~0ULL, ~0ULL}, {0, 0}};

static struct effects both(struct effects a, struct effects b) {
  return (struct effects){a.reads | b.reads, a.writes | b.writes};
}

static struct pending join(struct pending a, struct pending b) {
  return (struct pending){both(a.leader, b.leader), both(a.everyone, b.everyone),
                          both(a.waived, b.waived)};
}

static bool collide(struct effects a, struct effects b) {
  return (a.writes & (b.reads | b.writes)) || (a.reads & b.writes);
}

static struct pending wait_if_needed(struct step *step, struct pending state) {
  step->waits |= collide(state.everyone, step->effects) ||
                 (!step->once && collide(state.leader, step->effects));
  return step->waits ? (struct pending){0} : state;
}

static struct pending plain_step(struct step *step, struct pending state) {
  state = wait_if_needed(step, state);
  if (step->once && step->changes.count) return (struct pending){0}; /* a broadcast waits */
  struct effects *made = step->once ? &state.leader : &state.everyone;
  *made = both(*made, step->effects);
  return state;
}

static void place_in_body(const struct node *parallel, memory_set reused);

static struct pending parallel_loop(struct step *step, const struct node *parallel,
                                    struct pending state) {
  const struct nest *nest = parallel->nest;
  /* A scan gives iterations to threads in its own way, so nowait promises nothing about it. */
  step->waits |= is_scan(nest) && collide(state.waived, step->effects);
  state = wait_if_needed(step, state);
  if (nest->grouped) place_in_body(parallel, ~0ULL);
  if (nest->pattern == KPAR_PATTERN_REDUCE && has_partial(nest)) return (struct pending){0};
  if (nest->nowait) {
    state.waived = both(state.waived, step->effects);
    return state;
  }
  state.everyone = both(state.everyone, both(state.waived, step->effects));
  state.waived = (struct effects){0};
  return state;
}

static struct pending place(const struct node *node, struct pending state, struct landing *landing);

static struct pending serial_loop(const struct node *node, struct pending head,
                                  struct landing *outer) {
  for (;;) {
    struct landing landing = {.switched = outer->switched};
    struct pending end = place(child(node, LOOP_BODY), head, &landing);
    struct pending again = join(head, join(end, landing.continued));
    if (memcmp(&again, &head, sizeof head) == 0) return join(head, landing.broken);
    head = again;
  }
}

static struct pending switch_statement(const struct node *node, struct pending state,
                                       struct landing *outer) {
  struct landing landing = {.switched = state};
  struct pending end = place(child(node, 1), state, &landing);
  outer->continued = join(outer->continued, landing.continued);
  return join(state, join(end, landing.broken));
}

static struct pending place(const struct node *node, struct pending state,
                            struct landing *landing) {
  if (!node) return state;
  switch (node->kind) {
  case NODE_STEP:
    return child(node, 0)->kind == NODE_PARALLEL ? parallel_loop(node->step, child(node, 0), state)
                                                 : plain_step(node->step, state);
  case NODE_BLOCK:
    EACH_CHILD (part, node) state = place(part, state, landing);
    return state;
  case NODE_FOR:
  case NODE_WHILE: return serial_loop(node, state, landing);
  case NODE_SWITCH: return switch_statement(node, state, landing);
  case NODE_CASE: return join(state, landing->switched);
  case NODE_LABEL: return anything;
  case NODE_IF: {
    struct pending taken = place(child(node, 1), state, landing);
    return join(taken, place(child(node, 2), state, landing));
  }
  case NODE_BREAK: landing->broken = join(landing->broken, state); break;
  case NODE_CONTINUE: landing->continued = join(landing->continued, state); break;
  default: break;
  }
  return (struct pending){0};
}

/* The same threads go on to another iteration, where they use the memory `reused` again. */
static void place_in_body(const struct node *parallel, memory_set reused) {
  struct landing landing = {0};
  struct pending end = place(child(parallel, 0), (struct pending){0}, &landing);
  end = join(end, landing.continued);
  struct effects left = both(end.leader, both(end.everyone, end.waived));
  parallel->nest->waits_after_body = ((left.reads | left.writes) & reused) != 0;
}

void place_barriers(struct unit *unit) {
  EACH (kernel, unit->kernels)
    if ((*kernel)->nest->grouped && has_device_code(unit, *kernel))
      place_in_body((*kernel)->code.body, ~(memory_set)OUTSIDE_MEMORY);
}
