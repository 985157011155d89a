/* The test at a launch, and the formulas that it evaluates. */
#ifndef KPAR_DEPENDENCES_SEARCH_H
#define KPAR_DEPENDENCES_SEARCH_H

#include "dependences/intervals.h"

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* A formula's value, which holds while the counters stay as they are. */
struct kpar_known {
  long value;
  unsigned long moment;
};

struct kpar_search {
  const struct kpar_test *test;
  const long *values;
  unsigned rank, counter_count;
  long counters[KPAR_MAX_COUNTERS];
  unsigned long moment; /* raise it after changing a counter */
  struct kpar_known *known;
  long trips[KPAR_MAX_COUNTERS];
  const struct kpar_interval *intervals; /* by formula, in a proof */
};

/* The addresses of an access, for one class of remainders; see lattices.c. */
struct kpar_lattice {
  const struct kpar_tested_access *access;
  long bytes, start, strides[KPAR_MAX_COUNTERS];
  __extension__ __int128 low, high; /* its extent */
  unsigned char remainders[KPAR_MAX_COUNTERS];
};

static inline bool kpar_is_parallel(const struct kpar_search *search, unsigned counter) {
  return counter < search->rank || search->test->loops[counter - search->rank].is_parallel;
}

static inline long kpar_step_of(const struct kpar_search *search, unsigned counter) {
  return search->test->periodic >> counter & 1 ? search->test->period : 1;
}

/* How many steps the counter can take from its remainder; -1 if it never gets to that. */
static inline long kpar_last_step(const struct kpar_search *search,
                                  const struct kpar_lattice *lattice, unsigned counter) {
  long left = search->trips[counter] - 1 - lattice->remainders[counter];
  return search->test->periodic >> counter & 1 && left > 0 ? left / search->test->period : left;
}

/* One side of a collision. */
struct kpar_use {
  const char *text;
  unsigned line;
  bool reads, is_header;
  unsigned long iteration; /* in the serial order, from 1; 0 for a team's own code */
};

/* A store and another access; or, with `extent`, one access that misuses it. */
struct kpar_collision {
  struct kpar_use uses[2];
  bool is_inner; /* the iterations are those of a loop inside a team */
  const struct kpar_tested_extent *extent;
  bool is_stray; /* only the first access is known, whose address has led nowhere */
};

/* formulas.c: false where it would divide by zero, as the kernel then cannot get there. */
bool kpar_evaluate(struct kpar_search *search, unsigned formula, long *value);
bool kpar_apply(const struct kpar_formula *formula, long a, long b, long *value);
void kpar_count_trips(struct kpar_search *search);

static inline long kpar_integer_at(const void *at, unsigned bytes, bool is_signed) {
  unsigned long bits = 0;
  unsigned unused = 64 - 8 * bytes;
  memcpy(&bits, at, bytes);
  return is_signed ? (long)(bits << unused) >> unused : (long)bits;
}

static inline long kpar_global_value(const struct kpar_formula *formula) {
  return kpar_integer_at((const void *)formula->number, formula->bytes, formula->is_signed);
}

/* lattices.c */
enum kpar_verdict { KPAR_APART, KPAR_MAY_COLLIDE, KPAR_COLLIDE };
enum kpar_verdict kpar_search_lattices(struct kpar_search *search, struct kpar_collision *found);
/* Those that the launch reaches, in the order of the accesses. Returns how many there are. */
size_t kpar_find_lattices(struct kpar_search *search, struct kpar_lattice *lattices);

/* triangles.c */
bool kpar_meet_within_bounds(struct kpar_search *search, const struct kpar_lattice *store,
                             const struct kpar_lattice *other);

#endif
