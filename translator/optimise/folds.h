/* The updates by which a loop carries values from trip to trip, as in `sum += x[j]`. */
#ifndef KPAR_OPTIMISE_FOLDS_H
#define KPAR_OPTIMISE_FOLDS_H

#include "draft.h"

enum { MOST_BYTES_OF_TRIP = 32 }; /* of its terms */

struct fold {
  struct node *statement;
  size_t accumulator;
  bool is_ordered;  /* its order could show, in a rounding or a NaN */
  node_list values; /* in a recurrence: the loads that become its terms */
};

struct folds {
  accumulator_list accumulators;
  LIST(struct fold) list; /* in the order of the text */
  bool any_ordered, is_recurrence;
};

/* Returns why the lanes cannot share the loop's accumulators, or null. */
const char *find_folds(struct draft *draft, const struct inner_loop *loop, struct folds *folds);

/* Once the accumulators are variables. Each lane gets its own part of an unordered one. An ordered
 * update moves to the fold, and leaves its operands as terms. `before` precedes the loop. */
void split_folds(struct draft *draft, const struct folds *folds, struct node *staged,
                 struct node *before);

/* recurrences.c: for accumulators whose updates have no known form. */
bool find_recurrence(struct draft *draft, const struct inner_loop *loop, struct folds *folds);
void move_recurrence(const struct fold *fold, struct node *staged);

#endif
