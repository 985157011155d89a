/* Which serial loops can be counted. Those that are blocked by hand often have a variable step, or
 * end at the nearer of two bounds. */
#include "walker.h"

static bool is_simple(const struct node *value) {
  EACH_NODE (node, value)
    if (node->kind == NODE_CALL || is_store(node) || node->kind == NODE_SEQUENCE) return false;
  return true;
}

static bool stays_during(struct walker *walker, const struct node *value, const struct node *loop) {
  EACH_NODE (node, value) {
    if (node->kind != NODE_LOAD) continue;
    struct variable *variable = named_variable(node);
    if (!variable || (is_local(variable) && !binding_of(walker, variable)->is_tracked))
      return false;
    EACH_NODE (inner, loop)
      if (is_store(inner) && named_variable(child(inner, 0)) == variable) return false;
  }
  return is_simple(value);
}

/* As in `for (i = 0; i < n; i += block)`. If only its bound can end the loop, and its index cannot
 * wrap round, then the step leads towards the bound. */
static bool has_steady_step(struct walker *walker, const struct loop *loop) {
  return !loop->pointer && !loop->is_unsigned && loop->bits >= 32 && loop->compared_as->is_signed &&
         loop->relation != UNEQUAL && !walker->frame->has_labels &&
         !find_kind(loop->node, NODE_BREAK) && !find_kind(loop->node, NODE_RETURN) &&
         stays_during(walker, loop->step_size, loop->node);
}

/* As if the loop had that condition. */
static bool read_loop_with(const struct node *node, struct node *condition, struct loop *loop) {
  struct node view = *node;
  view.children = (node_list){0};
  for (size_t slot = 0; slot < node->children.count; slot++)
    *APPEND(view.children) = slot == LOOP_CONDITION ? condition : child(node, slot);
  bool is_read = read_loop(&view, loop, NULL);
  loop->node = node;
  return is_read;
}

/* As in `j < first + 32 && j < n`. The second bound is taken to be evaluated in any case. */
static bool read_two_bounds(struct walker *walker, const struct node *node, struct header *header) {
  const struct node *both = node->kind == NODE_FOR ? bare(child(node, LOOP_CONDITION)) : NULL;
  struct loop *loop = &header->loop, second;
  if (!both || !is_binary(both, OP_BOTH) || !read_loop_with(node, child(both, 0), loop) ||
      !read_loop_with(node, child(both, 1), &second))
    return false;
  header->second_bound = second.bound;
  return loop->step > 0 && !loop->pointer && !loop->may_overrun && counts_up(loop) &&
         loop->relation == second.relation && same_type(loop->compared_as, second.compared_as) &&
         stays_during(walker, loop->bound, node) && stays_during(walker, second.bound, node);
}

/* Blocked loops are counted only for a launch's checks. Those of the compiler must know which trips
 * are surely made, and so must the optimiser. */
bool read_header(struct walker *walker, const struct node *node, struct header *header) {
  const struct loop *loop = &header->loop;
  bool is_for_launch = walker->kernel && !walker->kernel->schedule;
  header->second_bound = NULL;
  return (read_loop(node, &header->loop, NULL) ||
          (is_for_launch && read_two_bounds(walker, node, header))) &&
         (loop->step || (is_for_launch && has_steady_step(walker, loop))) &&
         is_simple(loop->bound) && binding_of(walker, loop->index)->is_tracked;
}

/* Without a sign, a difference may stand for a huge number. */
static bool is_exact(struct value value, const struct type *type) {
  bool may_be_negative = value.term->constant < 0;
  EACH_MULTIPLE (part, value.term) may_be_negative |= part->factor < 0;
  return !value.wraps && (type->is_signed || !may_be_negative);
}

/* Each is later taken apart into two cases, so they may not nest. */
void note_least(struct value merged, const struct type *type, struct value a, struct value b) {
  if (only_least_in(a.term) || only_least_in(b.term)) return;
  if (a.term == b.term || !is_integer(type) || !is_exact(a, type) || !is_exact(b, type)) return;
  struct atom *merge = (struct atom *)merged.term->parts->atom;
  merge->is_least = true;
  merge->operands[0] = a.term, merge->operands[1] = b.term;
}

bool picks_least(struct terms *terms, const struct term *tested, const struct term *if_true,
                 const struct term *if_false) {
  const struct atom *test = tested ? only_atom(tested) : NULL;
  if (!test || test->kind != ATOM_OPERATION || !test->type || !is_relation(test->op) ||
      test->operand_wraps)
    return false;
  bool is_less = test->op == OP_LESS || test->op == OP_AT_MOST;
  const struct term *low = test->operands[!is_less], *high = test->operands[is_less];
  return test->type->is_signed
             ? sum_term(terms, if_true, if_false, -1) == sum_term(terms, low, high, -1)
             : if_true == low && if_false == high &&
                   is_exact((struct value){.term = low}, test->type) &&
                   is_exact((struct value){.term = high}, test->type);
}
