/* The OpenMP and OpenACC constructs of a file, and how their loops become kernels.
 *
 * A loop's directive is replaced by kpar's in the text, and what its clauses say is spelled out as
 * C. A parallel region keeps its threads, and its first thread launches the kernel of each `for`.
 * That is a run of the region in which one thread happens to get all iterations, so thread numbers,
 * `critical` and the region's own variables keep their meaning. */
#ifndef KPAR_REWRITE_CONSTRUCTS_H
#define KPAR_REWRITE_CONSTRUCTS_H

#include "analysis/access.h"
#include "edits.h"
#include "uses.h"

/* What stands in for a loop's clauses. */
struct plan {
  struct text outside;    /* statements in a block round the loop */
  struct text inside;     /* at the start of each iteration */
  struct text clauses;    /* of kpar's directive */
  struct edits edits;     /* within the loop */
  struct map settled;     /* variables whose updates are seen to already */
  variable_list compared; /* of which each thread has a copy, and that the loop reads */
  struct map accounted;   /* those of them that are meant to differ, and are seen to */
  node_list counters;     /* that it draws tickets from */
  struct map heirs; /* loops that would find what it leaves in a buffer, unless they move too */
  struct text too_large; /* tests at launch, each after `||`, that keep it on the host */
  bool has_thread_data;  /* it changes memory that is one thread's, or under a lock */
};

struct construct {
  struct unit *unit;
  const struct line *line; /* null if only `acc kernels` covers the loop, or see short_loops.c */
  const struct omp_directive *directive;
  omp_constructs names;
  struct range range; /* from the directive to the end of its statement */
  struct node *statement;
  struct function *function;
  struct construct *outer;

  /* Of a loop. */
  struct nest nest;
  variable_list inner_indices; /* of loops that `collapse` names, but that are not the nest's */
  struct plan plan;
  struct note obstacle; /* why it is no kernel; its text is null if nothing is known */
  struct note race;     /* why it runs in order */
  bool is_plain;        /* inside a kernel, it has no directive */
};
typedef LIST(struct construct *) construct_list;

#define OMP_OFFLOADS (OMP_SET(OMP_TARGET) | OMP_SET(OMP_TEAMS))

static inline bool is_named(const struct construct *construct, enum omp_construct name) {
  return construct && construct->names & OMP_SET(name);
}
static inline bool is_openacc(const struct construct *construct) {
  return construct->directive->language == OMP_OPENACC;
}
static inline bool shares_loop(const struct construct *construct) {
  return construct->names & OMP_SHARES_LOOP;
}
static inline const struct omp_clause *clause_of(const struct construct *construct,
                                                 enum omp_clause_kind kind) {
  return omp_find_clause(construct->directive, kind);
}

/* constructs.c */

/* In the order of the text, for the languages that the options name. */
construct_list find_constructs(struct unit *unit);

const char *span_text(const struct construct *construct, struct span span);
bool clause_says(const struct construct *construct, enum omp_clause_kind kind, const char *word);

/* The item that names the variable in a clause of this kind; null if there is none. */
const struct omp_item *item_naming(const struct construct *construct, enum omp_clause_kind kind,
                                   const struct variable *variable);

/* Empty if no clause reduces the variable. */
const char *reduction_operator(const struct construct *construct, const struct variable *variable);

/* Whether the threads of a region share the loop, which may be the region of a caller. */
bool is_worksharing(const struct construct *loop);

/* Whether the program can tell which thread gets an iteration, as with a static schedule. */
bool has_fixed_shares(const struct construct *loop);

/* The `parallel`, `teams`, `kernels` or `serial` whose threads run the loop; null for an orphan. */
const struct construct *region_of(const struct construct *loop);

const struct construct *teams_round(const struct construct *loop); /* or null */

/* The first reason counts. Returns false. */
bool obstruct(struct construct *loop, size_t offset, const char *format, ...) PRINTF_LIKE(3);

/* obstacles.c: reads the loops, and looks for what rules out a kernel whatever the variables do. */
bool check_loop(struct construct *loop);

/* data_sharing.c */
void plan_variables(struct construct *loop, construct_list all);
void plan_pointers(struct construct *loop, construct_list all); /* those that are not settled yet */
const char *fresh_copy(const struct variable *variable);        /* a declaration that hides it */
const char *filled_copy(const struct variable *variable);       /* the same, with its value */

bool is_threads_own(const struct construct *loop, const struct variable *variable);
bool may_follow(const struct construct *loop, const struct node *mention);

/* Outside a region that makes it private, the name means another variable. */
struct range scope_of(const struct construct *loop, const struct variable *variable);

typedef LIST(const struct access *) access_list;
access_list accesses_to(const struct construct *loop, const struct variable *variable,
                        size_t pointers);

/* Whether no iteration reads a part of the memory that an earlier one may have written. With
 * `pointers` 1, that is the memory which the variable points to. */
bool is_working_space(const struct construct *loop, const struct variable *variable,
                      size_t pointers);
bool reads_all_it_stores(const struct construct *loop, const struct variable *variable,
                         size_t pointers);

/* Of memory that starts without values: whether the loop shows that it counts on an earlier
 * iteration's. */
bool counts_on_neighbours(const struct construct *loop, const struct variable *variable,
                          size_t pointers);
bool follows_index(const struct construct *loop, const struct variable *variable, size_t pointers);

/* Whether it reads a part of that memory which it never writes. */
bool reads_given_part(const struct construct *loop, const struct variable *variable,
                      size_t pointers);

/* covers.c: whether all iterations fill the same elements of the array, and then use only those. */
bool stays_in_what_it_fills(const struct construct *loop, const struct variable *array);

/* short_loops.c */

/* How many nested serial loops begin at the node and hold only short `omp for` loops; mostly 0. */
size_t loops_round_short_ones(const struct unit *unit, const struct node *node);
static inline bool repeats_short_loops(const struct construct *construct) {
  return construct && !construct->line && !is_openacc(construct);
}
void plan_short_loops(struct construct *loop);

/* accumulators.c */

/* If the loop only accumulates into what these mentions lead to, makes that safe. */
bool plan_accumulator(struct construct *loop, node_list mentions);

/* The same for memory of which each thread has its own. */
bool plan_partial_result(struct construct *loop, const struct variable *variable,
                         construct_list all);

/* A flag in a `reduction` clause may be set in forms that kpar's own reductions lack. */
void respell_flag(struct construct *loop, const struct variable *variable);

/* OpenMP's `&&` and `||` leave 0 or 1, even if no iteration updates the variable. */
void normalise_truth(struct construct *loop, const struct variable *variable);

/* Whether all iterations would compute the same address or value. */
bool is_same_for_all(const struct construct *loop, const struct node *part);

typedef LIST(const struct update *) update_list;
bool make_atomic(struct construct *loop, update_list updates);

/* exclusion.c: does without the `critical` sections and the locks in the loop's own text. */
void plan_exclusion(struct construct *loop, construct_list all);

/* tickets.c */

/* If the store advances a counter that the rest of the section only reads, makes that one atomic
 * step. Maps the counter's mentions to that update. */
bool plan_ticket(struct construct *loop, const struct node *store, struct range section,
                 struct map *counters);

/* A message about the rewritten text, with the user's counters in it. */
const char *without_tickets(construct_list all, const char *text);

/* Whether both only store to the entry that a ticket gives the iteration, and to no neighbour's. */
bool fill_own_entry(const struct construct *loop, const struct access *a, const struct access *b,
                    const struct map *counters);

/* merges.c: a use of what the loop accumulates that does more than merge it; null if none does. */
const struct node *unmerged_use(const struct construct *loop, const struct variable *variable,
                                construct_list all);

/* parts.c */
bool is_alike_in_all_threads(const struct construct *loop, construct_list all,
                             const struct node *value);

/* agreement.c */
void compare_copies(struct construct *loop, const struct variable *variable);

/* Statements that set the flag in all threads if their copies differ. Unless it is set, they end
 * with a barrier. Null if there is nothing to compare. */
const char *comparison_of_copies(const struct construct *loop, const char *flag);

/* thread_numbers.c */

/* Whether it is an `omp_` query that the loop's own text may hold. */
bool is_answered(const struct construct *loop, const struct function *function);

/* Gives those whose answer is known their values, for the analysis. */
void fold_queries(const struct construct *loop);

bool is_thread_number(const struct node *value);
bool depends_on_thread(const struct construct *loop, construct_list all, const struct node *code);
void plan_thread_numbers(struct construct *loop, construct_list all);

/* offload.c: what replaces the `target` and `teams` of a construct; null if nothing can. */
const char *offload_variables(struct construct *construct);

/* The directive for what is left of a `target parallel`. */
const char *host_region(const struct construct *construct);

/* adopt.c */
bool is_adopted(const struct construct *loop);
const struct construct *adopted_round(const struct construct *construct);      /* null if none is */
bool calls_loop(const struct construct *caller, const struct construct *loop); /* of OpenMP's */
void plan_loops(construct_list all);
void adopt_loops(construct_list all, struct edits *edits);
const char *explain_constructs(construct_list all);

#endif
