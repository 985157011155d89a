/* The parts of the CUDA emitter. What the text calls is in <kpar/device.cuh>.
 *
 * It prints C as C++, so it spells out every conversion: text that meant something else in C++
 * would be silently wrong. What it cannot print, check/device.c has refused. */
#ifndef KPAR_EMIT_CUDA_H
#define KPAR_EMIT_CUDA_H

#include "shared.h"

struct cuda {
  struct unit *unit;
  struct text out;
  struct text
      declarations;      /* of types, constants, globals and functions, as they are first needed */
  struct map file_names; /* of those */
  struct map defined;    /* records */
  size_t records, tables;
  size_t probed_sizes; /* the bitwise or of those of all probes so far */

  /* The kernel or function being printed. */
  const struct kernel *kernel;
  const struct function *function;
  const struct device_code *code;
  struct map names, taken; /* by variable or label; and how often each name was given */
  struct map replaced;     /* by node: what stands in its place */
  bool watching;           /* it gets its probes */
  struct map open_probes;
  const struct nest *nest; /* of the innermost iteration */
  const char *group;       /* the threads that run it together */
  const char *file;        /* of the latest #line */
};

/* cuda_expressions.c */

/* Prints a pattern, in which these take an argument each:
 *   %s a string    %z a size_t      %T a type             %V a type, for its values
 *   %e a value     %o an operand    %c a condition
 *   %S a statement %B one in braces
 * and %a takes two: a type, and a value to convert to it. */
void put(struct cuda *cuda, const char *pattern, ...);
void put_expression(struct cuda *cuda, const struct node *node);
const char *expression_text(struct cuda *cuda, const struct node *node);
const char *converted(struct cuda *cuda, const struct type *to, const struct type *from,
                      const char *value);
const char *open_steps(struct cuda *cuda, const struct type *type); /* returns what closes them */
bool is_atomic_object(const struct cuda *cuda, const struct node *lvalue);

/* cuda_operators.c */
void put_unary(struct cuda *cuda, const struct node *node);
void put_binary(struct cuda *cuda, const struct node *node);
void put_assignment(struct cuda *cuda, const struct node *node);
void put_update(struct cuda *cuda, const struct node *node);
void put_element(struct cuda *cuda, const struct node *node);

/* cuda_atomics.c */
void put_atomic_builtin(struct cuda *cuda, const struct node *node);
void put_atomically(struct cuda *cuda, const struct node *node);
void put_merge(struct cuda *cuda, const struct node *node);

/* cuda_types.c. A name is a prefix to what it declares. It has no const, an enum is its integer,
 * and an array of open size is the type of its elements: an lvalue of one is printed as its
 * address. */
const char *type_name(struct cuda *cuda, const struct type *type); /* and defines it */
const char *value_name(struct cuda *cuda, const struct type *type);
const char *copyable_name(struct cuda *cuda, const struct type *type); /* an array is in a struct */
const char *member_name(const struct field *field);

/* cuda_constants.c */
const char *number_text(const struct node *constant);
void put_string(struct cuda *cuda, const struct node *string);
const char *table_text(struct cuda *cuda, const struct node *value, const struct type *type,
                       const char *wanted);

/* cuda_variables.c */
const char *fresh_name(struct cuda *cuda, const char *wanted);
const char *argument_name(struct cuda *cuda, const struct argument *argument);
const char *global_name(struct cuda *cuda, const struct variable *variable);
const char *variable_text(struct cuda *cuda, struct variable *variable, const struct type *seen_as);
void put_temporaries(struct cuda *cuda);
void put_declaration(struct cuda *cuda, const struct node *node);
void put_initialiser(struct cuda *cuda, struct variable *variable, const struct node *value,
                     const char *end);

/* cuda_statements.c */
void put_statement(struct cuda *cuda, const struct node *node);
void put_braced(struct cuda *cuda, const struct node *node);
void put_line(struct cuda *cuda, size_t offset);

/* cuda_loop_starts.c: for just before a loop, and after the first clause of a `for`. */
void hide_starts(struct cuda *cuda, const struct node *loop);

/* cuda_loops.c */
void put_index(struct cuda *cuda, const struct node *node);
void put_bounds(struct cuda *cuda, const struct node *node);
void put_inner_loop(struct cuda *cuda, const struct node *parallel);

/* A call that gives a flat kernel's points to threads, up to its last argument. */
void open_flat_loop(struct cuda *cuda, size_t rank, bool is_light);

/* A lambda that runs one iteration. `group` names the threads that run it, if there are several. */
void put_iteration(struct cuda *cuda, const struct node *parallel, const char *group);

/* cuda_schedules.c */
void put_schedule(struct cuda *cuda); /* the iterations of a kernel that has one */
void put_by_lanes(struct cuda *cuda, const struct node *node);
void put_binned(struct cuda *cuda, const struct node *node);
const char *schedule_headers(const struct unit *unit);

/* cuda_targets.c */

/* File-scope definitions for a loop's targets. */
void cuda_target_types(struct cuda *cuda, const struct nest *nest);

/* Declares kpar_p<id>_total, the targets' values now, and _start, their identities. */
void cuda_start_partials(struct cuda *cuda, const struct nest *nest);

/* Gives the body its names for the targets, in kpar_p<id>_own. */
void cuda_bind_targets(struct cuda *cuda, const struct nest *nest);
void cuda_offer_locations(struct cuda *cuda, const struct nest *nest);

/* A kernel's large arrays: before the loop, after it, and in the last block to finish. */
void cuda_open_arrays(struct cuda *cuda, const struct nest *nest);
void cuda_close_arrays(struct cuda *cuda, const struct nest *nest);
void cuda_fold_arrays(struct cuda *cuda, const struct nest *nest);

/* cuda_watch.c. The first does nothing outside watched code; the others are only for that. */
bool put_if_probed(struct cuda *cuda, const struct node *node);
void cuda_watch_iteration(struct cuda *cuda, const struct nest *nest);
void cuda_watch_loop(struct cuda *cuda, const struct nest *nest, bool has_run);
void cuda_watch_private(struct cuda *cuda, struct variable *variable); /* just declared */

const char *cuda_watch_header(const struct cuda *cuda); /* empty if no kernel is watched */

/* cuda_kernels.c */
void put_kernel(struct cuda *cuda, const struct kernel *kernel); /* or its watched copy */

/* cuda.c */
const char *function_name(struct cuda *cuda, const struct function *function);
const char *clone_on_device(struct cuda *cuda, const struct function *function); /* or null */

#endif
