/* When each search runs.
 *
 * Lattices are searched at every launch. Values that passed are remembered by their hash, so the
 * launches of a time loop only compute that. A sample costs much more, so it is taken at a kernel's
 * launches number 1, 2, 4, 8 and so on. Since a later sample might miss what one has found, that
 * finding holds for good. */
#include "dependences/dependences.h"

#include "coherence/mirrors.h"
#include "core/lock.h"
#include "core/settings.h"
#include "core/state.h"
#include "dependences/search.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { REMEMBERED = 256, SAMPLED_ACCESSES = 8192, CHECKED_ACCESSES = 1 << 17 };

static const char *describe(struct kpar_test *test, const struct kpar_collision *found,
                            bool *is_first) {
  const struct kpar_tested_access *store = found->accesses[0], *other = found->accesses[1];
  const char *first = NULL;
  char *text;
  if (asprintf(&text,
               "what iteration %lu writes as '%s' on line %u, iteration %lu %s as '%s' on line %u",
               found->iterations[0] + 1, store->text, store->line, found->iterations[1] + 1,
               other->uses & KPAR_READ ? "reads" : "writes", other->text, other->line) < 0)
    return "two iterations use one element";
  *is_first = __atomic_compare_exchange_n(&test->finding, &first, text, false, __ATOMIC_ACQ_REL,
                                          __ATOMIC_ACQUIRE);
  if (!*is_first) free(text);
  return *is_first ? text : first;
}

static bool has_other_accesses(const struct kpar_test *test) {
  for (unsigned i = 0; i < test->access_count; i++)
    if (!(test->accesses[i].uses & KPAR_IS_LATTICE)) return true;
  return false;
}

static bool search_sample(struct kpar_search *search, unsigned long round,
                          struct kpar_collision *found) {
  uintptr_t readable[KPAR_KNOWN_PAGES] = {0};
  int saved = errno;
  bool locked = kpar_any_resident && kpar_memory_lock_unless_held("a test for dependences");
  search->readable = readable;
  search->moment++;
  bool collides = kpar_search_sample(
      search, kpar_setting_check() ? CHECKED_ACCESSES : SAMPLED_ACCESSES, round, found);
  search->readable = NULL;
  if (locked) kpar_memory_unlock();
  errno = saved;
  return collides;
}

/* `sampled` is the launch's number, from 1, if it takes a sample; else 0. */
__attribute__((noinline)) static const char *search(struct kpar_test *test, unsigned rank,
                                                    const long *values, unsigned long sampled,
                                                    bool *is_first) {
  struct kpar_known known[test->formula_count];
  struct kpar_search search = {test, values, rank, rank + test->loop_count, {0}, 1, known, NULL};
  struct kpar_collision found;
  memset(known, 0, sizeof known);
  if (!kpar_search_lattices(&search, &found)) {
    if (!sampled || !has_other_accesses(test) || kpar_setting_independent() ||
        !search_sample(&search, sampled - 1, &found))
      return NULL;
    const char *finding = describe(test, &found, is_first);
    __atomic_store_n(&test->is_dependent, 1, __ATOMIC_RELEASE);
    return finding;
  }
  return kpar_setting_independent() ? NULL : describe(test, &found, is_first);
}

const char *kpar_find_dependence(struct kpar_test *test, unsigned rank, const long *values,
                                 bool *is_first) {
  static uint64_t passed[REMEMBERED];
  if (__atomic_load_n(&test->is_dependent, __ATOMIC_ACQUIRE))
    return __atomic_load_n(&test->finding, __ATOMIC_ACQUIRE);
  /* A count that two threads spoil only moves a sample. */
  unsigned long launches = __atomic_load_n(&test->launches, __ATOMIC_RELAXED) + 1;
  __atomic_store_n(&test->launches, launches, __ATOMIC_RELAXED);
  bool samples = !(launches & (launches - 1)) || kpar_checking;

  uint64_t hash = (uintptr_t)test * 0x9e3779b97f4a7c15U;
  for (unsigned i = 0; i < test->value_count; i++)
    hash = ((hash ^ hash >> 29) + (uint64_t)values[i]) * 0x9e3779b97f4a7c15U;
  uint64_t *entry = &passed[(hash >> 32) % REMEMBERED];
  if (!samples && __atomic_load_n(entry, __ATOMIC_RELAXED) == hash) return NULL;
  const char *finding = search(test, rank, values, samples ? launches : 0, is_first);
  if (!finding) __atomic_store_n(entry, hash, __ATOMIC_RELAXED);
  return finding;
}
