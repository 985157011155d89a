/* Marks the loads of memory that no iteration writes.
 *
 * `restrict` tells nvcc that only of what the kernel's own parameters point to. Behind a table of
 * rows or a struct of pointers, it would load everything again after each store. */
#include "draft.h"

/* A pointer that the iteration has made itself may lead to a parameter, which is not global memory.
 */
static bool is_behind_plain_pointer(const struct draft *draft, const struct use *use) {
  const struct atom *base = base_of(use->access->address.term);
  if (!base || base->kind != ATOM_LOAD) return false;
  const struct variable *holder = variable_at(base->address);
  const struct argument *argument = argument_for(draft->kernel, holder);
  return !holder || (argument && !argument->restricted);
}

static bool is_never_written(struct draft *draft, const struct use *use) {
  EACH (store, draft->uses)
    if ((*store)->writes && !are_different_objects(draft, *store, use)) return false;
  return !use->is_unstable;
}

void mark_invariant_loads(struct draft *draft) {
  EACH_NODE (node, draft->kernel->code.body) {
    const struct use *use = node->kind == NODE_LOAD ? map_get(&draft->uses_by_node, node) : NULL;
    const struct type *type = use ? child(node, 0)->type : NULL;
    node->is_invariant =
        use && !use->is_own && !use->is_partial && !use->is_of_point && !use->access->is_atomic &&
        !type->is_volatile && !type->is_atomic && (is_real(type) || is_pointer(type)) &&
        (type->size == sizeof(int) || type->size == sizeof(long)) && !is_packed(child(node, 0)) &&
        is_behind_plain_pointer(draft, use) && is_never_written(draft, use);
  }
}
