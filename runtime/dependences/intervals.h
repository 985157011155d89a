/* Interval arithmetic on formulas. */
#ifndef KPAR_DEPENDENCES_INTERVALS_H
#define KPAR_DEPENDENCES_INTERVALS_H

#include <kpar/launch.h>
#include <stdbool.h>

/* Both ends belong to it. */
struct kpar_interval {
  long low, high;
};

/* No object is this large, so a bound beyond it says nothing. */
#define KPAR_FAR (1L << 56)
#define KPAR_ANY_VALUE ((struct kpar_interval){-2 * KPAR_FAR, 2 * KPAR_FAR})

static inline bool kpar_is_bounded(struct kpar_interval a) {
  return a.low > -KPAR_FAR && a.high < KPAR_FAR;
}

/* For a formula with operands. */
struct kpar_interval kpar_operate(const struct kpar_formula *formula, struct kpar_interval a,
                                  struct kpar_interval b);

/* Of a loop's counter. A loop that makes no trip is taken to make one. */
struct kpar_interval kpar_counter_values(const struct kpar_tested_loop *loop,
                                         struct kpar_interval span);

#endif
