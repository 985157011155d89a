/* The accesses of a nest whose order could be seen if two iterations met in them. Left out are
 * most atomics, what a lock may guard, and reads that give the same outcome in any order. */
#include "scopes.h"
#include "walker.h"

#include <string.h>

typedef LIST(const struct access *) access_list;

struct finder {
  struct analysis *analysis;
  struct map stores;      /* by location: an access_list of those so far */
  struct map all_stores;  /* the same, of the whole nest */
  size_t acquired, freed; /* the accesses between these may hold a lock */
  bool gets_pointers;     /* from code that is not seen */
  struct map unseen;      /* the locations that those may lead to */
  bool has_labels, calls_critical;
};

/* Of `x |= mask` or `x &= mask`, with one mask in all iterations: what it does. Else null. */
static const struct term *fixed_bits(struct analysis *analysis, const struct access *store) {
  const struct update *update = store->lvalue ? match_update(store->node) : NULL;
  if (!update || !(has_op(update, REDUCE_OR) || has_op(update, REDUCE_AND)) ||
      update->operands.count != 1)
    return NULL;
  const struct node *operand = update->operands.items[0];
  const struct visit *visit =
      is_in_call(store) ? NULL : map_get(&analysis->walker->visits, operand);
  const struct term *mask = is_integer_constant(operand)
                                ? constant_term(&analysis->terms, (long)operand->integer)
                            : visit && !operand->is_lvalue ? visit->value.term
                                                           : NULL;
  if (!mask || variance_of(mask)) return NULL;
  return operation_term(&analysis->terms, mix((size_t)fixed_bits, update->op), mask, NULL);
}

/* Stores of one value agree only where they cover the same bytes, unlike `memcpy(c + 3 * i, &x,
 * 4)`. Aligned scalars always do. Anything else must keep to a grid, which then counts as a part of
 * its value. Null if there is none. */
static const struct term *value_on_grid(struct terms *terms, const struct access *store) {
  const struct term *origin = store->address.term;
  long stride = 0;
  if (!store->lvalue && calls_library(store->node) &&
      !strcmp(store->node->function->library->name, "memset"))
    return store->stored;
  EACH_MULTIPLE (part, store->address.term) {
    if (!part->atom->variance || part->atom->is_pointer) continue;
    stride = common_divisor(stride, part->factor);
    origin = sum_term(terms, origin, atom_term(terms, part->atom), -part->factor);
  }
  if ((is_real(store->type) || is_pointer(store->type)) && stride % (long)store->bytes == 0)
    return store->stored;
  if (stride && (!store->bytes || stride < (long)store->bytes)) return NULL;
  return operation_term(terms, mix((size_t)value_on_grid, (size_t)stride), store->stored, origin);
}

/* Whether each trip of the inner loops round a store seems to have an element of its own. */
static bool fills_table(const struct access *store) {
  size_t loops = 0;
  for (const struct scope *scope = store->position->scope; scope; scope = scope->outer) {
    if (scope->kind != SCOPE_LOOP || !is_loop(scope->node) || !may_repeat(scope->node)) continue;
    bool moves = false;
    EACH_MULTIPLE (part, store->address.term)
      moves |= (counter_in(part->atom) ? counter_in(part->atom) : part->atom)->loop == scope;
    if (!moves) return false;
    loops++;
  }
  /* Two counters may give one address twice, and a condition would then decide the last value. */
  return !(variance_of(store->address.term) & ~IS_SERIAL) && (loops < 2 || !is_conditional(store));
}

/* A table that all iterations fill alike gets one value in each element. */
static const struct term *common_value(struct analysis *analysis, const struct access *store) {
  struct terms *terms = &analysis->terms;
  if (!is_write(store)) return NULL;
  const struct term *bits = fixed_bits(analysis, store);
  if (bits) return bits;
  if (!store->stored || variance_of(store->stored) & ~IS_SERIAL) return NULL;
  if (!variance_of(store->stored)) return value_on_grid(terms, store);
  return fills_table(store)
             ? operation_term(terms, (size_t)common_value, store->stored, store->address.term)
             : NULL;
}

/* A store to a bit-field also writes its neighbours back, so only those to the same one agree. */
static const struct term *one_value(struct analysis *analysis, const struct access *store) {
  const struct term *value = common_value(analysis, store);
  if (!value || !store->lvalue || !is_bit_field(store->lvalue)) return value;
  return operation_term(&analysis->terms, (size_t)store->lvalue->field, value, NULL);
}

static access_list *list_at(struct map *lists, const struct access *access) {
  void **list = map_place2(lists, find_location(access->address.location), NULL);
  return *list ? *list : (*list = NEW(access_list));
}

/* Of a long list, only the latest few are looked at. */
static access_list latest(const access_list *list) {
  size_t count = smaller(list->count, 64);
  return (access_list){count ? list->items + list->count - count : NULL, count};
}

/* Reads of what the iteration itself has stored. Another's store there collides with that one.
 * Not so after `x |= mask`, which may agree with a store that has changed other bits. */

static bool sweeps(const struct access *access) {
  EACH_MULTIPLE (part, access->address.term)
    if (part->atom->variance & VARIES && counter_in(part->atom)) return true;
  return false;
}

static bool follows_own_store(struct finder *finder, const struct access *read) {
  access_list earlier = latest(list_at(&finder->stores, read));
  bool fills_alike = earlier.count && earlier.count == list_at(&finder->all_stores, read)->count;
  EACH (each, earlier) {
    const struct access *store = *each;
    if (!finder->has_labels && !store->is_atomic && !fixed_bits(finder->analysis, store) &&
        store->address.term == read->address.term && store->bytes == read->bytes &&
        !(variance_of(read->address.term) & IS_UNSTABLE) &&
        is_within(read->position->scope, store->position->scope) &&
        is_within(read->position->skipped, store->position->skipped))
      return true;
    fills_alike &= !is_conditional(store) && (is_in_loop(store) || !sweeps(read)) &&
                   !(variance_of(store->address.term) & ~IS_SERIAL) &&
                   store->kind == ACCESS_WRITE && one_value(finder->analysis, store) &&
                   !(is_in_loop(store) && is_within(read->position->scope, store->position->scope));
  }
  return fills_alike;
}

/* Marks: elements that get only one value, as in `if (!seen[j]) seen[j] = 1`. */

static const struct term *mark_value(struct finder *finder, const struct access *access) {
  access_list *stores = list_at(&finder->all_stores, access);
  const struct term *value = stores->count ? one_value(finder->analysis, stores->items[0]) : NULL;
  if (stores->count > latest(stores).count) return NULL;
  EACH (store, *stores)
    if (one_value(finder->analysis, *store) != value) return NULL;
  return value;
}

static bool moves(const struct atom *atom) { return atom->variance && atom->kind != ATOM_ADDRESS; }

static long factor_of(const struct term *term, const struct atom *atom) {
  EACH_MULTIPLE (part, term)
    if (part->atom == atom) return part->factor;
  return 0;
}

/* Whether the leader's value decides the address. That of `seen[a + b]` does not decide `y[a]`. */
static bool moves_with(const struct term *address, const struct term *leader) {
  EACH_MULTIPLE (part, address) {
    if (!moves(part->atom)) continue;
    const wide leading = factor_of(leader, part->atom);
    if (!leading) return false;
    EACH_MULTIPLE (own, leader)
      if (moves(own->atom) &&
          factor_of(address, own->atom) * leading != (wide)own->factor * part->factor)
        return false;
  }
  return true;
}

static bool only_assigns(const struct node *code) {
  EACH_NODE (node, code)
    if (node->type ? node->kind == NODE_CALL || node->kind == NODE_ATOMIC
                   : node->kind != NODE_BLOCK && node->kind != NODE_EVALUATE)
      return false;
  return true;
}

static size_t count_stores(const struct node *code) {
  size_t count = 0;
  EACH_NODE (node, code) count += is_store(node);
  return count;
}

/* An `if`, and the statements that run only if its condition says so. */
struct guarded {
  struct range range;
  size_t stores; /* 0 if they do anything but assign */
};

static struct guarded guarded_by(const struct node *read) {
  while (read->type && !is_store(read) && read->parent->type) read = read->parent;
  const struct node *guard = read->parent, *block = guard->parent;
  if (guard->kind != NODE_IF || read->slot || child(guard, 2) || !only_assigns(read) ||
      count_stores(read))
    return (struct guarded){0};
  if (only_assigns(child(guard, 1))) return (struct guarded){guard->range, count_stores(guard)};
  if (only_statement(child(guard, 1))->kind != NODE_CONTINUE || block->kind != NODE_BLOCK ||
      !block->parent || !is_loop(block->parent))
    return (struct guarded){0};
  struct guarded rest = {{offset_of(guard), block->range.end}, 0};
  EACH_CHILD (part, block) {
    if (part->slot > guard->slot && !only_assigns(part)) return (struct guarded){0};
    if (part->slot > guard->slot) rest.stores += count_stores(part);
  }
  return rest;
}

/* Whether an element can only ever get one value, as in `marks[at] = at`. */
static bool has_value_of_place(struct finder *finder, const struct access *read) {
  const access_list *stores = list_at(&finder->all_stores, read);
  const struct access *store = stores->count == 1 ? stores->items[0] : NULL;
  return store && store->stored && moves_with(store->stored, store->address.term);
}

/* `if (x != e) x = e` does what `x = e` does. But where it skips the store, a watch sees nothing,
 * so no other value may come. */
static bool only_saves_store(struct finder *finder, const struct access *read) {
  const struct node *test = read->lvalue ? user_of(read->node) : NULL;
  if (!is_binary(test, OP_UNEQUAL) || !is_kind(test->parent, NODE_IF) || child(test->parent, 2))
    return false;
  const struct node *store = expression_of(only_statement(child(test->parent, 1)));
  return store->kind == NODE_ASSIGN && same_expression(child(store, 0), child(test, 0)) &&
         same_expression(child(store, 1), child(test, 1)) && bare(child(test, 0)) == read->lvalue &&
         has_value_of_place(finder, read);
}

/* Whoever finds the mark unset does the same things, so it does not matter how many do. */
static bool guards_own_mark(struct finder *finder, size_t number) {
  const struct analysis *analysis = finder->analysis;
  const struct access *read = analysis->accesses.items[number];
  struct guarded guarded = read->lvalue ? guarded_by(read->node) : (struct guarded){0};
  bool sets_mark = false;
  if (!guarded.stores || !mark_value(finder, read)) return false;
  while (guarded.stores && ++number < analysis->accesses.count &&
         in_range(guarded.range, offset_of(analysis->accesses.items[number]->node))) {
    const struct access *store = analysis->accesses.items[number];
    if (!is_write(store)) continue;
    bool is_idle = partial_at(store) ? !store->accumulates : !is_own(analysis, store);
    if (!is_idle || !one_value(finder->analysis, store) ||
        !moves_with(store->address.term, read->address.term))
      return false;
    bool is_same = store->address.term == read->address.term;
    if (!is_same && is_access_to(finder->analysis, store, read->address.location)) return false;
    sets_mark |= is_same;
    guarded.stores--;
  }
  /* A called function's own variables make no access. */
  return sets_mark && !guarded.stores;
}

/* What the value is compared with. It has no term unless it is the same in all iterations. */
static struct value compared_with(struct analysis *analysis, const struct access *read) {
  const struct node *test = user_of(read->node);
  if (is_in_call(read) || !is_integer(read->type) || test->kind != NODE_BINARY ||
      !is_comparison(test->op))
    return (struct value){0};
  const struct node *other = child(test, is_inside(read->node, child(test, 0)));
  EACH_NODE (node, other)
    if (node->kind == NODE_CALL ||
        (node->kind == NODE_VARIABLE && owns(analysis->nest, node->variable)))
      return (struct value){0};
  struct value value = value_before(analysis, other);
  return variance_of(value.term) ? (struct value){0} : value;
}

/* Whether the statements that an `if` guards run only where this part of its condition is so. */
static bool is_needed(const struct node *test, bool outcome) {
  const struct node *user = user_of(test);
  if (user->kind == NODE_UNARY && user->op == OP_NOT) return is_needed(user, !outcome);
  if (is_binary(user, outcome ? OP_BOTH : OP_EITHER)) return is_needed(user, outcome);
  return user->kind == NODE_IF && only_assigns(child(user, 1)) == outcome;
}

/* Whether the guard keeps its mark off elements with that value. A variable is trusted to hold none
 * that counts as unset. */
static bool spares(struct analysis *analysis, const struct access *guard, struct value sought) {
  const struct value unset = compared_with(analysis, guard);
  const struct node *test = user_of(guard->node);
  if (!unset.term || !is_point(unset.bounds)) return false;
  const bool outcome = is_needed(test, true);
  if (!outcome && !is_needed(test, false)) return false;
  const struct interval passes = is_inside(guard->node, child(test, 0))
                                     ? combine_intervals(test->op, sought.bounds, unset.bounds)
                                     : combine_intervals(test->op, unset.bounds, sought.bounds);
  return is_point(passes) ? passes.low != outcome : test->op != (outcome ? OP_UNEQUAL : OP_EQUAL);
}

/* As `level[u] == depth` beside `if (level[v] < 0) level[v] = depth + 1`. The mark is another value
 * than the one that is sought, and goes where a constant was. */
static bool seeks_other_value(struct finder *finder, const struct access *read) {
  struct analysis *analysis = finder->analysis;
  const struct node *test = read->lvalue ? user_of(read->node) : NULL;
  if (!is_binary(test, OP_EQUAL) && !is_binary(test, OP_UNEQUAL)) return false;
  const struct term *mark = mark_value(finder, read);
  const struct value sought = mark ? compared_with(analysis, read) : (struct value){0};
  const struct term *distance =
      sought.term ? sum_term(&analysis->terms, mark, sought.term, -1) : NULL;
  if (!distance || distance->count || !distance->constant) return false;
  size_t unguarded = list_at(&finder->all_stores, read)->count;
  for (size_t i = 0; i < analysis->accesses.count; i++) {
    const struct access *guard = analysis->accesses.items[i];
    if (guard->kind != ACCESS_READ ||
        find_location(guard->address.location) != find_location(read->address.location) ||
        !guards_own_mark(finder, i))
      continue;
    unguarded -= unguarded && spares(analysis, guard, sought);
  }
  return !unguarded;
}

/* Locks, and memory that is not shared. */

/* An exchange whose result counts, or a read that a loop waits for. `#pragma kpar atomic` orders no
 * other memory, so it makes no lock. */
static bool takes_turn(const struct access *access) {
  const struct node *node = access->node;
  if (node->kind == NODE_OTHER) return !node->type;
  if (node->kind != NODE_ATOMIC && !(is_seen_memory(access) && access->type->is_atomic))
    return false;
  const struct scope *scope = access->position->scope;
  return !is_discarded(node) && ((node->kind == NODE_ATOMIC && strstr(node->text, "exchange")) ||
                                 (scope && scope->kind == SCOPE_LOOP && !scope->span));
}

/* Of the system's functions, those that do are known by name. */
static bool may_lock(const struct access *access) {
  static const char *const words[] = {"_lock", "lock_", "unlock", "trylock", "lockf",       "mutex",
                                      "mtx_",  "sem_",  "once",   "__sync",  "test_and_set"};
  const struct node *call = access->node;
  if (!(access->kind & ACCESS_OUTPUT) || call->kind != NODE_CALL || !is_unseen(call_kind(call)))
    return false;
  for (size_t i = 0; call->function && i < sizeof words / sizeof *words; i++)
    if (strstr(call->function->name, words[i]) && !strstr(call->function->name, "clock"))
      return true;
  return call_kind(call) != CALL_FOREIGN && is_discarded(call);
}

/* A lock that one call takes, a later one must give back. */
static void find_locks(struct finder *finder) {
  const struct analysis *analysis = finder->analysis;
  finder->acquired = analysis->accesses.count;
  for (size_t i = 0; i < analysis->accesses.count; i++) {
    const struct access *access = analysis->accesses.items[i];
    if (takes_turn(access)) finder->freed = analysis->accesses.count;
    if (takes_turn(access) || may_lock(access)) finder->acquired = smaller(finder->acquired, i);
    if (may_lock(access)) finder->freed = larger(finder->freed, i);
    finder->gets_pointers |=
        access->is_unseen && access->node->type && holds_pointers(access->node->type);
  }
}

/* One in a called function is taken to hold all that the nest's calls do. */
static bool may_be_critical(const struct finder *finder, const struct access *access) {
  const struct unit *unit = finder->analysis->unit;
  if (finder->calls_critical && is_in_call(access)) return true;
  for (const struct node *node = access->site; unit->options.openmp && node; node = node->parent) {
    line_list lines = node->type ? (line_list){0} : pragmas_before(&unit->source, offset_of(node));
    EACH (line, lines)
      if (has_construct(*line, OMP_SET(OMP_CRITICAL)) &&
          is_inside(node, finder->analysis->nest->body))
        return true;
  }
  return false;
}

static void add_unseen(struct finder *finder, const struct location *location) {
  location = find_location(location);
  if (!location || !set_add(&finder->unseen, location)) return;
  add_unseen(finder, location->content);
  add_unseen(finder, location->target);
  EACH (part, location->parts) add_unseen(finder, part->location);
}

/* Unseen code may hand out one block again and again, as malloc does. */
static bool may_be_threads_own(const struct finder *finder, const struct access *access) {
  size_t pointers;
  const struct variable *origin = origin_of(access->address, &pointers);
  if (origin && (origin->is_thread_local || origin->is_thread_private)) return true;
  return finder->gets_pointers &&
         map_get(&finder->unseen, find_location(access->address.location)) &&
         (!origin || (is_local(origin) && (origin->function != finder->analysis->nest->function ||
                                           owns(finder->analysis->nest, origin))));
}

/* Atomic updates may come in any order, but not before or after a plain access to their element. So
 * a sum counts as a store of one value. Others count as loads, since a plain one often comes first,
 * as when a minimum is tested before it is updated. One whose result is used may be a lock. */
static unsigned atomic_hazard(const struct access *access) {
  const struct node *node = access->node;
  if (!is_write(access) || access->type->is_atomic || !is_discarded(node)) return 0;
  if (node->kind == NODE_ATOMIC) return strstr(node->text, "fetch") ? ACCESS_READ : 0;
  while (node->type || node->kind == NODE_EVALUATE || node->kind == NODE_BLOCK) node = node->parent;
  const struct update *update = match_update(node->kind == NODE_IF ? node : access->node);
  if (!update || !update->has_op) return 0;
  return is_idempotent(update->op) ? ACCESS_READ : ACCESS_WRITE;
}

static enum meeting meeting_with_plain(struct analysis *analysis, const struct hazard *atomic,
                                       hazard_list hazards) {
  enum meeting most = MEET_NEVER;
  EACH (other, hazards) {
    if (other->access->is_atomic || other->is_remote ||
        !((atomic->kind | other->kind) & ACCESS_WRITE))
      continue;
    enum meeting meeting = may_meet(analysis, atomic->access, other->access);
    if (meeting == MEET_MAYBE) return meeting;
    if (meeting) most = meeting;
  }
  return most;
}

static hazard_list settle_atomics(struct analysis *analysis, hazard_list hazards) {
  static const struct term any_sum; /* the same at all levels of a kernel */
  hazard_list kept = {0};
  EACH (hazard, hazards) {
    bool is_atomic = hazard->access->is_atomic;
    enum meeting meeting = is_atomic ? meeting_with_plain(analysis, hazard, hazards) : MEET_MAYBE;
    if (is_atomic) hazard->value = &any_sum;
    hazard->is_remote |= meeting == MEET_IF_ALIASED;
    if (meeting) *APPEND(kept) = *hazard;
  }
  return kept;
}

static unsigned hazard_of(struct finder *finder, size_t number) {
  const struct access *access = finder->analysis->accesses.items[number];
  if (!is_seen_memory(access) || is_own(finder->analysis, access) ||
      may_be_threads_own(finder, access))
    return 0;
  if ((number > finder->acquired && number < finder->freed) || may_be_critical(finder, access)) {
    finder->analysis->may_hold_lock |= !access->is_atomic;
    return 0;
  }
  if (access->is_atomic) return atomic_hazard(access);
  bool is_idle =
      access->kind & ACCESS_READ &&
      (is_write(access) ? fixed_bits(finder->analysis, access) || follows_own_store(finder, access)
                        : follows_own_store(finder, access) || only_saves_store(finder, access) ||
                              guards_own_mark(finder, number) || seeks_other_value(finder, access));
  return access->kind & (is_idle ? ACCESS_WRITE : KPAR_USED);
}

/* A loop that all iterations run alike may set only a boundary, and not all that is then read.
 * Where the call works in place, another pointer stores to the rest. */
static bool may_leave_table(struct finder *finder, const struct access *read) {
  const access_list *stores = list_at(&finder->stores, read);
  return read->kind == ACCESS_READ && !read->is_atomic && is_seen_memory(read) &&
         !is_own(finder->analysis, read) && !may_be_threads_own(finder, read) && sweeps(read) &&
         stores->count && !sweeps(stores->items[0]) && follows_own_store(finder, read);
}

/* A label, or a case in the middle of a branch or a loop, leads past the stores before it. */
static bool has_labels(const struct node *code) {
  EACH_NODE (node, code)
    if (node->kind == NODE_LABEL || ((node->kind == NODE_IF || is_loop(node)) && has_entry(node)))
      return true;
  return false;
}

hazard_list find_hazards(struct analysis *analysis) {
  struct finder finder = {.analysis = analysis};
  hazard_list hazards = {0};
  finder.has_labels = has_labels(analysis->nest->body);
  EACH (function, analysis->nest->callees.visible) {
    finder.has_labels |= has_labels((*function)->body);
    finder.calls_critical |= has_openmp(analysis->unit, (*function)->range, OMP_SET(OMP_CRITICAL));
  }
  EACH (access, analysis->accesses)
    if (is_write(*access)) *APPEND(*list_at(&finder.all_stores, *access)) = *access;
  EACH (location, analysis->walker->from_elsewhere) add_unseen(&finder, *location);
  find_locks(&finder);
  for (size_t i = 0; i < analysis->accesses.count; i++) {
    const struct access *access = analysis->accesses.items[i];
    unsigned kind = hazard_of(&finder, i);
    if (kind) *APPEND(hazards) = (struct hazard){access, kind, one_value(analysis, access), false};
    if (!kind && may_leave_table(&finder, access))
      *APPEND(hazards) = (struct hazard){access, ACCESS_READ, NULL, true};
    if (is_write(access)) *APPEND(*list_at(&finder.stores, access)) = access;
  }
  return settle_atomics(analysis, hazards);
}

enum meeting may_collide(struct analysis *analysis, const struct hazard *store,
                         const struct hazard *other) {
  bool agree = store->value && store->value == other->value &&
               store->access->bytes == other->access->bytes &&
               !((store->kind | other->kind) & ACCESS_READ);
  return store->kind & ACCESS_WRITE && !agree ? may_meet(analysis, store->access, other->access)
                                              : MEET_NEVER;
}
