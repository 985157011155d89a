/* Swaps a loop that carries sums in memory with the independent loop inside it.
 *
 * In `for (k) for (j) y[j] += a[k][j]`, lanes that share the inner loop wait for each other and for
 * memory in every trip of the outer one. With j outside, each lane keeps its y[j] in a register. No
 * element's updates change their order. */
#include "draft.h"

static bool is_fixed_in(struct draft *draft, const struct loop *header, const struct node *region) {
  struct node *needs = new_block(region->range);
  return slice(draft, header->first, region, needs) && slice(draft, header->bound, region, needs) &&
         !needs->children.count;
}

/* The loop that the body holds after nothing but declarations; null if there is none. */
static const struct inner_loop *only_loop_in(const struct draft *draft,
                                             const struct inner_loop *outer) {
  node_list statements = {0};
  flatten_into(&statements, child(outer->node, LOOP_BODY));
  for (size_t i = 0; i + 1 < statements.count; i++)
    if (statements.items[i]->kind != NODE_DECLARE || has_effects(statements.items[i])) return NULL;
  EACH (loop, draft->loops)
    if (statements.count && (*loop)->node == statements.items[statements.count - 1]) return *loop;
  return NULL;
}

static bool revisits_memory(struct draft *draft, const struct inner_loop *outer) {
  EACH (use, draft->uses)
    if (stores_shared(*use) && (*use)->within & outer->bit &&
        !(depends_on(draft, (*use)->access->address.term) & (outer->bit | ANY_LOOP)))
      return true;
  return false;
}

/* The inner header is evaluated only if the outer loop runs, as before. */
static void swap_loops(struct draft *draft, const struct inner_loop *outer,
                       const struct inner_loop *inner) {
  struct node *block = replace_node(outer->node, new_block(outer->node->range));
  struct variable *first, *trips = declare_trips(draft, block, &outer->header, &first);
  replace_node(inner->node, child(inner->node, LOOP_BODY));
  set_child(inner->node, LOOP_BODY, wrap(NODE_BLOCK, NULL, outer->node));
  add_child(block, only_if(value_of(trips, block->range), inner->node));
}

static bool may_swap(struct draft *draft, const struct inner_loop *outer,
                     const struct inner_loop *inner) {
  struct assumptions before = assumptions_of(draft);
  if (!inner || !is_long(outer) || !is_long(inner) || !revisits_memory(draft, outer) ||
      !is_fixed_in(draft, &outer->header, outer->node) ||
      !is_fixed_in(draft, &inner->header, outer->node))
    return false;
  if (!find_conflict_in(draft, inner, outer, (accumulator_list){0})) return true;
  return_to(draft, before);
  return false;
}

/* From the inside, where a swap gains most. */
bool interchange_loops(struct draft *draft) {
  bool has_swapped = false;
  for (size_t i = draft->loops.count; i-- > 0;) {
    const struct inner_loop *outer = draft->loops.items[i], *inner = only_loop_in(draft, outer);
    if (!may_swap(draft, outer, inner)) continue;
    swap_loops(draft, outer, inner);
    has_swapped = true;
  }
  return has_swapped;
}
