/* Speeds up the loops that one lane runs by itself.
 *
 * Lanes see each other's stores, so nvcc must assume that any store can change what a later trip
 * loads, and each trip waits for memory. So sums in memory go to variables here, and where the
 * trips are independent, their loads are fetched ahead. */
#include "draft.h"

/* Not if it calls a function, or if an earlier step has rewritten one of its accesses. */
static bool is_as_analysed(const struct draft *draft, const struct inner_loop *loop) {
  EACH (use, draft->uses)
    if (is_inside((*use)->site, loop->node) && !map_get(&draft->uses_by_node, (*use)->site))
      return false;
  return true;
}

static void speed_up(struct draft *draft, struct inner_loop *loop, accumulator_list accumulators) {
  struct assumptions before = assumptions_of(draft);
  bool fetches = stores_shared_in(draft, loop, accumulators) &&
                 !find_conflict_in(draft, loop, loop, accumulators);
  if (!fetches) return_to(draft, before);
  struct range range = loop->node->range;
  struct node *block = new_block(range), *runs = new_block(range), *stores = new_block(range);
  struct variable *first, *trips = declare_trips(draft, block, &loop->header, &first);
  EACH (each, accumulators) hold_in_variable(draft, loop, each, block, runs, stores);
  replace_node(loop->node, block);
  struct node *code = add_child(runs, fetches ? stage_loop(draft, loop, first, trips) : loop->node);
  if (fetches) {
    code->stages->is_serial = true;
    code->stages->unroll = trips_in_flight(fetch_ahead(draft, loop, code), 16);
  }
  add_child(runs, stores);
  add_child(block, only_if(value_of(trips, range), runs));
}

void speed_up_serial_loops(struct draft *draft) {
  EACH (each, draft->loops) {
    struct inner_loop *loop = *each;
    struct assumptions before = assumptions_of(draft);
    accumulator_list accumulators = {0};
    if (loop->is_mapped || loop->axis || !is_long(loop) || has_effects(loop->header.first) ||
        has_long_loop(child(loop->node, LOOP_BODY), LEAST_LANE_TRIPS) ||
        !stores_shared_in(draft, loop, accumulators) || !is_as_analysed(draft, loop))
      continue;
    if (find_accumulators(draft, loop, child(loop->node, LOOP_BODY), &accumulators))
      speed_up(draft, loop, accumulators);
    else
      return_to(draft, before);
  }
}
