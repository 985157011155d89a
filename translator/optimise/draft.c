/* Starts a draft: analyses its code, and lists its loops and accesses. */
#include "draft.h"

#include "analysis/walker.h"

#include <kpar/grid.h>

/* What values depend on. The analysis's own variance lumps the inner loops together. */

static loop_set bit_of(const struct draft *draft, const struct scope *loop) {
  if (loop->number >= 0) return (loop_set)1 << loop->number;
  const loop_set *bit = map_get(&draft->bits, loop);
  return bit ? *bit : ANY_LOOP;
}

static loop_set decided_by(struct draft *draft, const struct position *position) {
  loop_set loops = position ? 0 : ANY_LOOP;
  for (const struct scope *scope = position ? position->scope : NULL; scope; scope = scope->outer)
    if (scope->kind == SCOPE_BRANCH && scope->tested) loops |= depends_on(draft, scope->tested);
  return position && position->skipped ? ANY_LOOP : loops;
}

static loop_set all_loops_of(const struct draft *draft, const struct scope *scope) {
  loop_set loops = KERNEL_LOOPS;
  for (; scope; scope = scope->outer)
    if (scope->kind == SCOPE_LOOP) loops |= bit_of(draft, scope);
  return loops;
}

/* What a loop assigns depends on its trip, and on those of the loops round it. So at worst does
 * what a branch assigns: it stays the same in a loop that begins later. */
static loop_set merge_depends_on(struct draft *draft, const struct atom *merge) {
  loop_set loops = 0, round = 0;
  if (merge->loop) return all_loops_of(draft, merge->loop);
  EACH (incoming, merge->incoming) {
    loops |= depends_on(draft, incoming->term) | decided_by(draft, incoming->position);
    round |= incoming->position ? all_loops_of(draft, incoming->position->scope) : ANY_LOOP;
  }
  return loops & ANY_LOOP ? (loops & ~ANY_LOOP) | round : loops;
}

static bool is_unstable(const struct draft *draft, const struct location *location) {
  location = find_location(location);
  const struct location *shares_bytes = location->overlay ? location->overlay : location;
  return shares_bytes->uses & KPAR_WRITTEN || location->may_be_local ||
         map_get(&draft->aliased, location);
}

static loop_set trace(struct draft *draft, const struct atom *atom) {
  loop_set loops = 0;
  switch (atom->kind) {
  case ATOM_ADDRESS: return 0;
  case ATOM_COUNTER: return bit_of(draft, atom->loop);
  case ATOM_MERGE: return merge_depends_on(draft, atom);
  case ATOM_LOAD:
    return is_unstable(draft, atom->address.location) ? ANY_LOOP
                                                      : depends_on(draft, atom->address.term);
  case ATOM_PRODUCT:
    for (size_t i = 0; i < MOST_FACTORS && atom->factors[i]; i++)
      loops |= atom_depends_on(draft, atom->factors[i]);
    return loops;
  case ATOM_OPERATION: /* one on floating-point numbers has lost its operands */
    return depends_on(draft, atom->operands[0]) | depends_on(draft, atom->operands[1]);
  default: return ANY_LOOP;
  }
}

loop_set atom_depends_on(struct draft *draft, const struct atom *atom) {
  loop_set *known = map_get(&draft->dependences, atom);
  if (known) return *known;
  map_put(&draft->dependences, atom, known = NEW(loop_set));
  *known = ANY_LOOP;
  return *known = trace(draft, atom);
}

loop_set depends_on(struct draft *draft, const struct term *term) {
  loop_set loops = term ? 0 : ANY_LOOP;
  if (term)
    EACH_MULTIPLE (part, term) loops |= atom_depends_on(draft, part->atom);
  return loops;
}

/* Loops. */

static bool has_own_long_loop(const struct node *code, long trips) {
  struct loop loop;
  EACH_NODE (node, code)
    if (node->kind == NODE_BY_LANES || is_row_copy(node) ||
        (may_repeat(node) &&
         !(read_loop(node, &loop, NULL) && loop.trips >= 0 && loop.trips < trips)))
      return true;
  return false;
}

bool has_long_loop(const struct node *code, long trips) {
  struct callees callees = {0};
  if (!code) return false;
  add_callees(&callees, code);
  EACH (function, callees.visible)
    if (has_own_long_loop((*function)->body, trips)) return true;
  return has_own_long_loop(code, trips);
}

bool may_print(const struct node *code) {
  struct callees callees = {0};
  add_callees(&callees, code);
  return calls(&callees, CALL_PRINT);
}

static bool is_in_expression(const struct node *node) {
  while (node && !node->type) node = node->parent;
  return node != NULL;
}

static void add_loop(struct draft *draft, struct node *node, const struct scope *scope,
                     const struct atom *counter) {
  struct inner_loop *loop = *APPEND(draft->loops) = NEW(struct inner_loop);
  *loop = (struct inner_loop){
      .node = node, .offset = offset_of(node), .scope = scope, .bit = bit_of(draft, scope)};
  EACH (each, draft->analysis->walker->scopes)
    for (const struct scope *outer = *each; outer && (*each)->kind == SCOPE_LOOP;
         outer = outer->outer)
      if (outer == scope) loop->nested |= bit_of(draft, *each);
  bool is_counted = read_loop(node, &loop->header, NULL) && scope->span && !loop->header.outlives &&
                    loop->bit != ANY_LOOP && !is_in_expression(node) &&
                    !mentions(loop->header.bound, loop->header.index) &&
                    child(node, LOOP_START)->children.count == 1;
  if (is_counted)
    loop->counter = counter;
  else
    loop->verdict = "its trips cannot be counted before it starts";
}

static void find_loops(struct draft *draft) {
  struct map scopes = {0}, counters = {0};
  unsigned next = KPAR_MAX_COLLAPSE;
  EACH (scope, draft->analysis->walker->scopes) {
    if ((*scope)->kind != SCOPE_LOOP) continue;
    loop_set *bit = NEW(loop_set);
    *bit = next < 63 ? (loop_set)1 << next++ : ANY_LOOP;
    map_put(&draft->bits, *scope, bit);
    map_put(&scopes, (*scope)->node, *scope);
  }
  EACH (atom, draft->analysis->terms.atoms)
    if ((*atom)->kind == ATOM_COUNTER) map_put(&counters, (*atom)->loop, *atom);
  EACH_NODE (node, draft->body) {
    const struct scope *scope = is_loop(node) ? map_get(&scopes, node) : NULL;
    if (scope) add_loop(draft, node, scope, map_get(&counters, scope));
    if (node->kind == NODE_DECLARE || node->kind == NODE_LITERAL)
      map_put(&draft->declarations, node->variable, node);
  }
}

/* Accesses. */

static loop_set loops_round(const struct draft *draft, const struct node *node) {
  loop_set loops = 0;
  EACH (loop, draft->loops)
    if (is_inside(node, child((*loop)->node, LOOP_BODY))) loops |= (*loop)->bit;
  return loops;
}

static void mark_roots(struct map *roots, const struct location *location, uint64_t root) {
  location = find_location(location);
  if (!location) return;
  uint64_t *known = map_get(roots, location);
  if (!known) map_put(roots, location, known = NEW(uint64_t));
  if (*known & root) return;
  *known |= root;
  mark_roots(roots, location->content, root);
  mark_roots(roots, location->target, root);
  EACH (part, location->parts) mark_roots(roots, part->location, root);
}

static bool commutes(const struct access *access) {
  const struct node *node = access->node;
  while (access->is_atomic && node && node->kind != NODE_ATOMICALLY && node->kind != NODE_DIRECTIVE)
    node = node->parent;
  const struct update *update = access->is_atomic && node ? match_atomic(child(node, 0)) : NULL;
  return update && has_op(update, REDUCE_ADD) && !update->capture &&
         (adds_own_type(update) || native_atomic(update));
}

/* False if it may be either to a thread's own memory or to other; or if it stores a shared
 * bit-field, which rewrites its neighbours too. */
static bool add_use(struct draft *draft, const struct access *access, const struct map *roots) {
  const struct variable *variable = variable_at(access->address);
  const struct location *location = find_location(access->address.location);
  const struct node *home = variable ? map_get(&draft->declarations, variable) : NULL;
  if (variable && !home && !variable->partial &&
      (is_own(draft->analysis, access) ||
       (is_scalar(variable->type) && !is_unstable(draft, location))))
    return true;
  if (!variable && location->may_be_local) return false;
  if (!home && access->kind & ACCESS_WRITE && access->lvalue && is_bit_field(access->lvalue))
    return false;
  const uint64_t *own_roots = map_get(roots, location);
  struct use *use = *APPEND(draft->uses) = NEW(struct use);
  *use = (struct use){.access = access,
                      .site = (struct node *)access->site,
                      .reads = access->kind & ACCESS_READ,
                      .writes = access->kind & ACCESS_WRITE,
                      .is_own = home != NULL,
                      .is_partial = partial_at(access) != NULL,
                      .commutes = commutes(access),
                      .within = KERNEL_LOOPS | loops_round(draft, access->site),
                      .homes = home ? loops_round(draft, home) : 0,
                      .window = window_of(draft, access),
                      .roots = own_roots ? *own_roots : UINT64_MAX};
  if (!is_in_call(access)) map_put(&draft->uses_by_node, access->node, use);
  return true;
}

/* What a failed assertion prints is constant. */
static bool is_failure_text(const struct access *access) {
  return access->node->kind == NODE_CALL && call_kind(access->node) == CALL_ASSERT;
}

/* Two pointers that one argument leads to may be equal, though their locations differ. */
static bool may_reach(const struct draft *draft, const struct use *store, const struct use *use) {
  struct value to = store->access->address, from = use->access->address;
  return store->writes && !store->is_own && !store->is_partial && !use->is_own &&
         store->roots & use->roots && !(variable_at(to) && variable_at(from)) &&
         (!base_of(to.term) || base_of(to.term) != base_of(from.term)) &&
         may_alias(draft->unit, store->access, use->access);
}

bool spares_table(struct draft *draft, const struct use *store, const struct use *entry) {
  const struct access *stored = store->access, *read = entry->access;
  if (entry->writes || !is_pointer(read->type) || holds_pointers(stored->type) ||
      locations_overlap(&draft->analysis->locations, stored->address.location,
                        read->address.location))
    return false;
  draft->schedule->flags |= KPAR_NEEDS_ROWS_APART;
  return true;
}

static void find_unstable_uses(struct draft *draft) {
  EACH (use, draft->uses) {
    const struct location *location = find_location((*use)->access->address.location);
    EACH (store, draft->uses)
      if (!is_unstable(draft, location) && may_reach(draft, *store, *use) &&
          !spares_table(draft, *store, *use))
        set_add(&draft->aliased, location);
  }
  EACH (use, draft->uses)
    (*use)->is_unstable = is_unstable(draft, (*use)->access->address.location);
}

static bool find_uses_of(struct draft *draft) {
  struct map roots = {0};
  EACH (outer, draft->analysis->outer)
    mark_roots(&roots, outer->location, (uint64_t)1 << (outer - draft->analysis->outer.items) % 64);
  EACH (access, draft->analysis->accesses) {
    if (!((*access)->kind & KPAR_USED) || is_failure_text(*access) ||
        !is_inside((*access)->site, draft->body))
      continue;
    if ((*access)->kind & ACCESS_STOP || !add_use(draft, *access, &roots)) return false;
  }
  find_unstable_uses(draft);
  return true;
}

/* The term of `tail - head` is 2^32 too small once a ring's tail has wrapped round. */
static void rule_out_wraps(struct draft *draft) {
  EACH (each, draft->analysis->walker->scopes) {
    const struct scope *loop = *each;
    const char *least =
        loop->span && loop->span_wraps ? bound_text(draft, loop->span, false) : NULL;
    if (least) assume(draft, format("%s > -(1L << 31)", least));
  }
}

struct node *copy_kernel_code(const struct kernel *kernel, const struct node *code) {
  struct map renamed = {0};
  EACH_NODE (node, code)
    if (node->kind == NODE_DECLARE && map_get(&kernel->code.storage, node->variable))
      map_put(&renamed, node->variable, node->variable);
  return copy_tree(code, &renamed, NULL);
}

struct schedule *new_schedule(const struct kernel *kernel, struct node *code,
                              enum kpar_mapping mapping, unsigned lanes) {
  struct kernel *own = NEW(struct kernel);
  struct schedule *schedule = NEW(struct schedule);
  *schedule = (struct schedule){.mapping = mapping, .lanes = lanes, .kernel = own};
  EACH (loop, kernel->nest->loops) {
    bool is_dense = loop->step == 1 && !loop->pointer;
    schedule->order[schedule->rank] = schedule->rank;
    schedule->counts[schedule->rank] = format("kpar_l%u_count", loop->id);
    schedule->starts[schedule->rank++] = is_dense ? format("kpar_l%u_first", loop->id) : "0";
  }
  *own = *kernel;
  own->schedule = schedule;
  own->symbol = format("%s_%s%s", kernel->symbol, mapping_name(mapping),
                       lanes > 1 ? format("%u", lanes) : "");
  own->code.body = code;
  return schedule;
}

struct draft *start_draft(const struct kernel *kernel, const struct node *code,
                          enum kpar_mapping mapping, unsigned lanes) {
  struct draft *draft = NEW(struct draft);
  draft->schedule = new_schedule(kernel, copy_kernel_code(kernel, code), mapping, lanes);
  struct kernel *own = draft->kernel = draft->schedule->kernel;
  draft->unit = kernel->nest->unit;
  draft->body = child(own->code.body, 0);
  draft->analysis = analyse_kernel(draft->unit, own);
  find_loops(draft);
  if (!find_uses_of(draft)) return NULL;
  rule_out_wraps(draft);
  return draft;
}
