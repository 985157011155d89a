/* Places the barriers of a team: as late as possible, and only between accesses that may collide.
 *
 * A forward pass carries the accesses made since the last barrier. Marks are only ever added, so
 * repeating the pass over a loop settles. */
#include "model.h"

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

static struct pending access(struct node *node, struct pending state) {
  if (collide(state.everyone, node->effects) ||
      (!node->once && collide(state.leader, node->effects)))
    node->barrier_before = true;
  if (node->barrier_before) state = (struct pending){0};
  return state;
}

static struct pending step(struct node *node, struct pending state) {
  state = access(node, state);
  if (node->once && node->changes.count) return (struct pending){0}; /* a broadcast waits */
  struct effects *made = node->once ? &state.leader : &state.everyone;
  *made = both(*made, node->effects);
  return state;
}

static void place_in_body(struct parallel *parallel, memory_set reused);

static struct pending parallel_loop(struct node *node, struct pending state) {
  struct parallel *parallel = node->parallel;
  /* A scan gives iterations to threads in its own way, so nowait promises nothing about it. */
  if (parallel->pattern == KPAR_PATTERN_SCAN && collide(state.waived, node->effects))
    node->barrier_before = true;
  state = access(node, state);
  if (parallel->grouped) place_in_body(parallel, ~0ULL);
  if (parallel->pattern == KPAR_PATTERN_REDUCE && has_partial(parallel)) return (struct pending){0};
  if (parallel->nowait) {
    state.waived = both(state.waived, node->effects);
    return state;
  }
  state.everyone = both(state.everyone, both(state.waived, node->effects));
  state.waived = (struct effects){0};
  return state;
}

static struct pending place(struct node *node, struct pending state, struct landing *landing);

static struct pending sequence(struct node *node, struct pending state, struct landing *landing) {
  EACH(child, node->children) { state = place(*child, state, landing); }
  return state;
}

static struct pending serial_loop(struct node *node, struct pending head, struct landing *outer) {
  for (;;) {
    struct landing landing = {.switched = outer->switched};
    struct pending end = sequence(node, head, &landing);
    struct pending again = join(head, join(end, landing.continued));
    if (memcmp(&again, &head, sizeof head) == 0) return join(head, landing.broken);
    head = again;
  }
}

static struct pending switch_statement(struct node *node, struct pending state,
                                       struct landing *outer) {
  struct landing landing = {.switched = state};
  struct pending end = sequence(node, state, &landing);
  outer->continued = join(outer->continued, landing.continued);
  return join(state, join(end, landing.broken));
}

static struct pending place(struct node *node, struct pending state, struct landing *landing) {
  switch (node->kind) {
  case NODE_STEP:
  case NODE_BOUNDS: return step(node, state);
  case NODE_PARALLEL: return parallel_loop(node, state);
  case NODE_BLOCK: return sequence(node, state, landing);
  case NODE_LOOP: return serial_loop(node, state, landing);
  case NODE_SWITCH: return switch_statement(node, state, landing);
  case NODE_CASE: return join(state, landing->switched);
  case NODE_LABEL: return anything;
  case NODE_IF: {
    struct pending taken = place(node->children.items[0], state, landing);
    if (node->children.count > 1) state = place(node->children.items[1], state, landing);
    return join(taken, state);
  }
  case NODE_BREAK: landing->broken = join(landing->broken, state); break;
  case NODE_CONTINUE: landing->continued = join(landing->continued, state); break;
  case NODE_GOTO:
  case NODE_BARRIER: break;
  }
  return (struct pending){0};
}

/* The same threads go on to another iteration, where they use the memory `reused` again. */
static void place_in_body(struct parallel *parallel, memory_set reused) {
  struct landing landing = {0};
  struct pending end = place(parallel->tree, (struct pending){0}, &landing);
  end = join(end, landing.continued);
  struct effects left = both(end.leader, both(end.everyone, end.waived));
  parallel->barrier_after_body = ((left.reads | left.writes) & reused) != 0;
}

void place_barriers(struct kernel *kernel) {
  if (kernel->parallel->grouped) place_in_body(kernel->parallel, ~(memory_set)OUTSIDE_MEMORY);
}
