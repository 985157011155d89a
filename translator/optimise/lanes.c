/* Lets some lanes of a warp share the inner loops that cannot become axes of the grid.
 *
 * Lanes can wait for each other, so each loop need only be independent by itself, apart from its
 * sums. All lanes run the code round the loops; see lone.c. */
#include "folds.h"

#include <kpar/grid.h>
#include <stdlib.h>

enum { MOST_TERM_BYTES = 128, MOST_UNROLLED_NODES = 300, FEW_LANES = 8 };

static bool examine(struct draft *draft, struct inner_loop *loop, struct folds *folds) {
  if (!is_long(loop) || loop->axis) return false;
  const char *problem = may_print(loop->node) ? "it prints" : find_folds(draft, loop, folds);
  if (!problem) problem = find_conflict_in(draft, loop, loop, folds->accumulators);
  if (problem) loop->verdict = problem;
  return !problem;
}

static bool is_dense(long stride) { return stride && labs(stride) <= SECTOR_BYTES; }

/* Of the accesses that move both with the loop and from one point to the next. */
static unsigned direction_of(struct draft *draft, const struct inner_loop *loop) {
  size_t densest = draft->schedule->order[draft->schedule->rank - 1];
  unsigned flags = 0;
  EACH (each, draft->uses) {
    const struct use *use = *each;
    const struct atom *across = counter_along(draft, use, densest);
    loop_set moves = depends_on(draft, use->access->address.term);
    if (use->is_of_point && is_dense(stride_along(draft, use, loop->counter)))
      flags |= KPAR_ALONG_ROWS;
    if (use->is_own || !across || !(moves & loop->bit) || !(moves & atom_depends_on(draft, across)))
      continue;
    if (is_dense(stride_along(draft, use, across)))
      flags |= KPAR_ACROSS_ROWS;
    else if (is_dense(stride_along(draft, use, loop->counter)))
      flags |= KPAR_ALONG_ROWS;
  }
  return flags;
}

/* 0 if the lanes cannot share it. */
static unsigned merit_of(struct draft *draft, struct inner_loop *loop) {
  struct assumptions before = assumptions_of(draft);
  struct folds folds = {0};
  bool is_fit = examine(draft, loop, &folds);
  return_to(draft, before);
  if (!is_fit) return 0;
  return 1 + 2 * !folds.any_ordered + !!(direction_of(draft, loop) & KPAR_ALONG_ROWS);
}

/* In each nest the outermost loop, unless one inside it is better. */
static loop_list choose_loops(struct draft *draft) {
  loop_list chosen = {0};
  unsigned *merits = allocate(draft->loops.count * sizeof *merits);
  loop_set taken = 0;
  EACH (loop, draft->loops) merits[loop - draft->loops.items] = merit_of(draft, *loop);
  EACH (loop, draft->loops) {
    unsigned own = merits[loop - draft->loops.items];
    bool is_best = own && !((*loop)->bit & taken);
    EACH (inner, draft->loops)
      is_best &= !((*inner)->bit & (*loop)->nested) || merits[inner - draft->loops.items] <= own;
    if (is_best) *APPEND(chosen) = *loop, taken |= (*loop)->nested;
  }
  return chosen;
}

/* Rewriting. */

/* After a barrier, and before one. Returns the block that now holds it. */
static struct node *between_barriers(struct node *statement) {
  struct node *block = new_block(statement->range);
  if (statement->parent) replace_node(statement, block);
  add_child(block, new_node(NODE_BARRIER, NULL, block->range));
  add_child(block, statement);
  add_child(block, new_node(NODE_BARRIER, NULL, block->range));
  return block;
}

static struct node *by_first_lane(const struct draft *draft, struct node *statement) {
  const struct type *type = draft->unit->types.int_type;
  struct node *block = between_barriers(statement);
  struct node *rank = value_of(generated_variable("kpar_lanes.rank", type), block->range);
  set_child(
      block, 1,
      only_if(binary(OP_EQUAL, type, rank, integer_constant(type, 0, block->range)), statement));
  return block;
}

/* A row of unknown length is likely to be short. Columns have few lanes, so each needs more. */
static unsigned unroll_for(struct draft *draft, const struct inner_loop *loop,
                           const struct node *staged, size_t operand_bytes) {
  const struct node *compute = child(staged, STAGE_COMPUTE);
  size_t term_bytes = bytes_of(staged->stages->state);
  unsigned unroll = direction_of(draft, loop) == KPAR_ACROSS_ROWS && !term_bytes ? 32 : 16;
  if (has_long_loop(compute, LEAST_LANE_TRIPS)) return 1;
  if (!most_trips_text(draft, loop->scope) || count_nodes(compute) > MOST_UNROLLED_NODES)
    unroll = 4;
  while (unroll > 2 && unroll * term_bytes > MOST_TERM_BYTES) unroll /= 2;
  return trips_in_flight(operand_bytes, unroll);
}

static void describe_loop(struct draft *draft, struct inner_loop *loop, struct node *staged,
                          size_t operand_bytes) {
  struct schedule *schedule = draft->schedule;
  struct stages *stages = staged->stages;
  const char *trips = most_trips_text(draft, loop->scope);
  bool is_ordered = child(staged, STAGE_FOLD)->children.count;
  stages->unroll = unroll_for(draft, loop, staged, operand_bytes);
  if (trips) *APPEND(schedule->inner_trips) = trips;
  schedule->flags |= direction_of(draft, loop) | (is_ordered ? KPAR_FOLDS_IN_ORDER : 0);
  schedule->term_bytes =
      larger(schedule->term_bytes, round_up(stages->unroll * bytes_of(stages->state), 16));
  loop->verdict = is_ordered ? "lanes share it, and fold its terms in order" : "lanes share it";
  loop->is_mapped = true;
}

/* Memory is held in a variable only if the loop runs at all. */
static void share_loop(struct draft *draft, struct inner_loop *loop, const struct folds *folds) {
  struct range range = loop->node->range;
  struct node *block = new_block(range), *loads = new_block(range);
  struct node *own_stores = new_block(range), *stores = new_block(range);
  struct variable *first, *trips = declare_trips(draft, block, &loop->header, &first);
  EACH (each, folds->accumulators)
    hold_in_variable(draft, loop, each, block, loads, each->store->is_own ? own_stores : stores);
  replace_node(loop->node, block);
  struct node *staged = stage_loop(draft, loop, first, trips);
  split_folds(draft, folds, staged, loads);
  describe_loop(draft, loop, staged, fetch_ahead(draft, loop, staged));
  add_child(loads,
            stores_shared_in(draft, loop, folds->accumulators) ? between_barriers(staged) : staged);
  add_child(loads, own_stores);
  if (stores->children.count) add_child(loads, by_first_lane(draft, stores));
  add_child(block, only_if(value_of(trips, range), loads));
}

/* Memory that a point's loops use more than once is worth keeping in the cache. */
static void weigh_rereads(struct draft *draft, loop_list loops) {
  struct map seen = {0};
  EACH (use, draft->uses)
    EACH (loop, loops) {
      const void *memory = find_location((*use)->access->address.location);
      if ((*use)->is_own || !is_dense(stride_along(draft, *use, (*loop)->counter)) ||
          !(depends_on(draft, (*use)->access->address.term) & KERNEL_LOOPS))
        continue;
      if (!map_get(&seen, memory)) draft->schedule->trip_bytes += (*use)->access->bytes;
      if (!map_get(&seen, memory)) map_put(&seen, memory, *loop);
      if (map_get(&seen, memory) != *loop) draft->schedule->flags |= KPAR_REREADS;
    }
}

/* A whole warp needs no mask, and leaves the fewest rows in the cache. But each lane repeats an
 * ordered fold, and neighbouring columns need neighbouring lanes. */
static bool choose_lanes(struct draft *draft, loop_list loops, const struct folds *folds) {
  struct schedule *schedule = draft->schedule;
  unsigned directions = 0;
  bool is_ordered = false, is_counted = false;
  EACH (loop, loops) {
    directions |= direction_of(draft, *loop);
    is_ordered |= folds[loop - loops.items].any_ordered;
    is_counted |= most_trips_text(draft, (*loop)->scope) != NULL;
  }
  if (schedule->lanes == KPAR_WARP)
    return is_counted && directions != KPAR_ACROSS_ROWS && !is_ordered;
  schedule->lanes = FEW_LANES;
  if (is_ordered && !directions) schedule->lanes /= 2;
  if (is_ordered && is_counted && directions == KPAR_ALONG_ROWS && schedule->flags & KPAR_REREADS)
    schedule->lanes *= 2;
  return true;
}

/* Every lane repeats the code round the loops, which dense loads make up for only if it is little.
 */
static bool is_mostly_loops(const struct draft *draft, loop_list loops) {
  size_t inside = 0;
  EACH (loop, loops) inside += count_nodes((*loop)->node);
  return count_nodes(draft->body) <= LEAST_LANE_TRIPS / 2 * inside;
}

/* Nor may the folds, which every lane repeats too, cost much. */
static bool has_light_folds(const struct folds *folds, size_t count) {
  for (const struct folds *own = folds; own < folds + count; own++)
    EACH (fold, own->list)
      EACH_NODE (node, own->is_recurrence ? fold->statement : NULL)
        if (node->kind == NODE_CALL || node->op == OP_DIVIDE || node->op == OP_REMAINDER)
          return false;
  return true;
}

/* Only the data can tell whether sparse rows are long enough for lanes, so the kernel looks. */
static struct node *sampled_trips(struct draft *draft, loop_list loops) {
  const struct inner_loop *loop = loops.items[0];
  struct node *all = new_node(NODE_SEQUENCE, draft->unit->types.size_type, loop->node->range);
  EACH (each, loops)
    if (most_trips_text(draft, (*each)->scope) || !is_sure_in((*each)->node, draft->body))
      return NULL;
  if (draft->kernel->code.storage.count) return NULL;
  EACH (outer, draft->loops)
    if (*outer != loop && (*outer)->nested & loop->bit && !(*outer)->is_gone) return NULL;
  struct node *start = slice(draft, loop->header.first, draft->body, all);
  struct variable *first =
      start ? declare_local(draft, all, "first", loop->header.index->type, start) : NULL;
  struct node *trips =
      first ? slice(draft, count_trips_from(draft, &loop->header, first), draft->body, all) : NULL;
  return trips ? add_child(all, trips)->parent : NULL;
}

/* Arrays in scratch become the point's, and so are like any other memory that its lanes share. */
static void share_arrays(struct draft *draft) {
  const struct kernel *kernel = draft->kernel;
  EACH (use, draft->uses)
    if ((*use)->is_own && map_get(&kernel->code.storage, variable_at((*use)->access->address)))
      (*use)->is_own = false, (*use)->is_of_point = (*use)->is_unstable = true, (*use)->homes = 0;
}

bool share_by_lanes(struct draft *draft) {
  share_arrays(draft);
  loop_list loops = minds_order(draft->kernel->nest) ? (loop_list){0} : choose_loops(draft);
  node_list lone = {0};
  const char *problem = loops.count ? find_lone_statements(draft, loops, &lone) : NULL;
  if (problem)
    EACH (loop, loops) (*loop)->verdict = problem;
  if (!loops.count || problem) return false;
  struct folds *folds = allocate(loops.count * sizeof *folds);
  EACH (loop, loops)
    if (!examine(draft, *loop, &folds[loop - loops.items])) return false;
  weigh_rereads(draft, loops);
  if (!choose_lanes(draft, loops, folds)) return false;
  bool may_be_dense = is_mostly_loops(draft, loops) && has_light_folds(folds, loops.count);
  draft->schedule->sampled_trips = sampled_trips(draft, loops);
  EACH (statement, lone) by_first_lane(draft, *statement);
  EACH (loop, loops) share_loop(draft, *loop, &folds[loop - loops.items]);
  if (!may_print(draft->body)) speed_up_serial_loops(draft);
  if (!may_be_dense) draft->schedule->flags &= ~(unsigned)KPAR_ALONG_ROWS;
  return true;
}
