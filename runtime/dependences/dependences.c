/* The test at each launch. Values that passed are remembered by their hash, so the launches of a
 * time loop only compute that. */
#include "dependences/dependences.h"

#include "core/settings.h"
#include "dependences/history.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* A sweep over planes has other values for each plane, and each of its kernels. */
enum { REMEMBERED = 1 << 16 };
enum { VOUCHED = KPAR_ALL_DOUBTS + 1, OUTCOMES = 2 * VOUCHED, CLOSE = 64 };

/* A store and another access whose ways start from about the same place, as in a call that works in
 * place. Two lattices count only if the search has left a doubt. */
static unsigned close_pointers(struct kpar_search *search, bool with_lattices) {
  const struct kpar_test *test = search->test;
  long starts[test->access_count + 1];
  unsigned hash = 0;
  for (unsigned i = 0; i < test->access_count; i++)
    if (!kpar_evaluate(search, test->accesses[i].root, &starts[i])) starts[i] = 0;
  for (unsigned i = 0; i < test->access_count; i++)
    for (unsigned k = 0; k < test->access_count && test->accesses[i].uses & KPAR_WRITTEN; k++) {
      const struct kpar_tested_access *store = &test->accesses[i], *other = &test->accesses[k];
      if (starts[i] && labs(starts[i] - starts[k]) < CLOSE && store->root != other->root &&
          (with_lattices || !(store->uses & other->uses & KPAR_IS_LATTICE)))
        hash += store->root + other->root;
    }
  return hash ? 2 * (hash % 3 + 1) : 0;
}

/* Where an access lies. One that is no lattice is guessed to have an element for each iteration,
 * from its pointer on. */
struct stretch {
  long start, bytes;
};

static void find_stretches(struct kpar_search *search, struct stretch *stretches) {
  const struct kpar_test *test = search->test;
  struct kpar_lattice lattices[test->access_count + 1];
  unsigned long trips = 1;
  for (unsigned i = 0; i < search->rank; i++) trips *= (unsigned long)search->trips[i];
  memset(search->counters, 0, sizeof search->counters);
  search->moment++;
  for (unsigned i = 0; i < test->access_count; i++) {
    const struct kpar_tested_access *access = &test->accesses[i];
    stretches[i].bytes = (long)(trips * access->bytes);
    if (access->uses & KPAR_IS_LATTICE || !kpar_evaluate(search, access->root, &stretches[i].start))
      stretches[i].start = 0;
  }
  for (size_t i = kpar_find_lattices(search, lattices); i-- > 0;)
    stretches[lattices[i].access - test->accesses] =
        (struct stretch){(long)lattices[i].low, (long)(lattices[i].high - lattices[i].low)};
}

/* Of an access that is no lattice, beside another. It may go as far as that one does. */
static unsigned relation(long start, struct stretch other, bool is_lattice) {
  if (!start || !other.start || labs(start - other.start) >= other.bytes) return 0;
  return is_lattice && start >= other.start ? KPAR_DOUBT_WITHIN : KPAR_DOUBT_NEAR;
}

/* Pointers that may overlap in part, as in `to[i] = from[key[i]]` with `to = from + 100`. */
static unsigned near_pointers(struct kpar_search *search) {
  const struct kpar_test *test = search->test;
  struct stretch stretches[test->access_count + 1];
  unsigned doubts = 0;
  find_stretches(search, stretches);
  for (unsigned i = 0; i < test->access_count; i++)
    for (unsigned k = 0; k < test->access_count && !(test->accesses[i].uses & KPAR_IS_LATTICE);
         k++) {
      const struct kpar_tested_access *own = &test->accesses[i], *other = &test->accesses[k];
      if ((own->uses | other->uses) & KPAR_WRITTEN && own->root != other->root)
        doubts |= relation(stretches[i].start, stretches[k], other->uses & KPAR_IS_LATTICE);
    }
  return doubts & KPAR_DOUBT_WITHIN ? KPAR_DOUBT_WITHIN : doubts;
}

/* Returns the doubts that are left. */
__attribute__((noinline)) static unsigned search(struct kpar_launch *launch, struct kpar_test *test,
                                                 const long *values) {
  static _Atomic int is_vouched = -1;
  if (is_vouched < 0) is_vouched = kpar_setting_independent();
  if (is_vouched) return VOUCHED;
  if (test->flags & KPAR_TESTS_ITSELF && values[test->value_count - 1]) {
    launch->collision = (const char *)values[test->value_count - 1];
    return 0;
  }
  unsigned rank = launch->kernel->rank;
  struct kpar_known known[test->formula_count + 1];
  struct kpar_search search = {test,  values, rank, rank + test->loop_count, {0}, 1,
                               known, {0},    NULL};
  struct kpar_collision found;
  memset(known, 0, sizeof known);
  kpar_count_trips(&search);
  enum kpar_verdict verdict = kpar_search_lattices(&search, &found);
  if (verdict == KPAR_COLLIDE) kpar_record_collision(launch, test, &found);
  if (!test->watched_count) return 0;
  unsigned pointers = close_pointers(&search, verdict);
  if (!pointers && test->flags & KPAR_MINDS_ALIASING) pointers = near_pointers(&search);
  return (verdict ? KPAR_DOUBT_LATTICES : 0) | pointers;
}

static inline uint64_t mixed(uint64_t hash, long value) {
  return ((hash ^ hash >> 29) + (uint64_t)value) * 0x9e3779b97f4a7c15U;
}

void kpar_test_launch(struct kpar_launch *launch, struct kpar_test *test, const long *values) {
  static _Atomic uint64_t passed[REMEMBERED]; /* a hash, with the outcome in its low bits */
  uint64_t hash = mixed(0, (long)test);
  for (unsigned i = 0; i < test->value_count; i++) hash = mixed(hash, values[i]);
  for (unsigned i = 0; test->flags & KPAR_READS_GLOBALS && i < test->formula_count; i++)
    if (test->formulas[i].operation == KPAR_OP_GLOBAL)
      hash = mixed(hash, kpar_global_value(&test->formulas[i]));
  _Atomic uint64_t *entry = &passed[(hash >> 32) % REMEMBERED];
  hash -= hash % OUTCOMES;
  uint64_t outcome = atomic_load_explicit(entry, memory_order_relaxed) ^ hash;
  if (outcome >= OUTCOMES) {
    outcome = search(launch, test, values);
    if (launch->collision) return;
    atomic_store_explicit(entry, hash | outcome, memory_order_relaxed);
  }
  if (!test->watched_count || outcome == VOUCHED) return;
  launch->test = test;
  launch->values = values;
  launch->doubts = (unsigned)outcome;
}
