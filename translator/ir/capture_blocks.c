/* The two statements of OpenMP's and OpenACC's `atomic capture`, as one. The analysis then sees one
 * atomic update of x and one plain store to v, as it does for `v = x++`. */
#include "updates.h"

static bool spells(const struct node *code, const struct node *lvalue) {
  EACH_NODE (node, code)
    if (node->is_lvalue && same_expression(node, lvalue)) return true;
  return false;
}

/* Whether it is `v = x` for the object of this store. x is then evaluated once instead of twice. */
static bool captures(const struct node *capture, const struct node *store) {
  if (capture->kind != NODE_ASSIGN || !is_store(store)) return false;
  const struct node *read = bare(child(capture, 1));
  EACH_NODE (node, read)
    if (node->kind == NODE_CALL || is_store(node)) return false;
  return read->is_lvalue && same_expression(read, child(store, 0));
}

void fold_capture_block(struct node *statement) {
  if (statement->kind != NODE_BLOCK || statement->children.count != 2) return;
  for (size_t slot = 0; slot < 2; slot++) {
    struct node *kept = child(statement, slot), *capture = expression_of(kept);
    struct node *store = expression_of(child(statement, !slot));
    /* The update would have to see the new v. */
    if (!captures(capture, store) || (!slot && spells(store, child(capture, 0)))) continue;
    struct node *load = bare(child(capture, 1))->parent;
    set_child(load->parent, load->slot, store);
    store->is_postfix = !slot;
    capture->is_implicit = true;
    statement->children.count = 0;
    add_child(statement, kept);
    return;
  }
}
