/* What is remembered of a kernel's launches, and what is said of a collision.
 *
 * Launches with the same doubts are of one kind. Threads may launch a kernel at once, and one that
 * spoils a count only moves a watch. */
#ifndef KPAR_DEPENDENCES_HISTORY_H
#define KPAR_DEPENDENCES_HISTORY_H

#include "dependences/search.h"

#include <kpar/watch.h>

/* kpar_launch.doubts */
enum {
  KPAR_DOUBT_LATTICES = 1, /* they may collide */
  KPAR_DOUBT_POINTERS = 6, /* not 0 if some are close, and then a hash of which */
  KPAR_DOUBT_ALIASED = 8,  /* the walk has found that arguments overlap */
  KPAR_DOUBT_LONG = 16,    /* a short launch says little of a long one */
  /* None are close, but an access that is no lattice starts within what another uses, or so near
   * that it may get there. */
  KPAR_DOUBT_WITHIN = 32,
  KPAR_DOUBT_NEAR = 64,
  KPAR_ALL_DOUBTS = 127
};

enum { KPAR_THREAD_BITS = 10 }; /* of an id that numbers the host's threads */

/* kpar_test.state */
struct __attribute__((may_alias)) kpar_history {
  const char *_Atomic finding;          /* the first */
  _Atomic uint32_t watched, dependent;  /* a bit for each kind of launch */
  _Atomic unsigned long unwatched_work; /* since the latest watch */
  _Atomic unsigned idle_watches;
  _Atomic bool is_told;
};

static inline struct kpar_history *kpar_history_of(struct kpar_test *test) {
  _Static_assert(sizeof(struct kpar_history) <= sizeof test->state, "it fits");
  return (struct kpar_history *)test->state;
}

/* Its bit in the history. Three bits of that number say how the pointers lie to each other. */
static inline uint32_t kpar_kind_of(const struct kpar_launch *launch) {
  const unsigned doubts = launch->doubts, close = (doubts & KPAR_DOUBT_POINTERS) / 2;
  const bool is_aliased = doubts & KPAR_DOUBT_ALIASED;
  unsigned placement = doubts & KPAR_DOUBT_WITHIN ? 5
                       : doubts & KPAR_DOUBT_NEAR ? 6
                                                  : 4 * is_aliased;
  if (close) placement = launch->on_host || is_aliased ? close : 7;
  return 1U << (doubts & (KPAR_DOUBT_LATTICES | KPAR_DOUBT_LONG)) << 2 * placement;
}

static inline const struct kpar_watched_access *
kpar_access_of(const struct kpar_test *test, const struct kpar_watch *watch, kpar_word mark) {
  return &test->watched[mark % (watch->hash_mask & -watch->hash_mask) / KPAR_MARK_PLACE];
}

/* findings.c: sets launch->collision. A misuse of an extent is an error. */
void kpar_record_collision(struct kpar_launch *launch, struct kpar_test *test,
                           const struct kpar_collision *found);

#endif
