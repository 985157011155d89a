/* The sums of a serial loop whose order the user has given up. */
#ifndef KPAR_PASSES_REDUCTIONS_H
#define KPAR_PASSES_REDUCTIONS_H

#include "ir/unit.h"

/* By `omp simd reduction` or the like before the loop. The variable may be null. */
bool is_declared_reduction(const struct unit *unit, const struct node *loop,
                           const struct variable *variable);

/* Whether it is one, and the loop does nothing with it but add to it. */
bool is_declared_sum(const struct unit *unit, const struct node *loop,
                     const struct variable *variable);

#endif
