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

/* Of a function of the system's. */
bool is_call_of(const struct node *node, const char *name);

#endif
