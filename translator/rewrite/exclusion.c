/* Does without `critical` sections and locks, which a GPU's iterations cannot wait for.
 *
 * Sections need not exclude each other if the result is the same however their statements mingle.
 * That is so if all they do to shared memory is to accumulate, to set flags and to append to lists,
 * and none of them looks at what the others have done so far. Each update then becomes atomic by
 * itself, or a reduction. */
#include "constructs.h"

struct exclusion {
  struct construct *loop;
  construct_list all;
  LIST(struct range) sections;
  access_list shared;  /* what they do to memory that other threads reach */
  struct map counters; /* see plan_ticket */
  struct map planned;  /* the nodes of updates */
};

/* Extremes. */

/* Code often makes the comparison once before it takes the lock. That one becomes true. */
static void drop_first_test(struct construct *loop, const struct construct *critical) {
  const struct node *inner = only_statement(critical->statement);
  struct node *outer = critical->statement->parent;
  if (outer->kind == NODE_BLOCK) outer = outer->parent;
  if (inner->kind != NODE_IF || !is_kind(outer, NODE_IF) || child(outer, 2) ||
      (child(outer, 1) != critical->statement && child(outer, 1)->children.count != 1))
    return;
  struct node *test = child(outer, 0);
  if (!same_expression(test, child(inner, 0)) || !is_pure(loop->unit, test)) return;
  edit_replace(&loop->plan.edits, test->range, "1");
  set_child(outer, 0, integer_constant(loop->unit->types.int_type, 1, test->range));
  test->is_dead = true;
}

static bool is_shared_local(const struct construct *loop, const struct variable *variable) {
  if (!is_local(variable) || in_range(loop->range, variable->offset) ||
      is_threads_own(loop, variable))
    return false;
  EACH (clause, loop->directive->clauses)
    if (clause->kind != OMP_SHARED && clause->kind != OMP_MAP &&
        item_naming(loop, clause->kind, variable))
      return false;
  return true;
}

/* The variable that the statement assigns, if it is a local one that all threads share. */
static const struct variable *shared_result(const struct construct *loop,
                                            const struct node *statement) {
  const struct node *store = expression_of(statement);
  const struct variable *variable =
      is_kind(store, NODE_ASSIGN) ? named_variable(child(store, 0)) : NULL;
  return variable && is_shared_local(loop, variable) ? variable : NULL;
}

/* `if (e > best) { best = e; row = i; column = j; }`. rewrite_extreme checks the details. */
static bool plan_extreme(struct construct *loop, const struct construct *critical) {
  const struct node *branch = only_statement(critical->statement);
  const struct node *test = branch->kind == NODE_IF ? bare(child(branch, 0)) : NULL;
  if ((!is_binary(test, OP_LESS) && !is_binary(test, OP_GREATER)) ||
      child(branch, 1)->kind != NODE_BLOCK || child(branch, 1)->children.count < 3)
    return false;
  struct text others = {0};
  const char *best = NULL;
  EACH_CHILD (statement, child(branch, 1)) {
    const struct variable *result = shared_result(loop, statement);
    if (!result || !set_add(&loop->plan.settled, result)) return false;
    bool is_right = result == named_variable(child(test, 1));
    if (!best && (is_right || result == named_variable(child(test, 0))))
      best =
          format("%sloc: %s", is_right == (test->op == OP_GREATER) ? "max" : "min", result->name);
    else
      text_add(&others, ", %s", result->name);
  }
  if (!best) return false;
  drop_first_test(loop, critical);
  text_add(&loop->plan.clauses, " reduce(%s%s)", best, text_string(&others));
  return true;
}

/* Finding the sections. */

static void add_critical(struct exclusion *exclusion, const struct construct *critical) {
  struct construct *loop = exclusion->loop;
  const struct update *best = match_update(only_statement(critical->statement));
  loop->plan.has_thread_data = true;
  edit_replace(&loop->plan.edits, critical->line->range, "");
  if (best && is_extreme(best)) drop_first_test(loop, critical);
  if (best || !plan_extreme(loop, critical)) *APPEND(exclusion->sections) = critical->range;
}

static const struct node *lock_in(const struct node *statement, const char *name) {
  const struct node *call = statement->kind == NODE_EVALUATE ? child(statement, 0) : NULL;
  return is_call_of(call, name) ? argument(call, 0) : NULL;
}

/* The statement of the same block that gives the lock back; null if there is no such pair. */
static struct node *release_of(const struct construct *loop, const struct node *statement) {
  const struct node *lock = lock_in(statement, "omp_set_lock");
  if (!lock || statement->parent->kind != NODE_BLOCK || !is_pure(loop->unit, lock)) return NULL;
  EACH_CHILD (next, statement->parent) {
    const struct node *released = lock_in(next, "omp_unset_lock");
    if (next->slot <= statement->slot) continue;
    if (released && same_expression(released, lock)) return next;
    if (has_crossing_jump(next)) break;
  }
  return NULL;
}

static void drop_statement(struct construct *loop, struct node *statement) {
  edit_replace(&loop->plan.edits, statement->range, ";");
  statement->is_dead = true;
}

static void add_locked(struct exclusion *exclusion) {
  struct construct *loop = exclusion->loop;
  EACH_NODE (node, loop->statement) {
    struct node *release = release_of(loop, node);
    if (release) {
      loop->plan.has_thread_data = true;
      *APPEND(exclusion->sections) = (struct range){node->range.end, offset_of(release)};
      drop_statement(loop, node);
      drop_statement(loop, release);
    } else if (can_run(node) &&
               (is_call_of(node, "omp_set_lock") || is_call_of(node, "omp_unset_lock"))) {
      obstruct(loop, offset_of(node), "it does not set and unset this lock in one block");
    }
  }
}

/* What they do. */

static bool is_for_one_thread(const struct construct *loop, const struct access *access) {
  const struct variable *variable = variable_at(access->address);
  if (is_own(loop->nest.analysis, access)) return true;
  return variable && (is_threads_own(loop, variable) || item_naming(loop, OMP_PRIVATE, variable) ||
                      item_naming(loop, OMP_LASTPRIVATE, variable) ||
                      item_naming(loop, OMP_REDUCTION, variable));
}

static bool may_repeat_in(struct range section, const struct access *access) {
  for (const struct node *node = access->site; in_range(section, offset_of(node));
       node = node->parent)
    if (may_repeat(node)) return true;
  return is_in_call(access);
}

static void gather_accesses(struct exclusion *exclusion, struct range section) {
  EACH (access, exclusion->loop->nest.analysis->accesses)
    if (in_range(section, offset_of((*access)->site)) && (*access)->kind & KPAR_USED &&
        !is_for_one_thread(exclusion->loop, *access))
      *APPEND(exclusion->shared) = *access;
}

/* Output and appends show the order of the sections. With two of them, other iterations could come
 * in between. */
static void check_order(const struct exclusion *exclusion, struct range section) {
  size_t shown = 0;
  EACH (each, exclusion->loop->nest.analysis->accesses) {
    const struct access *access = *each;
    bool appends = is_write(access) && map_get(&exclusion->counters, access->lvalue);
    if (in_range(section, offset_of(access->site)) && (appends || access->kind & ACCESS_OUTPUT) &&
        (shown++ || may_repeat_in(section, access)))
      obstruct(exclusion->loop, offset_of(access->site),
               "its threads take turns to keep several appends or outputs together");
  }
}

static void find_tickets(struct exclusion *exclusion, struct range section) {
  EACH (access, exclusion->shared)
    if (is_write(*access) && (*access)->lvalue && !is_in_call(*access) &&
        in_range(section, offset_of((*access)->site)) &&
        !map_get(&exclusion->counters, (*access)->lvalue))
      plan_ticket(exclusion->loop, (*access)->node, section, &exclusion->counters);
}

/* Also in one iteration, since other threads may run the whole loop at the same time. */
static bool may_share_bytes(struct analysis *analysis, const struct access *a,
                            const struct access *b) {
  return locations_overlap(&analysis->locations, a->address.location, b->address.location) &&
         (overlap_of(a, b) != OVERLAP_NONE || variance_of(a->address.term) ||
          variance_of(b->address.term));
}

static bool sets_flag(const struct exclusion *exclusion, const struct update *update) {
  if (!is_plain_store(update)) return false;
  EACH_NODE (node, update->operands.items[0])
    if (map_get(&exclusion->counters, node)) return false;
  return is_same_for_all(exclusion->loop, update->operands.items[0]);
}

static bool fill_entry(const struct exclusion *exclusion, const struct access *a,
                       const struct access *b) {
  return fill_own_entry(exclusion->loop, a, b, &exclusion->counters);
}

static bool commute(const struct exclusion *exclusion, const struct access *store,
                    const struct access *other) {
  const struct map *counters = &exclusion->counters;
  if (!other->lvalue || is_in_call(other)) return false;
  if (map_get(counters, store->lvalue) || map_get(counters, other->lvalue))
    return map_get(counters, store->lvalue) && map_get(counters, other->lvalue);
  if (fill_entry(exclusion, store, store)) return fill_entry(exclusion, store, other);
  const struct update *a = update_of(store->lvalue), *b = update_of(other->lvalue);
  if (!a || !b) return false;
  if (a->has_op) return has_op(b, a->op);
  return sets_flag(exclusion, a) && sets_flag(exclusion, b) &&
         same_expression(a->operands.items[0], b->operands.items[0]);
}

/* A reduction breaks ties by the iterations' order, which is not that of the tickets. */
static bool can_keep_place(const struct exclusion *exclusion, const struct update *update) {
  const struct construct *loop = exclusion->loop;
  const struct variable *best = named_variable(update->object);
  const struct variable *index = named_variable(child(update->companion, 0));
  return best && index && is_shared_local(loop, best) && is_shared_local(loop, index) &&
         mentions_in(index, loop->range).count == 1 && !exclusion->counters.count;
}

/* Another caller's threads may update a static variable too, so only a local one is reduced. */
static bool plan_update(const struct exclusion *exclusion, const struct update *update) {
  struct construct *loop = exclusion->loop;
  const struct variable *variable = named_variable(update->object);
  if (update->companion && !can_keep_place(exclusion, update)) return false;
  if (variable && is_local(variable) && update->has_op)
    return !set_add(&loop->plan.settled, variable) ||
           plan_accumulator(loop, mentions_in(variable, loop->range));
  update_list updates = {0};
  *APPEND(updates) = update;
  return make_atomic(loop, updates);
}

/* Settling the variable would hide such a part from the rules for the threads' buffers. */
static bool has_part_for_thread(const struct exclusion *exclusion, const struct node *lvalue) {
  const struct construct *loop = exclusion->loop;
  node_list mentions = root_of(lvalue) ? mentions_in(root_of(lvalue), loop->range) : (node_list){0};
  EACH (mention, mentions)
    if (depends_on_thread(loop, exclusion->all, full_lvalue(*mention))) return true;
  return depends_on_thread(loop, exclusion->all, lvalue);
}

static bool plan_store(struct exclusion *exclusion, const struct access *store) {
  struct construct *loop = exclusion->loop;
  if (!store->lvalue || is_in_call(store) || has_part_for_thread(exclusion, store->lvalue))
    return false;
  EACH (other, exclusion->shared)
    if (may_share_bytes(loop->nest.analysis, store, *other) && !commute(exclusion, store, *other))
      return false;
  if (map_get(&exclusion->counters, store->lvalue) || fill_entry(exclusion, store, store))
    return true;
  const struct update *update = update_of(store->lvalue);
  return update && (!set_add(&exclusion->planned, update->node) || plan_update(exclusion, update));
}

/* A pointer that the loop sets still needs its copies. One that each thread has must lead all of
 * them to the same memory. */
static void settle_root(struct construct *loop, const struct node *lvalue) {
  const struct variable *root = lvalue ? root_of(lvalue) : NULL;
  if (!root || (root != storage_of(lvalue) && is_changed_in(root, loop->range))) return;
  if (set_add(&loop->plan.settled, root) && is_threads_own(loop, root) &&
      !in_range(loop->range, root->offset) && !item_naming(loop, OMP_FIRSTPRIVATE, root))
    compare_copies(loop, root);
}

static bool is_in_section(const struct exclusion *exclusion, const struct access *access) {
  EACH (section, exclusion->sections)
    if (in_range(*section, offset_of(access->site))) return true;
  return false;
}

static bool reaches_other_threads(const struct exclusion *exclusion, const struct access *access) {
  return access->kind & KPAR_USED && !is_for_one_thread(exclusion->loop, access) &&
         !(access->lvalue && depends_on_thread(exclusion->loop, exclusion->all, access->lvalue));
}

/* A ticket tells an iteration who has been there before it, so it may use what they have stored, as
 * in `if (++done == n) finish()`. An atomic step does not order that memory. */
static void check_handover(const struct exclusion *exclusion, const struct access *outside) {
  struct analysis *analysis = exclusion->loop->nest.analysis;
  EACH (each, analysis->accesses) {
    const struct access *store = is_write(outside) ? outside : *each;
    const struct access *other = is_write(outside) ? *each : outside;
    if (is_write(store) && store->node != other->node && !(store->is_atomic && other->is_atomic) &&
        reaches_other_threads(exclusion, *each) && !fill_entry(exclusion, store, other) &&
        may_meet(analysis, store, other) == MEET_MAYBE)
      obstruct(exclusion->loop, offset_of(outside->site),
               "its threads take turns, and may hand this memory on to each other");
  }
}

static void plan_sections(struct exclusion *exclusion) {
  struct construct *loop = exclusion->loop;
  loop->nest.analysis = analyse_nest(&loop->nest);
  EACH (section, exclusion->sections) gather_accesses(exclusion, *section);
  EACH (section, exclusion->sections) find_tickets(exclusion, *section);
  EACH (section, exclusion->sections) check_order(exclusion, *section);
  EACH (access, exclusion->shared)
    if (is_write(*access) && !plan_store(exclusion, *access))
      obstruct(loop, offset_of((*access)->site),
               "its threads take turns to do more than accumulate or append");
  EACH (access, exclusion->shared)
    if (is_write(*access)) settle_root(loop, (*access)->lvalue);
  EACH (access, loop->nest.analysis->accesses)
    if (exclusion->counters.count && !is_in_section(exclusion, *access) &&
        reaches_other_threads(exclusion, *access))
      check_handover(exclusion, *access);
}

/* It would have to suit the iterations of both loops. */
static bool has_section_in_inner_loop(struct construct *loop, construct_list all) {
  EACH (inner, all) {
    if (*inner == loop || !shares_loop(*inner) || !in_range(loop->range, (*inner)->range.begin))
      continue;
    bool has_section = has_openmp(loop->unit, (*inner)->range, OMP_SET(OMP_CRITICAL));
    EACH_NODE (node, (*inner)->statement) has_section |= is_call_of(node, "omp_set_lock");
    if (has_section)
      return !obstruct(loop, (*inner)->range.begin, "the threads of an inner loop take turns");
  }
  return false;
}

void plan_exclusion(struct construct *loop, construct_list all) {
  struct exclusion exclusion = {.loop = loop, .all = all};
  if (has_section_in_inner_loop(loop, all)) return;
  EACH (each, all)
    if (is_named(*each, OMP_CRITICAL) && in_range(loop->range, (*each)->range.begin))
      add_critical(&exclusion, *each);
  add_locked(&exclusion);
  if (exclusion.sections.count) plan_sections(&exclusion);
}
