/* The two searches for a dependence, and what they share. */
#ifndef KPAR_DEPENDENCES_SEARCH_H
#define KPAR_DEPENDENCES_SEARCH_H

#include <kpar/launch.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A formula's value, which holds while the counters stay as they are. */
struct kpar_known {
  long value;
  unsigned long moment;
};

enum { KPAR_KNOWN_PAGES = 64 };

struct kpar_search {
  const struct kpar_test *test;
  const long *values;
  unsigned rank, counter_count;
  long counters[KPAR_MAX_COUNTERS];
  unsigned long moment; /* raise it after changing a counter */
  struct kpar_known *known;
  uintptr_t *readable; /* KPAR_KNOWN_PAGES of them; null if no memory may be read */
};

/* The first is the store. */
struct kpar_collision {
  const struct kpar_tested_access *accesses[2];
  unsigned long iterations[2]; /* in the serial order, from 0 */
};

/* formulas.c: false if the value cannot be known, since it lies in memory that cannot be read here.
 */
bool kpar_evaluate(struct kpar_search *search, unsigned formula, long *value);
long kpar_inner_trips(struct kpar_search *search, unsigned counter); /* 0 if unknown */

/* Whether the store copies its element onto itself. */
bool kpar_keeps_value(struct kpar_search *search, const struct kpar_tested_access *store,
                      long address);

/* lattices.c */
bool kpar_search_lattices(struct kpar_search *search, struct kpar_collision *found);

/* samples.c: follows at most so many accesses. Each `round` looks at other iterations. */
bool kpar_search_sample(struct kpar_search *search, size_t budget, unsigned long round,
                        struct kpar_collision *found);

#endif
