/* What the rewrites ask about the mentions of a variable. */
#ifndef KPAR_REWRITE_USES_H
#define KPAR_REWRITE_USES_H

#include "ir/unit.h"

/* Those that can run. */
node_list mentions_in(const struct variable *variable, struct range range);

/* Whether one of them does more than read it. */
bool is_changed_in(const struct variable *variable, struct range range);

/* The variables that the code names and that are declared outside the range, each once. */
variable_list variables_from_outside(const struct node *code, struct range range);

/* The whole lvalue whose way starts at this one. */
const struct node *full_lvalue(const struct node *start);

/* The outermost update that the lvalue is the object of, if nothing uses its value. */
const struct update *update_of(const struct node *lvalue);

/* The values that a variable is given; a null item stands for a change of another kind. The second
 * adds what this file passes for a parameter. */
node_list stored_values(const struct variable *variable);
node_list values_of(const struct unit *unit, const struct variable *variable);

static inline bool names(const struct node *code, const struct variable *variable) {
  return variable && code && mentions_in(variable, code->range).count;
}

const struct node *sole_value(const struct variable *variable); /* null if it has several */

/* If the value is a new heap block, the expressions whose product is its size. The call may be of a
 * function that only passes these on to the allocator, and returns the block. */
node_list allocated_bytes(const struct node *value);

/* The variable from which a pointer such as `base + k` or `&base[k]` is made; may be null. */
const struct variable *base_of_buffer(const struct node *value);

/* Of a function of the system's. */
bool is_call_of(const struct node *node, const char *name);

#endif
