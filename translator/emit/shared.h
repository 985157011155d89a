/* Text that is the same in C and in CUDA: trip counts, joins and entry points. */
#ifndef KPAR_EMIT_SHARED_H
#define KPAR_EMIT_SHARED_H

#include "ir/unit.h"

/* One loop's parts in one language. */
struct loop_text {
  const char *type;
  const char *compared_as; /* the type in which the condition compares */
  const char *first, *bound;
  const char *step_size; /* used unless the step is constant */
};

/* Declares a loop's variables; see struct loop. `outer` is null for the first loop of a nest.
 * `failure` is a call with one %s for a message. */
const char *trip_count(const struct loop *loop, const struct loop_text *text,
                       const struct loop *outer, const char *failure);

/* The product of the nest's counts. */
const char *total_trips(const struct nest *nest);

/* The index in iteration number `k`. */
const char *index_at(const struct loop *loop, const char *type, const char *k);

/* The value that partial results start from; `before` is the value before the loop. */
const char *identity(const struct target *target, const char *type, const char *before,
                     const char *custom);

/* Whether a minimum or maximum `from`, of later iterations, replaces `into`. */
const char *replaces(const struct target *target, const char *into, const char *from);

/* An expression that joins `from`, of later iterations, into `into`. Not for minloc or maxloc. */
const char *joined(const struct target *target, const char *into, const char *from,
                   const char *function);

/* The entry point for launches whose objects are distinct; null if it would gain nothing. */
const char *distinct_symbol(const struct kernel *kernel);
const char *watched_symbol(const struct kernel *kernel); /* null if it needs no watch */
const char *undo_symbol(const struct unit *unit);        /* which its watched kernels share */

#endif
