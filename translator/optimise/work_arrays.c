/* Moves a work array of the iteration into the inner loop that uses it, so that the loop's trips no
 * longer share it.
 *
 * The array starts without a value. If every trip stores to the same elements, and does so before
 * it reads any, then an element that this trip has not set was set by no other either. So nothing
 * passes from one trip to the next, whichever elements they read. */
#include "draft.h"

typedef LIST(const struct access *) access_list;

static bool is_bare_array(const struct node *node) {
  return node->kind == NODE_DECLARE && is_local(node->variable) && !node->variable->is_generated &&
         is_array(node->variable->type) && !child(node, 0) && !child(node, 1);
}

bool has_work_array(const struct node *code) {
  EACH_NODE (node, code)
    if (is_bare_array(node)) return true;
  return false;
}

static bool is_alike_in_all_trips(struct draft *draft, const struct access *store,
                                  const struct inner_loop *loop) {
  loop_set varies = depends_on(draft, store->address.term);
  if (!store->lvalue || is_bit_field(store->lvalue) || store->position->skipped) return false;
  for (const struct scope *scope = store->position->scope; scope != loop->scope;
       scope = scope->outer) {
    if (!scope || scope->kind == SCOPE_SKIPPED || is_switch(scope)) return false;
    varies |= depends_on(draft, scope->kind == SCOPE_LOOP ? scope->span : scope->tested);
  }
  return !(varies & (loop->bit | ANY_LOOP));
}

static bool share_inner_loop(const struct access *a, const struct access *b,
                             const struct inner_loop *loop) {
  for (const struct scope *scope = a->position->scope; scope != loop->scope; scope = scope->outer)
    if (scope->kind == SCOPE_LOOP && is_in_scope(b, scope)) return true;
  return false;
}

/* It follows all stores of its trip, or one to that very element. */
static bool reads_own_trip(access_list all, const struct access *const *read,
                           const struct inner_loop *loop) {
  bool follows_all = true;
  EACH (each, all) {
    const struct access *store = *each;
    if (!(store->kind & ACCESS_WRITE)) continue;
    if (each < read && store->address.term == (*read)->address.term &&
        store->bytes == (*read)->bytes && is_in_scope(*read, store->position->scope))
      return true;
    follows_all &= each < read && !share_inner_loop(store, *read, loop);
  }
  return follows_all;
}

static bool may_move_into(struct draft *draft, const struct variable *array,
                          const struct inner_loop *loop) {
  access_list all = {0};
  EACH_IN_TEXT (node, draft->body)
    if ((node->kind == NODE_VARIABLE || node->kind == NODE_INITIALISE) && node->variable == array &&
        !is_inside(node, child(loop->node, LOOP_BODY)))
      return false;
  EACH (use, draft->uses) {
    const struct access *access = (*use)->access;
    if (variable_at(access->address) != array) continue;
    if (!((*use)->within & loop->bit) ||
        ((*use)->writes && !is_alike_in_all_trips(draft, access, loop)))
      return false;
    *APPEND(all) = access;
  }
  EACH (access, all)
    if ((*access)->kind & ACCESS_READ && !reads_own_trip(all, access, loop)) return false;
  return all.count > 0;
}

/* The deepest loop that it can reach, one loop at a time; null if there is none. */
static const struct inner_loop *new_home(struct draft *draft, const struct node *declaration) {
  const struct inner_loop *home = NULL;
  EACH (loop, draft->loops) {
    if (is_inside(declaration, (*loop)->node) || !mentions((*loop)->node, declaration->variable))
      continue;
    if (!(*loop)->counter || !may_move_into(draft, declaration->variable, *loop)) break;
    home = *loop;
  }
  return home;
}

void narrow_work_arrays(struct draft *draft) {
  node_list arrays = {0};
  loop_list homes = {0};
  if (draft->analysis->repeats_frames) return;
  EACH_NODE (node, draft->body) {
    const struct inner_loop *home = is_bare_array(node) ? new_home(draft, node) : NULL;
    if (home) *APPEND(arrays) = node, *APPEND(homes) = (struct inner_loop *)home;
  }
  for (size_t i = 0; i < arrays.count; i++) {
    struct node *body = as_block(child(homes.items[i]->node, LOOP_BODY));
    insert_child(body, 0, declaration(arrays.items[i]->variable, NULL, body->range));
    remove_node(arrays.items[i]);
  }
}
