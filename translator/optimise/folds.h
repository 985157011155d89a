/* The updates by which a loop carries values from trip to trip, as in `sum += x[j]`. */
#ifndef KPAR_OPTIMISE_FOLDS_H
#define KPAR_OPTIMISE_FOLDS_H

#include "draft.h"

struct fold {
  struct node *statement;
  size_t accumulator;
  bool is_ordered; /* its order could show, in a rounding or a NaN */
};

struct folds {
  accumulator_list accumulators;
  LIST(struct fold) list; /* in the order of the text */
  bool any_ordered;
};

/* Returns why the lanes cannot share the loop's accumulators, or null. */
const char *find_folds(struct draft *draft, const struct inner_loop *loop, struct folds *folds);

/* Once the accumulators are variables. Each lane gets its own part of an unordered one. An ordered
 * update moves to the fold, and leaves its operands as terms. `before` precedes the loop. */
void split_folds(struct draft *draft, const struct folds *folds, struct node *staged,
                 struct node *before);

#endif
