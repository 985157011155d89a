/* Lays out the axes that spread.c has chosen, and rewrites their loops.
 *
 * An axis is as long as its longest loop, and a guard skips the trips that a shorter one lacks. If
 * no launch can tell that length, or the loop may not run at all, the axis is a guess: each thread
 * then takes every so-manieth trip. */
#include "draft.h"

#include <stdlib.h>
#include <string.h>

enum { SERIAL_WEIGHT = 8 };

static struct node *coordinate(const struct draft *draft, size_t axis, struct range range) {
  return value_of(generated_variable(format("kpar_at.k[%zu]", axis), draft->unit->types.size_type),
                  range);
}

/* A constant in unrolled code; see struct point. */
static struct node *ahead(const struct draft *draft, size_t axis, struct range range) {
  return value_of(
      generated_variable(format("kpar_at.ahead[%zu]", axis), draft->unit->types.int_type), range);
}

static struct node *own_trip(const struct draft *draft, size_t axis, struct range range) {
  const struct type *size = draft->unit->types.size_type;
  return binary(OP_ADD, size, coordinate(draft, axis, range),
                converted_to(size, ahead(draft, axis, range)));
}

bool uses_axis(const struct draft *draft, const struct node *code, size_t axis) {
  const char *name = format("kpar_at.k[%zu]", axis);
  EACH_NODE (node, code)
    if (node->kind == NODE_INDEX
            ? node->loop == draft->kernel->nest->loops.items + axis
            : node->kind == NODE_VARIABLE && !strcmp(node->variable->name, name))
      return true;
  return false;
}

/* How much would be gained if neighbouring threads were neighbours along this axis. */
static size_t density_of(struct draft *draft, size_t axis) {
  loop_set serial = 0;
  size_t density = 0;
  EACH (loop, draft->loops)
    if (!(*loop)->axis) serial |= (*loop)->bit;
  EACH (each, draft->uses) {
    const struct use *use = *each;
    size_t stride = (size_t)labs(stride_along(draft, use, counter_along(draft, use, axis)));
    if (use->is_own || !stride || stride > larger(SECTOR_BYTES, use->access->bytes)) continue;
    bool repeats = depends_on(draft, use->access->address.term) & serial;
    density += (size_t)(1 + use->writes) * (1 + (stride == use->access->bytes)) *
               (repeats ? SERIAL_WEIGHT : 1);
  }
  return density;
}

bool order_axes(struct draft *draft) {
  struct schedule *schedule = draft->schedule;
  size_t last = schedule->rank - 1, densest = last;
  for (size_t axis = last; axis-- > 0;)
    if (density_of(draft, axis) > density_of(draft, densest)) densest = axis;
  for (size_t place = densest; place < last; place++) schedule->order[place] = place + 1;
  schedule->order[last] = densest;
  return densest != last;
}

static struct node *comparison(const struct draft *draft, enum operation op, struct node *left,
                               struct node *right) {
  return binary(op, draft->unit->types.int_type, left, right);
}

static struct node *by_first_threads(const struct draft *draft, size_t axis, struct node *code) {
  struct node *zero = integer_constant(draft->unit->types.size_type, 0, code->range);
  return only_if(comparison(draft, OP_EQUAL, own_trip(draft, axis, code->range), zero), code);
}

void guard_lone(struct draft *draft, size_t axis) {
  EACH (each, draft->lone[axis]) {
    struct node *statement = *each;
    *each = replace_node(statement, new_block(statement->range));
    add_child(*each, by_first_threads(draft, axis, statement));
  }
}

static void drop_statement(struct draft *draft, struct node *statement) {
  size_t kept = 0;
  EACH (use, draft->uses)
    if (!is_inside((*use)->site, statement)) draft->uses.items[kept++] = *use;
  draft->uses.count = kept;
  replace_node(statement, new_block(statement->range));
}

/* Takes away a test of nothing but the kernel's arguments, as in `if (bias) bias[i] += x`, and
 * returns it; or null. Without it, nvcc can keep the sum in a register. */
static struct node *take_fixed_test(const struct draft *draft, node_list lone) {
  struct node *branch = lone.count == 1 ? child(child(*lone.items, 0), 1) : NULL;
  if (!is_kind(branch, NODE_IF) || child(branch, 2)) return NULL;
  EACH_NODE (node, child(branch, 0))
    if (node->kind == NODE_VARIABLE
            ? !argument_for(draft->kernel, node->variable) || !is_scalar(node->type) ||
                  map_get(&draft->uses_by_node, node->parent)
            : node->kind == NODE_ELEMENT || has_effects(node) || is_binary(node, OP_DIVIDE) ||
                  is_binary(node, OP_REMAINDER))
      return NULL;
  replace_node(branch, child(branch, 1));
  return child(branch, 0);
}

/* Those statements share nothing with the axis's loops, or it would have none. So a copy of the
 * iteration without the loops can run them at any time. */
struct node *split_off_lone(struct draft *draft, const struct node *loop) {
  size_t axis = 0;
  for (size_t each = 0; each < draft->schedule->rank; each++)
    EACH (statement, draft->lone[each])
      if (is_inside(*statement, loop)) axis = each;
  if (!axis) return NULL;
  struct node *test = take_fixed_test(draft, draft->lone[axis]);
  struct map along = {0};
  EACH (each, draft->loops)
    if ((*each)->axis == axis) set_add(&along, (*each)->node);
  struct node *copy = copy_tree(draft->body, &(struct map){0}, &along);
  EACH_NODE (node, copy)
    if (map_get(&along, node)) node->children.count = 0;
  static const struct hints unrolled = {.unroll = true, .unroll_count = 32};
  EACH_NODE (node, copy)
    if (may_repeat(node) && !has_long_loop(child(node, LOOP_BODY), 2)) node->hints = &unrolled;
  EACH (statement, draft->lone[axis]) drop_statement(draft, *statement);
  return wrap(NODE_BLOCK, NULL, by_first_threads(draft, axis, test ? only_if(test, copy) : copy));
}

/* Forms of a loop along an axis. */

enum form { EXACT, GUARDED, BY_INDEX, STRIDED };

static const struct term *first_term(const struct inner_loop *loop) {
  return loop->scope->tested->parts->atom->operands[0];
}

static const struct term *end_term(struct draft *draft, const struct inner_loop *loop) {
  return sum_term(&draft->analysis->terms, first_term(loop), loop->scope->span, 1);
}

/* In `for (j = i; j < n; j++)`, a tile's columns share operands only if they share j. */
static bool counts_by_index(struct draft *draft, const struct inner_loop *loop) {
  loop_set start = depends_on(draft, first_term(loop));
  return draft->schedule->mapping == KPAR_BY_TILES && loop->header.step == 1 && start &&
         !(start & ~KERNEL_LOOPS) && loop->header.compared_as->is_signed &&
         !loop->header.is_unsigned && value_text(draft, end_term(draft, loop)) &&
         bound_text(draft, first_term(loop), false);
}

/* An unsigned start may have wrapped round, which its term does not show. */
static bool is_span_exact(struct draft *draft, const struct inner_loop *loop) {
  return value_text(draft, loop->scope->span) &&
         ((loop->header.compared_as->is_signed && !loop->header.is_unsigned) ||
          (loop->header.first->is_constant && loop->header.first->integer >= 0 &&
           loop->header.step > 0));
}

static enum form form_of(struct draft *draft, loop_list loops) {
  if (draft->is_watched) return STRIDED;
  bool is_exact = true;
  EACH (loop, loops) {
    bool is_sure = false;
    EACH (other, loops)
      is_sure |=
          (*other)->scope->span == (*loop)->scope->span && is_sure_in((*other)->node, draft->body);
    if (!is_sure || !most_trips_text(draft, (*loop)->scope)) return STRIDED;
    is_exact &= is_span_exact(draft, *loop) &&
                (*loop)->scope->span == loops.items[0]->scope->span &&
                (*loop)->scope->step == loops.items[0]->scope->step;
  }
  if (is_exact) return EXACT;
  return loops.count == 1 && counts_by_index(draft, loops.items[0]) ? BY_INDEX : GUARDED;
}

/* Enough threads to fill a device, but not so many that it matters if all are idle. */
static const char *guessed_length(const char *longest, bool is_densest) {
  const char *room = is_densest ? "kpar_larger(32, (1L << 22) / kpar_trips)" : "32";
  if (longest) return format("kpar_smaller(%s, %s)", longest, room);
  return is_densest ? "kpar_larger(8, kpar_smaller(256, (1L << 20) / kpar_trips))" : "4";
}

static const char *length_of(struct draft *draft, size_t axis, loop_list loops, enum form form) {
  const struct inner_loop *first = loops.items[0];
  const char *longest = form == EXACT ? "0" : "1";
  EACH (loop, loops) {
    const char *trips = most_trips_text(draft, (*loop)->scope);
    longest = longest && trips ? format("kpar_larger(%s, %s)", longest, trips) : NULL;
  }
  if (form == STRIDED)
    return guessed_length(longest, place_of(draft->schedule, axis) + 1 == draft->schedule->rank);
  if (form == BY_INDEX) {
    longest = format("kpar_larger(1, %s)", value_text(draft, end_term(draft, first)));
    assume(draft, format("%s >= 0", bound_text(draft, first_term(first), false)));
  }
  assume(draft, format("%s < 1L << 31", longest));
  return longest;
}

/* Rewriting. */

static struct node *own_index(struct draft *draft, const struct loop *loop, struct variable *first,
                              size_t axis) {
  struct range range = loop->first->range;
  return index_ahead(draft, loop, first, coordinate(draft, axis, range), ahead(draft, axis, range));
}

/* A watched copy also serves launches for which nothing is proven. Its axes then have one thread,
 * and the loop's own condition says when to stop. */
static void heed_condition(const struct draft *draft, const struct inner_loop *loop,
                           struct node *trips, struct variable *length) {
  const struct range range = loop->node->range;
  const struct type *truth = draft->unit->types.int_type;
  struct node *is_alone = comparison(draft, OP_EQUAL, value_of(length, range),
                                     integer_constant(length->type, 1, range));
  set_child(trips, LOOP_CONDITION,
            comparison(draft, OP_EITHER, is_alone, child(trips, LOOP_CONDITION)));
  struct node *has_ended = comparison(draft, OP_EQUAL, child(loop->node, LOOP_CONDITION),
                                      integer_constant(truth, 0, range));
  insert_child(child(trips, LOOP_BODY), 1, only_if(has_ended, new_node(NODE_BREAK, NULL, range)));
}

static struct node *strided_trips(struct draft *draft, const struct inner_loop *loop,
                                  struct variable *first) {
  const struct type *size = draft->unit->types.size_type;
  struct range range = loop->node->range;
  struct node *block = new_block(range), *trips = new_node(NODE_FOR, NULL, range);
  struct variable *count =
      declare_local(draft, block, "trips", size, count_trips_from(draft, &loop->header, first));
  struct variable *trip =
      declare_local(draft, block, "trip", size, own_trip(draft, loop->axis, range));
  struct variable *length =
      generated_variable(format("kpar_g.counts[%zu]", place_of(draft->schedule, loop->axis)), size);
  struct node *step = wrap(NODE_UPDATE, size, name_of(trip, range));
  step->op = OP_ADD;
  step->computed_as = size;
  add_child(step, value_of(length, range));
  set_child(trips, LOOP_CONDITION,
            comparison(draft, OP_LESS, value_of(trip, range), value_of(count, range)));
  set_child(trips, LOOP_STEP, wrap(NODE_EVALUATE, NULL, step));
  set_child(trips, LOOP_BODY,
            one_trip(draft, loop, index_after(draft, &loop->header, first, value_of(trip, range))));
  if (draft->is_watched) heed_condition(draft, loop, trips, length);
  add_child(block, trips);
  return block;
}

static struct node *trip_by_index(struct draft *draft, const struct inner_loop *loop,
                                  struct variable *first) {
  struct range range = loop->node->range;
  struct node *index = converted_to(first->type, own_trip(draft, loop->axis, range));
  struct node *has_begun = comparison(draft, OP_AT_LEAST, copy_code(draft, index, &(struct map){0}),
                                      value_of(first, range));
  struct node *block = one_trip(draft, loop, index), *body = child(block, 1);
  set_child(
      block, 1,
      only_if(comparison(draft, OP_BOTH, has_begun, child(loop->node, LOOP_CONDITION)), body));
  return block;
}

static void rewrite_loop(struct draft *draft, struct inner_loop *loop, enum form form) {
  const struct loop *header = &loop->header;
  struct range range = loop->node->range;
  struct node *block = replace_node(loop->node, new_block(range));
  struct variable *first =
      declare_local(draft, block, "first", header->index->type, (struct node *)header->first);
  struct node *trips = form == STRIDED ? strided_trips(draft, loop, first)
                       : form == BY_INDEX
                           ? trip_by_index(draft, loop, first)
                           : one_trip(draft, loop, own_index(draft, header, first, loop->axis));
  if (form == GUARDED)
    trips = only_if(comparison(draft, OP_LESS, own_trip(draft, loop->axis, range),
                               count_trips_from(draft, header, first)),
                    trips);
  add_child(block, trips);
  loop->node = block;
  loop->is_gone = form != STRIDED;
}

void apply_axis(struct draft *draft, size_t axis) {
  loop_list loops = loops_along(draft, axis);
  enum form form = form_of(draft, loops);
  const char *start = form == EXACT && loops.items[0]->header.step == 1
                          ? value_text(draft, first_term(loops.items[0]))
                          : NULL;
  draft->schedule->counts[axis] = length_of(draft, axis, loops, form);
  draft->schedule->starts[axis] = start ? start : "0";
  EACH (loop, loops) rewrite_loop(draft, *loop, form);
}

/* Arrays of which a thread now uses one element. */

/* Null unless that is just a constant and multiples of the thread's own trips. */
static const struct term *element_of_thread(struct draft *draft, const struct use *use) {
  struct terms *terms = &draft->analysis->terms;
  const struct term *address = use->access->address.term;
  EACH (loop, draft->loops) {
    long stride = (*loop)->is_gone ? stride_along(draft, use, (*loop)->counter) : 0;
    const struct term *axis =
        operation_term(terms, (size_t)element_of_thread + (*loop)->axis, NULL, NULL);
    if (!stride) continue;
    address = sum_term(terms, address, atom_term(terms, (*loop)->counter), -stride);
    if (depends_on(draft, address) & ~KERNEL_LOOPS) return NULL;
    return sum_term(terms, address, axis, stride);
  }
  return NULL;
}

static void contract_array(struct draft *draft, struct node *home) {
  const struct term *element = NULL;
  node_list lvalues = {0};
  EACH_NODE (node, draft->body) {
    if (node->kind != NODE_VARIABLE || node->variable != home->variable) continue;
    const struct use *use = map_get(&draft->uses_by_node, use_of(node));
    const struct term *own = use && use->access->lvalue ? element_of_thread(draft, use) : NULL;
    if (!own || (element && own != element) ||
        !same_type(use->access->type, home->variable->type->element))
      return;
    element = own;
    *APPEND(lvalues) = child(use_of(node), 0);
    if (has_effects(child(use_of(node), 0))) return;
  }
  struct variable *scalar =
      new_variable(home->variable->name, home->variable->type->element, home->variable->offset);
  EACH (lvalue, lvalues) replace_node(*lvalue, name_of(scalar, (*lvalue)->range));
  home->variable = scalar;
  map_put(&draft->declarations, scalar, home);
}

void contract_arrays(struct draft *draft) {
  EACH_NODE (node, draft->body)
    if (node->kind == NODE_DECLARE && is_local(node->variable) && !child(node, 0) &&
        !map_get(&draft->kernel->code.storage, node->variable) && is_array(node->variable->type) &&
        is_scalar(node->variable->type->element))
      contract_array(draft, node);
}
