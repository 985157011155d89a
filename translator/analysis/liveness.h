/* Whether a variable's value crosses into a loop's body or out of the loop, by the control flow of
 * one function. A read may also be in the size of a type, in an OpenMP clause, by a cleanup
 * function or after longjmp. */
#ifndef KPAR_ANALYSIS_LIVENESS_H
#define KPAR_ANALYSIS_LIVENESS_H

#include "ir/unit.h"

/* Each returns a node that may see the value, or null. Taking its address counts as a read if
 * `count_addresses`, and else ends the search. */
const struct node *read_in_body(const struct nest *nest, const struct variable *variable);
const struct node *read_after(const struct nest *nest, const struct variable *variable,
                              bool count_addresses);
const struct node *read_on_entry(const struct nest *nest, const struct variable *variable);

/* A read in another function that may see what was stored before that started, or by one of its
 * calls. */
const struct node *read_from_elsewhere(const struct nest *nest, struct function *function,
                                       const struct variable *variable);

/* Whether every way through the body stores to it. */
bool is_always_set(const struct nest *nest, const struct variable *variable);

/* Of the nodes in `reads`, one that can follow the loop, and can follow none of `writes` after it.
 */
const struct node *unwritten_read(const struct nest *nest, const struct map *reads,
                                  const struct map *writes);

/* flow.c: a graph with a point for each node that matters. */
struct point {
  enum {
    POINT_PLAIN,
    POINT_USE,     /* of `variable`: `node` is a load, a store or an address */
    POINT_NEW,     /* `variable` starts a new life, or is hidden by a private one */
    POINT_CLEANUP, /* its function reads `variable` */
    POINT_CLAUSES, /* those of the OpenMP directives before the statement `node` are evaluated */
    POINT_NODE     /* `node` has been evaluated */
  } kind;
  const struct node *node;
  const struct variable *variable;
  LIST(struct point *) next;
  unsigned long visit;
};

struct liveness {
  struct point *entry;
  struct map loops; /* by `for` and part: LOOP_BODY, LOOP_STEP, or LOOP_START for after */
  LIST(struct point *) landings; /* of longjmp */
  LIST(struct point *) calls;    /* that may run code of this file */
  struct map dead;               /* by point and variable, where addresses count as reads */
  unsigned long visit;
};

struct liveness *flow_of(const struct unit *unit, struct function *function);

#endif
