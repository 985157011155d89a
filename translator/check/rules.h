/* The rules, by the file that holds them. directives.c applies them. */
#ifndef KPAR_CHECK_RULES_H
#define KPAR_CHECK_RULES_H

#include "analysis/access.h"

/* placement.c */
void check_placement(struct unit *unit);

/* clauses.c */
void check_clause_values(struct unit *unit, const struct pragma *pragma);
void check_clause_levels(const struct nest *nest);
void check_scratch(struct unit *unit, const struct pragma *pragma);

/* loops.c */
bool read_loops(struct nest *nest); /* false after an error */
/* The loop that may join those of the nest; null if there is none. */
const struct node *next_collapsed_loop(const struct nest *nest);
void check_bounds(const struct nest *nest);

/* jumps.c */
void check_jumps_in(struct unit *unit, const struct function *function, const struct node *region,
                    const char *what);
void check_jumps_out(struct unit *unit, const struct node *region, bool may_continue,
                     const char *what);

/* privates.c */
void read_privates(struct nest *nest);
void check_private_values(const struct nest *nest);
/* Whether a directive inside the nest gives this mention a private variable of its own. */
bool is_inner_private(const struct nest *nest, const struct node *name);

/* private_leftovers.c, for a kernel. */
void check_private_leftovers(struct nest *nest);

/* targets.c. The first comes before the analysis, and returns false if a clause is wrong. */
bool read_targets(struct nest *nest);
void check_targets(struct nest *nest);

/* target_clauses.c: false after an error. */
bool read_target(struct nest *nest, const struct clause *clause, const struct item *item,
                 struct target *target);

/* target_updates.c: `location` is the index of minloc or maxloc. */
void check_updates(struct nest *nest, struct target *target, const struct target *location);

/* target_order.c */
void check_order(struct nest *nest, struct target *target, const struct update *update);
void check_operator_order(const struct nest *nest, struct target *target);
void check_overflow_order(struct nest *nest, const struct target *target);
void run_in_order(struct nest *nest, const struct node *at, const char *cause, const char *remedy);

/* library_state.c, errno.c and unseen_calls.c, for a kernel. */
void check_errno(struct nest *nest);
void check_library_state(struct nest *nest);
void check_unseen_calls(struct nest *nest);
/* Whether a call is given the same memory in every iteration. */
bool is_common(const struct nest *nest, const struct access *access);

/* remedies.c */
bool is_part_of_sum(const struct access *access); /* of `x op= e`, whose value nothing uses */
const char *scalar_remedy(const struct nest *nest, const struct variable *variable);
const char *place_remedy(const struct nest *nest, const struct access *write); /* or null */

/* speculation.c: what may go wrong if this part of the update runs more often; null if nothing. */
const struct node *hazard_of_running_early(const struct nest *nest, const struct update *update,
                                           const struct node *part);

/* other_names.c */
void check_one_place(const struct nest *nest, const struct target *target);
void check_private_names(const struct nest *nest);

/* sharing.c */
void check_sharing(struct nest *nest);
void check_exported(struct unit *unit, const struct exported_function *exported);
static inline bool is_per_thread(const struct variable *variable) {
  return variable->is_thread_local || variable->is_thread_private;
}

/* races.c */
void check_races(const struct nest *nest);

/* scans.c */
void check_scan(const struct nest *nest);

/* atomics.c and data.c check a directive, and give it its site. */
void add_atomic(struct unit *unit, const struct pragma *pragma);
void add_data(struct unit *unit, const struct function *function, const struct pragma *pragma);

/* hints.c */
void add_hint(struct unit *unit, const struct pragma *pragma);
void adopt_vendor_hints(struct unit *unit, const struct node *code);

/* openmp.c: the user's own OpenMP and OpenACC. */
void select_openmp(struct unit *unit);
void check_openmp_round(const struct nest *kernel);
void check_openmp_within(struct unit *unit, struct range range, bool in_function, bool on_host);

/* replaced_clauses.c */
void check_replaced_clauses(const struct nest *nest);

#endif
