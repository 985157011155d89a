/* The parts of the walk that access.h describes. */
#ifndef KPAR_ANALYSIS_WALKER_H
#define KPAR_ANALYSIS_WALKER_H

#include "access.h"

struct open_merge {
  struct atom *atom;
  struct open_merge *outer;
};

/* A variable in one call. The value of a scalar whose address is never taken is tracked; any other
 * is memory. */
struct binding {
  struct variable *variable;
  struct value address;
  bool is_tracked;
  struct value value;
  struct value at_start;     /* of a variable from outside */
  struct open_merge *merges; /* at the heads of the loops that assign it */
};

/* The code itself, or one call of a function. */
struct frame {
  const struct function *function; /* null for the code itself */
  struct map bindings;             /* by variable */
  bool is_open, has_labels;
  bool is_outside; /* see value_before */
  struct location *result;
  struct atom *returned;
  const struct scope *skipped_by_return;
  size_t first_access, end_access;
  LIST(struct access *) summary; /* one access for each location and kind */
};

/* A loop or a switch. */
struct jump_target {
  struct jump_target *outer;
  struct scope *scope;
  const struct scope *skipped; /* at its start */
  LIST(struct binding *) assigned;
  LIST(const struct position *) exits;
};

/* In the walker's list, with the value before it. */
struct change {
  struct binding *binding;
  struct value value;
};

/* What the walk found of one node. */
struct visit {
  struct value value;
  size_t first_access, end_access;
  bool in_function;
};

struct walker {
  struct analysis *analysis;
  struct terms *terms;
  struct locations *locations;
  const struct kernel *kernel; /* if the code is a kernel's for the device */
  bool on_device;

  struct frame top, *frame;
  struct map latest; /* by function: its latest frame */
  size_t frames, work;
  function_list entered;
  struct map outer;  /* by variable: its binding, if it is from outside */
  struct map visits; /* by node */
  struct map inner;  /* by a loop inside a team: its first value and bound, and then its index */
  LIST(struct scope *) scopes;
  LIST(struct binding *) owned; /* by the code itself */
  location_list locals;         /* of all frames */
  LIST(struct change) changes;  /* of tracked values, so that a branch can undo them */
  LIST(struct value) in_memory; /* the pointers that the code puts there */
  location_list from_elsewhere; /* what unseen functions return */
  location_list made_integers;
  struct location *from_integers;

  /* Where the walk is. */
  const struct position *position;
  struct jump_target *jump_target;
  const struct node *site;
  const struct update *atomic;
  bool in_final, in_inner_scan;
  bool is_before; /* the code, so that nothing is recorded and no variable is its own */
};

/* bindings.c */
struct value unknown_value(struct walker *walker, const struct type *type);
struct binding *declare(struct walker *walker, struct variable *variable);
struct binding *bind_private(struct walker *walker, const struct private_variable *own);
struct binding *outer_binding(struct walker *walker, struct variable *variable);
struct binding *binding_of(struct walker *walker, struct variable *variable);
void set_value(struct walker *walker, struct binding *binding, struct value value);
void note_in_memory(struct walker *walker, struct value value, const struct type *type);
struct value atom_value(struct walker *walker, struct atom *atom, const struct type *type);
struct atom *new_merge(struct walker *walker, const struct type *type);
void add_incoming(struct atom *merge, const struct term *term, const struct position *position);
/* Whether its index may pass the end of its type, as in `for (unsigned i = n; i != -1U; i--)`. */
static inline bool goes_round(const struct loop *loop) {
  return !loop->pointer && (loop->is_unsigned || loop->bits < 32) && loop->relation == UNEQUAL;
}
struct value index_value(struct walker *walker, const struct loop *loop, const struct atom *counter,
                         struct value first, struct value bound);

/* headers.c */

struct header {
  struct loop loop;
  const struct node *second_bound; /* may be null */
};

/* Whether the serial loop can be counted, if its body leaves the index alone. */
bool read_header(struct walker *walker, const struct node *node, struct header *header);

/* Whether a choice on that test gives the smaller of its two values. */
bool picks_least(struct terms *terms, const struct term *tested, const struct term *if_true,
                 const struct term *if_false);

/* That the merge of two values is the smaller. */
void note_least(struct value merged, const struct type *type, struct value a, struct value b);

/* control.c */
struct scope *enter_scope(struct walker *walker, int kind, const struct node *node);
struct value walk_branch(struct walker *walker, const struct node *node);
void walk_loop(struct walker *walker, const struct node *node);
void count_trips(struct walker *walker, struct scope *scope, const struct loop *loop,
                 struct value first, struct value bound);
void walk_bounds(struct walker *walker, const struct node *node);
void walk_parallel(struct walker *walker, const struct node *node);
void walk_switch(struct walker *walker, const struct node *node);
void walk_case(struct walker *walker, const struct node *node);
void walk_jump(struct walker *walker, const struct node *node);
void move_to(struct walker *walker, const struct scope *scope, const struct scope *skipped);

/* statements.c */
struct value walk(struct walker *walker, const struct node *node); /* any node; null does nothing */
struct value initialise(struct walker *walker, struct location *location,
                        const struct node *initialiser);
struct value walk_declaration(struct walker *walker, const struct node *node); /* its first value */
struct access *record(struct walker *walker, struct access access);

/* expressions.c */
struct value walk_expression(struct walker *walker, const struct node *node);
struct value walk_lvalue(struct walker *walker, const struct node *node); /* gives its address */
/* `tag` is an operation, or any larger number. */
struct value operation_value(struct walker *walker, size_t tag, const struct type *type,
                             struct value a, struct value b);
/* `type` is that of the operands. Without an operation, it converts `a` to that type. */
/* Of a type of 32 bits or more, whose term may lie outside that type. */
struct value wrapped_value(struct walker *walker, struct value value, const struct type *type);
struct value integer_operation(struct walker *walker, enum operation op, const struct type *type,
                               struct value a, struct value b);
struct value moved(struct walker *walker, struct value pointer, struct value bytes, long sign);

/* calls.c */
struct value walk_call(struct walker *walker, const struct node *node);
struct value walk_atomic(struct walker *walker, const struct node *node);
struct frame *enter_function(struct walker *walker, const struct function *function,
                             const struct value *arguments, size_t count);

/* variance.c */
void settle_variance(struct walker *walker);

/* addresses.c */
void follow_addresses(struct walker *walker, const struct node *code,
                      const struct function *exported);

#endif
