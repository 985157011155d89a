/* Finds the dependences that only a launch can settle, since they rest on where pointers point, on
 * sizes or on index arrays: `to[i] = from[i - 1]` has one only if the two overlap.
 *
 * It takes the accesses whose addresses, conditions and loops a launch can work out without running
 * the kernel. Those that might meet a store go into a table, for runtime/dependences. A launch that
 * finds a dependence runs in order, so a false alarm costs speed. That is why stores which usually
 * change nothing are left out. */
#include "formulas.h"

enum { MOST_ACCESSES = 128 };

typedef LIST(const struct access *) access_list;

/* Such as `m = min(m, e)` and `marks |= 1`. */
static bool may_change_nothing(const struct access *store) {
  const struct update *update = match_update(store->node);
  bool sets_bits = has_op(update, REDUCE_OR) || has_op(update, REDUCE_AND);
  return sets_bits ? update->operands.items[0]->is_constant
                   : update->has_op && is_idempotent(update->op);
}

/* Returns false if a launch cannot follow it. */
static bool describe(struct formulas *formulas, const struct access *access,
                     struct kpar_tested_access *entry) {
  *entry = (struct kpar_tested_access){.uses = access->kind & KPAR_USED,
                                       .bytes = (unsigned)access->bytes};
  return find_loops(formulas, access->position, &entry->loops) &&
         (entry->guard = formula_of_guard(formulas, access->position)) != 0 &&
         (entry->address = formula_of(formulas, access->address.term)) != 0;
}

static access_list find_candidates(const struct kernel *kernel) {
  struct formulas trial = start_formulas(kernel);
  struct kpar_tested_access entry;
  access_list candidates = {0};
  struct map seen[KPAR_USED + 1] = {0};
  EACH (each, kernel->analysis->accesses) {
    const struct access *access = *each;
    if (candidates.count < MOST_ACCESSES && is_seen_memory(access) && access->lvalue &&
        access->bytes && !access->is_atomic && !is_bit_field(access->lvalue) &&
        !is_own(kernel->analysis, access) && !(is_write(access) && may_change_nothing(access)) &&
        set_add2(&seen[access->kind & KPAR_USED], access->address.term, access->position) &&
        describe(&trial, access, &entry))
      *APPEND(candidates) = access;
  }
  return candidates;
}

/* Pointers to different types are taken to lead to different objects. */
static bool might_meet(struct analysis *analysis, const struct access *store,
                       const struct access *other) {
  const struct variable *stored = variable_at(store->address), *used = variable_at(other->address);
  if (!is_write(store) || (stored && used && stored != used)) return false;
  if (base_of(store->address.term) != base_of(other->address.term))
    return other->kind & ACCESS_READ && store->bytes == other->bytes &&
           store->type->kind == other->type->kind;
  return !never_collide(analysis, store, other);
}

static bool has_partner(struct analysis *analysis, const struct access *access,
                        access_list others) {
  EACH (other, others)
    if (might_meet(analysis, access, *other) || might_meet(analysis, *other, access)) return true;
  return false;
}

/* Lattices. */

static bool is_linear(const struct term *term, size_t most_counters) {
  EACH_MULTIPLE (part, term) {
    bool is_product = part->atom->kind == ATOM_PRODUCT;
    size_t counters = 0;
    for (size_t i = 0; i < (is_product ? MOST_FACTORS : 1); i++) {
      const struct atom *factor = is_product ? part->atom->factors[i] : part->atom;
      if (factor &&
          (factor->kind == ATOM_COUNTER ? ++counters > most_counters : factor->variance != 0))
        return false;
    }
  }
  return true;
}

static bool is_lattice(const struct access *access) {
  for (const struct scope *scope = access->position->scope; scope; scope = scope->outer)
    if (scope->kind == SCOPE_LOOP && !is_linear(scope->span, 0)) return false;
  return !is_conditional(access) && is_linear(access->address.term, 1);
}

/* The table. */

/* The stores whose values may differ between iterations, by their text. */
static struct map find_varying_stores(const struct nest *nest) {
  struct map varying = {0};
  EACH (access, nest->analysis->accesses)
    if (is_write(*access) && (!(*access)->stored || variance_of((*access)->stored) & ~IS_SERIAL))
      set_add2(&varying, (void *)(*access)->node->range.begin, (void *)(*access)->node->range.end);
  return varying;
}

static void describe_store(struct formulas *formulas, const struct access *store,
                           const struct map *varying, struct kpar_tested_access *entry) {
  const struct term *stored = store->stored;
  const struct atom *copied =
      stored && stored->count == 1 && !stored->constant && stored->parts->factor == 1
          ? stored->parts->atom
          : NULL;
  if (!map_get2(varying, (void *)store->node->range.begin, (void *)store->node->range.end))
    entry->uses |= KPAR_STORES_ONE_VALUE;
  if (copied && copied->kind == ATOM_LOAD && copied->variance & IS_UNSTABLE)
    entry->source = formula_of(formulas, copied->address.term);
  entry->stored = formula_of(formulas, stored);
}

static struct launch_test *make_table(const struct kernel *kernel, access_list accesses) {
  const struct unit *unit = kernel->nest->unit;
  struct formulas formulas = start_formulas(kernel);
  struct map varying = find_varying_stores(kernel->nest);
  EACH (each, accesses) {
    struct kpar_tested_access entry;
    if (!describe(&formulas, *each, &entry)) continue;
    entry.text = code_of(unit, (*each)->lvalue);
    entry.line = line_at(unit, offset_of((*each)->lvalue))->number;
    if (is_write(*each)) describe_store(&formulas, *each, &varying, &entry);
    if (is_lattice(*each)) entry.uses |= KPAR_IS_LATTICE;
    *APPEND(formulas.test->accesses) = entry;
  }
  return formulas.test->accesses.count ? formulas.test : NULL;
}

static void plan_test(struct kernel *kernel) {
  access_list candidates = find_candidates(kernel), doubtful = {0};
  EACH (access, candidates)
    if (has_partner(kernel->analysis, *access, candidates)) *APPEND(doubtful) = *access;
  if (doubtful.count) kernel->test = make_table(kernel, doubtful);
}

/* Iterations that hold a lock may take turns. */
void plan_launch_tests(struct unit *unit) {
  EACH (kernel, unit->kernels) {
    const struct nest *nest = (*kernel)->nest;
    if (nest->loops.count && !is_scan(nest) && !nest->in_order && !nest->analysis->may_lock &&
        !find_clause(&nest->pragma->syntax, CLAUSE_INDEPENDENT))
      plan_test(*kernel);
  }
}
