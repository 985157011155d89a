/* Plans what each kernel's launches do about the dependences that cannot be settled when compiling.
 * `to[i] = from[i - 1]` has one only if the two overlap, which a launch can work out. One in
 * `sum[key[i]] += x` shows only while the loop runs, and so needs a watch. */
#include "doubts.h"

/* The counters of an inner loop, as far as they have numbers. */
static unsigned counters_of(const struct doubts *doubts, const struct nest *nest,
                            struct formulas *formulas) {
  unsigned counters = 0;
  EACH (access, doubts->kernel->analysis->accesses)
    for (const struct scope *scope = (*access)->position->scope; scope; scope = scope->outer)
      if (scope->node->kind == NODE_PARALLEL && scope->node->nest == nest &&
          counter_of(formulas, scope))
        counters |= 1U << (counter_of(formulas, scope) - 1);
  return counters;
}

struct kpar_tested_access tested_access(const struct doubts *doubts, const struct doubt *doubt,
                                        struct map *values, struct formulas *formulas) {
  if (doubt->value && set_add(values, doubt->value))
    map_put(values, doubt->value, (void *)values->count);
  bool stores = doubt->stores && !(doubt->is_atomic && doubt->kind == KPAR_READ);
  return (struct kpar_tested_access){
      .uses = doubt->order | (stores ? KPAR_WRITTEN | (doubt->kind & KPAR_READ) : KPAR_READ),
      .value = (unsigned)(size_t)map_get(values, doubt->value),
      .header = doubt->header ? counters_of(doubts, doubt->header, formulas) : 0};
}

static void list_accesses(struct doubts *doubts) {
  const struct analysis *analysis = doubts->kernel->analysis;
  struct formulas *formulas = &doubts->formulas;
  struct map listed = {0}, values = {0};
  EACH (each, analysis->accesses) {
    const struct access *access = *each;
    const struct doubt *doubt = doubt_of(doubts, access);
    if (!doubt || !doubt->is_tested || is_own(analysis, access)) continue;
    struct kpar_tested_access entry = tested_access(doubts, doubt, &values, formulas);
    entry.text = code_of(analysis->unit, doubt->subject);
    entry.line = line_at(analysis->unit, offset_of(doubt->subject))->number;
    entry.bytes = (unsigned)access->bytes;
    if (doubt->is_lattice && describe_lattice(formulas, access, &entry))
      entry.uses |= KPAR_IS_LATTICE | (doubt->is_sure && doubt->kind ? KPAR_IS_SURE : 0);
    if (doubt->is_remote && doubt->reads_table) entry.uses |= KPAR_IS_REMOTE;
    entry.root = root_formula(formulas, access->address.term);
    size_t form =
        mix(mix(mix(mix(entry.header, entry.uses), entry.bytes), entry.loops), entry.value);
    if (set_add2(&listed, (void *)mix(mix(0, entry.address), entry.root), (void *)form))
      *APPEND(formulas->test->accesses) = entry;
  }
}

/* Which backends need a watched copy, and whether only at times. */
static unsigned watch_flags(const struct doubts *doubts) {
  const unsigned inner = KPAR_WATCH_INNER_LEVELS;
  unsigned always = 0, at_times = 0;
  /* The host updates an inner loop's target where it is. */
  EACH (probe, doubts->subscripts) always |= probe->target ? inner : KPAR_WATCH_EXTENTS;
  EACH (doubt, doubts->all) always |= (*doubt)->always, at_times |= (*doubt)->at_times;
  const struct nest *nest = doubts->kernel->nest;
  bool suits_host =
      nest->loops.count && !has_openmp(nest->unit, nest->body->range, OMP_STARTS_THREADS);
  return (suits_host && (always | at_times) & ~inner ? KPAR_WATCHES_ON_HOST : 0) |
         (doubts->kernel->symbol && (always || at_times) ? KPAR_WATCHES_ON_DEVICE : 0) |
         (always & ~inner ? KPAR_NEEDS_WATCH : 0) | (always & inner ? KPAR_NEEDS_DEVICE_WATCH : 0);
}

/* One more call of the operator must do no harm, and the host needs a copy of the loop in order. */
static void add_custom_targets(const struct nest *nest, struct launch_test *test) {
  EACH_TARGET (target, nest) {
    struct function *function = named_function(target->function);
    bool is_harmless = function && function->kind == CALL_VISIBLE &&
                       can_copy_text(nest->unit, nest->body) && !has_entry(nest->body);
    if (!is_harmless) continue;
    EACH (access, analyse_function(nest->unit, function)->accesses)
      is_harmless &= is_seen_memory(*access) && !(*access)->is_atomic;
    if (is_harmless) *APPEND(test->custom_targets) = target;
  }
}

static void plan_test(struct kernel *kernel) {
  reveal_strings(kernel->analysis);
  EACH_NEST (nest, kernel->nest)
    if (nest->analysis) reveal_strings(nest->analysis);
  struct doubts *doubts = find_doubts(kernel);
  struct launch_test *test = doubts->formulas.test;
  add_extents(doubts);
  list_accesses(doubts);
  test->flags |= watch_flags(doubts);
  if (test->flags & (KPAR_WATCHES_ON_HOST | KPAR_WATCHES_ON_DEVICE)) add_probes(doubts);
  add_custom_targets(kernel->nest, test);
  if (!test->accesses.count && !test->watched.count && !test->custom_targets.count) return;
  add_target_extents(doubts);
  add_proof(doubts);
  if (test->custom_targets.count) *APPEND(test->values) = NULL, test->flags |= KPAR_TESTS_ITSELF;
  kernel->test = test;
}

void plan_launch_tests(struct unit *unit) {
  EACH (kernel, unit->kernels)
    if (!(*kernel)->nest->in_order && !is_vouched_for((*kernel)->nest)) plan_test(*kernel);
  clone_functions(unit);
}
