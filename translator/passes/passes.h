/* The passes, in the order in which pipeline.c runs them.
 *
 * The host keeps the user's text, so its pass only marks the sites to replace. Each kernel's body
 * is then copied for the device, and the later passes rewrite that copy. */
#ifndef KPAR_PASSES_PASSES_H
#define KPAR_PASSES_PASSES_H

#include "analysis/access.h"

/* kernels.c: makes a kernel of each outermost nest, with its names, clauses and flags. */
void describe_kernels(struct unit *unit);

/* host.c: the sites of kernels and of loop hints. */
void plan_host_code(struct unit *unit);

/* outline.c: copies each kernel's body so that it names only its own variables and its arguments,
 * and the functions that it calls. */
void outline_kernels(struct unit *unit);

/* launch_tests.c: what a launch must test for dependences. */
void plan_launch_tests(struct unit *unit);

/* groups.c: splits code that a group of threads runs together into steps. */
void split_groups(struct unit *unit);

/* storage.c: gives scratch or heap memory to the variables that need it. */
void place_variables(struct unit *unit);

/* team_trips.c */
void estimate_team_trips(struct unit *unit);

/* barriers.c */
void place_barriers(struct unit *unit);

/* arguments.c: the shapes of what each launch sends. */
void describe_arguments(struct unit *unit);

/* ranges.c: how far from its pointers each launch may touch memory. */
void find_ranges(struct unit *unit);

/* statics.c: gives static arrays pages of their own. */
void pad_statics(struct unit *unit);

/* What the passes share. */

/* Whether the kernel's device code is wanted: for a GPU, or to explain its scratch and barriers. */
static inline bool has_device_code(const struct unit *unit, const struct kernel *kernel) {
  return kernel->symbol || (unit->options.explain && !runs_on_host(kernel->nest));
}

/* last_values.c, for a kernel. */
void find_last_values(struct nest *nest);

/* vectors.c */
bool can_vectorize(const struct nest *nest);
void unroll_inner_loops(const struct nest *nest);
bool suits_lanes(const struct nest *nest); /* if the compiler is told that it is independent */

bool is_in_memory(const struct nest *nest, const struct access *access);

/* lane_guards.c: a host expression that holds only if no two iterations collide. It is empty if
 * they never do, and null if no such test is known. */
const char *lane_guard(const struct nest *nest);

/* hints.c */
void add_hint_sites(struct unit *unit);

/* clones.c: whether the host may have a second copy of it, if its labels are made local. */
bool can_copy_text(struct unit *unit, const struct node *code);

/* pools.c: on the host, arrays that would not fit a thread's stack. */
bool needs_pool(const struct type *type);
void name_through_pointer(struct unit *unit, const struct node *code,
                          const struct variable *variable);
size_t end_of_declarator(const struct unit *unit, const struct variable *variable);
void pool_arrays(struct kernel *kernel);

/* host_copies.c */
void choose_host_copies(struct kernel *kernel);

/* captures.c: what a kernel takes from outside. */
struct captures;
struct captures *start_captures(struct kernel *kernel);
struct variable *add_argument(struct kernel *kernel, struct argument argument);
/* An lvalue of the kernel's own for one that lies outside it; null if it must stay as it is. */
struct node *capture(struct captures *captures, const struct node *lvalue);
struct node *pass_number(struct kernel *kernel, const char *text, const char *host);

/* targets.c: a kernel's targets as its arguments. */
void pass_targets(struct kernel *kernel);

/* storage.c */
size_t request_scratch(struct kernel *kernel, struct scratch scratch);
bool promise_shared(struct kernel *kernel, size_t bytes);

/* launch_values.c: a host expression for a value in the device code; null if there is none.
 * `is_guess` is set if the device may compute another. */
const char *launch_value(const struct kernel *kernel, const struct node *value, bool *is_guess);
const char *argument_value(const struct kernel *kernel, const struct argument *argument);

#endif
