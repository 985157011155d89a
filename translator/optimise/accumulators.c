/* Keeps memory that a loop updates again and again, as in `y[i] += ...`, in a variable. */
#include "draft.h"

loop_set serial_loops_in(const struct draft *draft, const struct inner_loop *loop) {
  loop_set loops = loop->nested | ANY_LOOP;
  EACH (other, draft->loops)
    if ((*other)->is_gone) loops &= ~(*other)->bit;
  return loops;
}

static struct node *lvalue_of(const struct use *use) { return child(use->site, 0); }

static bool is_plain(const struct use *use) {
  const struct access *access = use->access;
  return access->lvalue && !is_in_call(access) && !access->is_atomic && is_real(access->type) &&
         !is_bit_field(access->lvalue);
}

static bool is_listed(accumulator_list list, const struct use *store) {
  EACH (accumulator, list)
    EACH (use, accumulator->uses)
      if (*use == store) return true;
  return false;
}

static bool has_fixed_place(const struct node *lvalue) {
  EACH_NODE (node, lvalue)
    if (node->kind == NODE_LOAD) return false;
  return true;
}

/* Unless it is sure to exist, memory is loaded and stored only if the loop surely would. */
static bool gather(struct draft *draft, const struct inner_loop *loop, const struct node *sure,
                   struct accumulator *accumulator) {
  const struct use *store = accumulator->store;
  EACH (each, draft->uses) {
    struct use *use = *each;
    if (!is_inside(use->site, loop->node)) continue;
    if (use->access->address.term == store->access->address.term && is_plain(use) &&
        same_type(use->access->type, store->access->type) && use->within & loop->bit)
      *APPEND(accumulator->uses) = use;
    else if (!are_separate(draft, (struct pair){{store, use}, {0}, serial_loops_in(draft, loop)}))
      return false;
  }
  bool is_in_loop = false;
  for (const struct node *node = store->site; node != sure && node->parent; node = node->parent)
    is_in_loop |= is_loop(node);
  return is_plain(store) &&
         ((store->is_own && has_fixed_place(lvalue_of(store))) ||
          (is_inside(store->site, sure) && is_sure_in(store->site, sure) && !is_in_loop)) &&
         slice(draft, lvalue_of(store), loop->node, new_block(sure->range));
}

bool find_accumulators(struct draft *draft, const struct inner_loop *loop, const struct node *sure,
                       accumulator_list *found) {
  EACH (each, draft->uses) {
    const struct use *store = *each;
    if (!store->writes || !(store->within & loop->bit) || store->homes & loop->bit ||
        store->is_partial || store->commutes || is_listed(*found, store) ||
        depends_on(draft, store->access->address.term) & serial_loops_in(draft, loop))
      continue;
    struct accumulator *accumulator = APPEND(*found);
    accumulator->store = store;
    if (!gather(draft, loop, sure, accumulator)) return false;
  }
  return true;
}

bool stores_shared_in(const struct draft *draft, const struct inner_loop *loop,
                      accumulator_list held) {
  EACH (use, draft->uses)
    if (stores_shared(*use) && (*use)->within & loop->bit && !is_listed(held, *use)) return true;
  return false;
}

const char *find_conflict_in(struct draft *draft, const struct inner_loop *loop,
                             const struct inner_loop *region, accumulator_list held) {
  EACH (each, draft->uses) {
    const struct use *store = *each;
    if (!store->writes || !(store->within & loop->bit) || store->homes & loop->bit ||
        is_listed(held, store))
      continue;
    if (store->is_own) return format("each lane would have its own '%s'", use_text(draft, store));
    EACH (other, draft->uses) {
      struct pair pair = {{store, *other},
                          {loop, (*other)->within & loop->bit ? loop : NULL},
                          serial_loops_in(draft, region)};
      if (is_inside((*other)->site, region->node) && !is_listed(held, *other) &&
          !are_separate(draft, pair))
        return describe_pair(draft, pair);
    }
  }
  return NULL;
}

struct variable *hold_in_variable(struct draft *draft, const struct inner_loop *loop,
                                  const struct accumulator *accumulator, struct node *home,
                                  struct node *before, struct node *after) {
  const struct node *lvalue = lvalue_of(accumulator->store);
  bool is_named = accumulator->store->is_own;
  EACH (use, accumulator->uses) is_named &= named_variable(lvalue_of(*use)) != NULL;
  if (is_named) return named_variable(lvalue);
  struct range range = lvalue->range;
  struct variable *variable = declare_local(draft, home, "held", lvalue->type, NULL);
  struct node *from = slice(draft, lvalue, loop->node, before);
  struct node *to = slice(draft, lvalue, loop->node, after);
  add_child(before, assignment(name_of(variable, range), load_of(from)));
  add_child(after, assignment(to, value_of(variable, range)));
  EACH (use, accumulator->uses) {
    replace_node(lvalue_of(*use), name_of(variable, range));
    map_put(&draft->uses_by_node, (*use)->site, NULL);
    (*use)->is_held = true;
  }
  return variable;
}
