/* Runs a tile of points in step, where they share the operands of one long loop.
 *
 * If each load in that loop depends on the tile's rows or on its columns but not on both, a block
 * needs each only once, and keeps it in shared memory. Each thread takes several rows and columns,
 * so that it uses again what it reads from there. No point's own operations change their order.
 *
 * The iteration is cut into the code before the loop, one step of it, and the code after it. */
#include "draft.h"

#include <stdlib.h>

enum { LEAST_DEPTH = 16, MOST_BYTES = 16 }; /* of a point's state, and of either side's operands */

struct tiler {
  struct draft *draft;
  struct stages *stages;
  loop_list levels;     /* the loop, and those that are nested in it and nothing else */
  node_list statements; /* of those, in order */
  struct node *tiled, *step;
  struct map states;  /* by variable */
  node_list operands; /* as they were written */
  variable_list members;
};

/* The loop. */

static bool is_assigned_or_declared_in(const struct node *code, const struct variable *variable) {
  EACH_NODE (node, code)
    if (node->kind == NODE_DECLARE && node->variable == variable) return true;
  return is_assigned_in(code, variable);
}

static struct inner_loop *loop_at(const struct draft *draft, const struct node *node) {
  EACH (loop, draft->loops)
    if ((*loop)->node == node && !(*loop)->axis) return *loop;
  return NULL;
}

/* Each step works out the indices, from the inside, and then all declarations between the levels.
 * So a header may use nothing of the levels round it, and the loop may change nothing of those. */
static bool may_nest(const struct tiler *tiler, const struct inner_loop *loop) {
  const struct node *outermost = tiler->levels.count ? tiler->levels.items[0]->node : loop->node;
  const struct node *ends[] = {loop->header.first, loop->header.bound};
  for (size_t end = 0; end < 2; end++)
    EACH_NODE (node, ends[end])
      if (node->kind == NODE_VARIABLE && is_assigned_or_declared_in(outermost, node->variable))
        return false;
  EACH (statement, tiler->statements) {
    EACH_NODE (node, *statement)
      if ((node->kind == NODE_VARIABLE || node->kind == NODE_DECLARE) && is_local(node->variable) &&
          (node->variable->is_address_taken || is_assigned_in(loop->node, node->variable)))
        return false;
    if (has_effects(*statement)) return false;
  }
  return true;
}

static bool add_level(struct tiler *tiler, struct inner_loop *loop) {
  node_list statements = {0};
  if (!loop || !loop->counter || !value_text(tiler->draft, loop->scope->span) ||
      !may_nest(tiler, loop))
    return false;
  *APPEND(tiler->levels) = loop;
  flatten_into(&statements, child(loop->node, LOOP_BODY));
  bool only_declares = true;
  EACH (each, statements) {
    if (may_repeat(*each))
      return only_declares && each + 1 == statements.items + statements.count &&
             add_level(tiler, loop_at(tiler->draft, *each));
    only_declares &= (*each)->kind == NODE_DECLARE;
    *APPEND(tiler->statements) = *each;
  }
  return !has_crossing_jump(child(loop->node, LOOP_BODY));
}

static bool find_levels(struct tiler *tiler) {
  struct draft *draft = tiler->draft;
  struct inner_loop *first = NULL;
  EACH (loop, draft->loops) {
    if ((*loop)->axis && !(*loop)->is_gone) return false;
    if (!first && !(*loop)->axis && has_long_loop((*loop)->node, LEAST_DEPTH)) first = *loop;
  }
  if (first && !draft->is_for_host)
    set_child(tiler->tiled, TILE_ASIDE, split_off_lone(draft, first->node));
  return add_level(tiler, first);
}

/* What follows the loop. Nothing may follow a branch that holds it. */
static bool find_rest(const struct draft *draft, const struct node *loop, node_list *rest) {
  bool is_guarded = false;
  for (const struct node *node = loop; node != draft->body; node = node->parent) {
    const struct node *parent = node->parent;
    if (may_repeat(parent) || parent->kind == NODE_SWITCH || parent->kind == NODE_CASE ||
        (parent->kind == NODE_IF && child(parent, 2)))
      return false;
    is_guarded |= parent->kind != NODE_BLOCK;
    for (struct node *next = live_child_from(parent, node->slot + 1);
         next && parent->kind == NODE_BLOCK; next = live_child_from(parent, next->slot + 1)) {
      if (is_guarded) return false;
      *APPEND(*rest) = next;
    }
  }
  return true;
}

static bool uses_any_axis(const struct draft *draft, const struct node *code) {
  for (size_t axis = 0; axis < draft->schedule->rank; axis++)
    if (uses_axis(draft, code, axis)) return true;
  return false;
}

/* One step, which gets the indices of all levels from one number. Also counts the steps. */
static bool make_step(struct tiler *tiler, struct node *counting) {
  struct draft *draft = tiler->draft;
  const struct type *whole = draft->unit->types.int_type, *size = draft->unit->types.size_type;
  struct node *step = tiler->step;
  struct node *rest = converted_to(whole, stage_trip(draft, step->range));
  struct node *depth = integer_constant(whole, 1, step->range);
  for (size_t level = tiler->levels.count; level-- > 0;) {
    const struct loop *loop = &tiler->levels.items[level]->header;
    struct node *start = slice(draft, loop->first, draft->body, step);
    if (!start) return false;
    struct variable *first = declare_local(draft, step, "first", loop->index->type, start);
    struct node *count = slice(draft, count_trips_from(draft, loop, first), draft->body, step);
    if (!count) return false;
    struct variable *trips = declare_local(draft, step, "trips", whole, count);
    struct variable *left = declare_local(draft, step, "rest", whole, rest);
    struct node *trip = value_of(left, step->range);
    if (level) trip = binary(OP_REMAINDER, whole, trip, value_of(trips, step->range));
    declare_index(draft, step, loop, index_after(draft, loop, first, converted_to(size, trip)));
    rest = binary(OP_DIVIDE, whole, value_of(left, step->range), value_of(trips, step->range));
    depth = binary(OP_MULTIPLY, whole, depth, value_of(trips, step->range));
  }
  EACH (statement, tiler->statements) add_child(step, *statement);
  depth = slice(draft, depth, step, counting);
  return depth && !uses_any_axis(draft, add_child(counting, depth)->parent);
}

/* Operands. */

static struct variable *add_operand(struct tiler *tiler, struct node *load, const struct use *use) {
  struct draft *draft = tiler->draft;
  struct schedule *schedule = draft->schedule;
  EACH (known, tiler->operands)
    if (same_expression(*known, load)) return tiler->members.items[known - tiler->operands.items];
  struct node *block = new_block(load->range), *value = slice(draft, load, draft->body, block);
  if (!value || !is_real(load->type) || !is_sure_in(load, tiler->step)) return NULL;
  size_t densest = schedule->order[schedule->rank - 1];
  bool of_column = uses_axis(draft, block, densest) || uses_axis(draft, value, densest);
  struct variable *member =
      of_column ? add_member(&tiler->stages->column_operands, "kpar_column", load->type)
                : add_member(&tiler->stages->operands, "kpar_row", load->type);
  add_child(block, assignment(name_of(member, load->range), value));
  add_child(child(tiler->tiled, of_column ? TILE_FETCH_COLUMN : STAGE_FETCH), block);
  const struct atom *deepest = tiler->levels.items[tiler->levels.count - 1]->counter;
  *(of_column ? &schedule->tile.columns_run_deep : &schedule->tile.rows_run_deep) |=
      (size_t)labs(stride_along(draft, use, deepest)) == load->type->size;
  *APPEND(tiler->operands) = load;
  return *APPEND(tiler->members) = member;
}

/* Points outside the grid take the steps too, so those must be unable to fail. */
static bool is_harmless(const struct node *node) {
  bool divides = (node->kind == NODE_BINARY || node->kind == NODE_UPDATE) &&
                 (node->op == OP_DIVIDE || node->op == OP_REMAINDER);
  if (node->kind == NODE_CALL)
    return calls_library(node) && !node->function->library->costly &&
           !*node->function->library->pointers;
  return !is_loop(node) && node->kind != NODE_ELEMENT && node->kind != NODE_INDEX &&
         !(divides && is_integer(node->type) && !child(node, 1)->is_constant);
}

/* The steps are counted even if no point reaches the loop. */
static bool is_all_harmless(const struct node *code) {
  EACH_NODE (node, code)
    if (!is_harmless(node)) return false;
  return true;
}

static bool take_operands(struct tiler *tiler, struct node *statement) {
  EACH_NODE (node, statement) {
    const struct use *use = map_get(&tiler->draft->uses_by_node, node);
    if (use && !use->is_own) {
      struct variable *member = node->kind == NODE_LOAD ? add_operand(tiler, node, use) : NULL;
      if (!member) return false;
      node = replace_node(node, value_of(member, node->range));
    }
    if (!is_harmless(node)) return false;
  }
  return true;
}

/* From the end, so that a declaration which only served an address is seen to be dead. */
static bool take_all_operands(struct tiler *tiler) {
  struct node *step = tiler->step;
  for (size_t slot = step->children.count; slot-- > 0;) {
    struct node *statement = child(step, slot);
    if (statement->kind == NODE_DECLARE && !mentions(step, statement->variable) &&
        !has_effects(statement))
      remove_node(statement);
    else if (!take_operands(tiler, statement))
      return false;
  }
  return !uses_any_axis(tiler->draft, step);
}

/* The axes that both sides use count tiles. The others are those of the rows, or the columns. */
static bool sort_axes(struct tiler *tiler) {
  struct schedule *schedule = tiler->draft->schedule;
  enum { BOTH, ROWS, COLUMNS, KINDS } kinds[KPAR_MAX_COLLAPSE];
  size_t order[KPAR_MAX_COLLAPSE], count = 0;
  for (size_t place = 0; place < schedule->rank; place++) {
    size_t axis = order[place] = schedule->order[place];
    bool of_rows = uses_axis(tiler->draft, child(tiler->tiled, STAGE_FETCH), axis);
    bool of_columns = uses_axis(tiler->draft, child(tiler->tiled, TILE_FETCH_COLUMN), axis);
    kinds[place] = !of_columns ? ROWS : of_rows ? BOTH : COLUMNS;
    schedule->tile.row_rank += kinds[place] == ROWS;
    schedule->tile.column_rank += kinds[place] == COLUMNS;
  }
  for (unsigned kind = BOTH; kind < KINDS; kind++)
    for (size_t place = 0; place < schedule->rank; place++)
      if (kinds[place] == kind) schedule->order[count++] = order[place];
  return schedule->tile.column_rank &&
         (tiler->draft->is_for_host || (schedule->tile.row_rank && tiler->stages->operands.count));
}

/* State: what a point keeps from one part to the next. */

static bool is_from_start(const struct tiler *tiler, const struct node *node,
                          const struct node *part) {
  const struct node *home =
      node->kind == NODE_VARIABLE ? map_get(&tiler->draft->declarations, node->variable) : NULL;
  return home && is_local(node->variable) && !is_inside(home, part);
}

static struct variable *state_for(struct tiler *tiler, struct variable *variable,
                                  struct node *saves) {
  struct variable *member = map_get(&tiler->states, variable);
  if (member || !is_real(variable->type) || variable->is_address_taken) return member;
  map_put(&tiler->states, variable,
          member = add_member(&tiler->stages->state, "kpar_state", variable->type));
  add_child(saves, assignment(name_of(member, saves->range), value_of(variable, saves->range)));
  return member;
}

/* What can be worked out again takes no register meanwhile. */
static bool connect(struct tiler *tiler, struct node *part, struct node *again,
                    struct node *saves) {
  struct draft *draft = tiler->draft;
  EACH_NODE (node, part) {
    if (!is_from_start(tiler, node, part)) continue;
    struct variable *old = node->variable;
    struct node *value = again && !map_get(&tiler->states, old) && is_scalar(old->type)
                             ? slice(draft, value_of(old, node->range), draft->body, again)
                             : NULL;
    struct variable *own = value ? declare_local(draft, again, old->name, old->type, value)
                                 : state_for(tiler, old, saves);
    if (!own) return false;
    if (value) map_put(&draft->declarations, own, NULL);
    rename_in(part, old, own);
  }
  return true;
}

/* Through the variables that only name it. */
static const struct variable *operand_in(const struct tiler *tiler, const struct node *value) {
  const struct variable *variable = value->kind == NODE_LOAD ? named_variable(value) : NULL;
  const struct node *home = variable ? map_get(&tiler->draft->declarations, variable) : NULL;
  return home && child(home, 0) ? operand_in(tiler, child(home, 0)) : variable;
}

static bool is_one_double(variable_list members) {
  return members.count == 1 && is_floating(members.items[0]->type) &&
         members.items[0]->type->size == sizeof(double);
}

/* Whether a step is just `state += row * column`, which tensor cores do in the same order. */
static bool is_product(const struct tiler *tiler) {
  const struct stages *stages = tiler->stages;
  const struct node *last = child(tiler->step, tiler->step->children.count - 1);
  EACH_CHILD (statement, tiler->step)
    if (statement != last &&
        (statement->kind != NODE_DECLARE || mentions(statement, stages->state.items[0])))
      return false;
  const struct update *update = last->kind == NODE_EVALUATE ? match_update(child(last, 0)) : NULL;
  if (!tiler->draft->unit->may_contract || !is_one_double(stages->state) ||
      !is_one_double(stages->operands) || !is_one_double(stages->column_operands) || !update ||
      !has_op(update, REDUCE_ADD) || update->subtracts || update->operands.count != 1 ||
      named_variable(update->object) != stages->state.items[0] ||
      !is_binary(update->operands.items[0], OP_MULTIPLY))
    return false;
  const struct variable *left = operand_in(tiler, child(update->operands.items[0], 0));
  const struct variable *right = operand_in(tiler, child(update->operands.items[0], 1));
  const struct variable *row = stages->operands.items[0],
                        *column = stages->column_operands.items[0];
  return (left == row && right == column) || (left == column && right == row);
}

/* Larger tiles load less, until their state no longer fits the registers. */
static bool choose_shape(struct tiler *tiler) {
  struct tile *tile = &tiler->draft->schedule->tile;
  size_t state = bytes_of(tiler->stages->state);
  size_t operands =
      larger(bytes_of(tiler->stages->operands), bytes_of(tiler->stages->column_operands));
  tile->rows = tile->columns = 64;
  tile->own_rows = state <= sizeof(double) && operands <= sizeof(double) ? 8 : 4;
  tile->own_columns = 4;
  tile->depth = operands <= sizeof(float) ? 16 : 8;
  tile->is_product = state && is_product(tiler);
  if (tile->is_product) tile->own_rows = 4, tile->own_columns = 8, tile->depth = 16;
  return state && state <= MOST_BYTES && operands <= MOST_BYTES;
}

/* Few tiles leave the device waiting for memory. So these are more, and fetch further ahead. */
void shrink_tile(struct schedule *schedule) {
  const struct stages *stages = child(schedule->kernel->code.body, 0)->stages;
  size_t operands = larger(bytes_of(stages->operands), bytes_of(stages->column_operands));
  struct tile *tile = &schedule->tile;
  tile->rows = tile->columns = 32;
  tile->own_rows = 2, tile->own_columns = 4;
  tile->depth = 256 / (unsigned)operands;
}

static void describe_levels(struct tiler *tiler) {
  const char *depth = "1";
  EACH (level, tiler->levels) {
    depth = format("kpar_smaller(%s * kpar_smaller(%s, 1L << 31), 1L << 31)", depth,
                   most_trips_text(tiler->draft, (*level)->scope));
    (*level)->verdict = "tiles of points share its operands";
    (*level)->is_mapped = true;
  }
  *APPEND(tiler->draft->schedule->inner_trips) = depth;
  assume(tiler->draft, format("%s < 1L << 31", depth));
}

/* Leaves [accumulators, step, saves, finish] in the loop's place, in one block. */
static bool cut_iteration(struct tiler *tiler, node_list rest) {
  struct draft *draft = tiler->draft;
  const struct inner_loop *loop = tiler->levels.items[0];
  const struct node *innermost = tiler->levels.items[tiler->levels.count - 1]->node;
  struct range range = loop->node->range;
  struct node *place = new_block(range), *loads = new_block(range);
  struct node *finish = new_block(range),
              *counting = new_node(NODE_SEQUENCE, draft->unit->types.int_type, range);
  accumulator_list accumulators = {0};
  if (!find_accumulators(draft, loop, child(innermost, LOOP_BODY), &accumulators)) return false;
  EACH (each, accumulators) hold_in_variable(draft, loop, each, place, loads, finish);
  EACH (statement, rest) remove_node(*statement);
  EACH (statement, rest) add_child(finish, *statement);
  replace_node(loop->node, place);
  add_child(place, loads);
  add_child(place, tiler->step);
  add_child(place, finish);
  struct node *again = new_block(range);
  if (!make_step(tiler, counting) || !is_all_harmless(counting) || !take_all_operands(tiler) ||
      !connect(tiler, tiler->step, NULL, loads) || !connect(tiler, finish, again, loads))
    return false;
  place->children.count -= 2;
  add_child(place, assignment(name_of(generated_variable("kpar_reached", counting->type), range),
                              integer_constant(counting->type, 1, range)));
  add_child(again, finish);
  set_child(tiler->tiled, STAGE_TRIPS, counting);
  set_child(tiler->tiled, STAGE_COMPUTE, tiler->step);
  set_child(tiler->tiled, TILE_FINISH, again);
  return !has_long_loop(finish, LEAST_DEPTH) && !has_long_loop(draft->body, LEAST_DEPTH);
}

bool tile_loops(struct draft *draft) {
  struct range range = draft->body->range;
  struct tiler tiler = {
      .draft = draft, .tiled = new_node(NODE_BY_TILES, NULL, range), .step = new_block(range)};
  node_list rest = {0};
  if (draft->kernel->nest->targets.count || !find_levels(&tiler) ||
      !find_rest(draft, tiler.levels.items[0]->node, &rest))
    return false;
  draft->schedule->tile.has_gaps = !is_sure_in(tiler.levels.items[0]->node, draft->body);
  tiler.tiled->stages = tiler.stages = NEW(struct stages);
  set_child(tiler.tiled, STAGE_FETCH, new_block(range));
  set_child(tiler.tiled, TILE_FETCH_COLUMN, new_block(range));
  if (!cut_iteration(&tiler, rest) || !sort_axes(&tiler) || !choose_shape(&tiler)) return false;
  describe_levels(&tiler);
  replace_node(draft->body, tiler.tiled);
  set_child(tiler.tiled, TILE_START, draft->body);
  return true;
}
