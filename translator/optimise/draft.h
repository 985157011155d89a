/* A schedule in the making: a copy of a kernel's device code, and what is known of its loops and
 * accesses. A step that fails may leave it half changed, and it is then dropped.
 *
 * The kernel's own iterations are independent, or it would not be launched. So every question here
 * is about two accesses of one iteration. */
#ifndef KPAR_OPTIMISE_DRAFT_H
#define KPAR_OPTIMISE_DRAFT_H

#include "analysis/access.h"
#include "analysis/scopes.h"
#include "tree.h"

/* A bit for each loop, beginning with the kernel's own; and one for what cannot be traced. */
typedef uint64_t loop_set;
#define KERNEL_LOOPS ((loop_set)((1 << KPAR_MAX_COLLAPSE) - 1))
#define ANY_LOOP ((loop_set)1 << 63)

enum { SECTOR_BYTES = 32 }; /* what a GPU's cache loads at once */

/* A loop of the draft's own text. */
struct inner_loop {
  struct node *node;
  size_t offset;
  struct loop header;
  const struct scope *scope;
  const struct atom *counter; /* null if it cannot be counted */
  loop_set bit, nested;       /* the latter: itself and all that runs inside it */
  size_t axis;                /* that it is spread along; 0 if none */
  bool is_gone;               /* each thread makes at most one of its trips */
  bool is_mapped;             /* to lanes or tiles */
  const char *verdict;        /* for --kpar-explain */
};
typedef LIST(struct inner_loop *) loop_list;

enum { LEAST_AXIS_TRIPS = 8, LEAST_LANE_TRIPS = 16 };

/* It can be counted, and may be long enough for lanes. */
static inline bool is_long(const struct inner_loop *loop) {
  long most = loop->scope->most_trips;
  return loop->counter && (most < 0 || most >= LEAST_LANE_TRIPS);
}

/* Where an access lies, whatever the trips of the short loops round it: from `low` up to `high`
 * bytes past `origin`. */
struct window {
  const struct term *origin;
  long low, high;
};

/* An access that may depend on another. */
struct use {
  const struct access *access;
  struct node *site;
  bool reads, writes;
  bool is_own;      /* to a variable of the iteration, of which each thread has a copy */
  bool is_of_point; /* to an array of the iteration, which its lanes share */
  bool is_partial;  /* to a partial result */
  bool commutes;    /* an atomic update whose order cannot be seen */
  bool is_held;     /* a variable has taken its place, since nothing else in its loop meets it */
  bool is_unstable; /* the kernel may write that memory */
  loop_set within;  /* the loops whose bodies hold it */
  loop_set homes;   /* those whose bodies declare its variable */
  struct window window;
  uint64_t roots; /* a bit for each argument that may lead to it */
};

static inline bool stores_shared(const struct use *use) {
  return use->writes && !use->is_own && !use->is_partial;
}

struct draft {
  struct unit *unit;
  struct kernel *kernel;
  struct schedule *schedule;
  struct analysis *analysis;
  struct node *body;
  loop_list loops; /* in preorder */
  LIST(struct use *) uses;
  struct map uses_by_node; /* loads and stores of the draft's own text */
  struct map declarations; /* by variable */
  struct map bits, dependences;
  node_list lone[KPAR_MAX_COLLAPSE]; /* by axis: what only its first threads run */
  struct map aliased;                /* locations that a store may reach under another name */
  struct map bounds[2];              /* by atom: the texts of its least and greatest values */
  struct map proofs, unwrapped;      /* see separation.c */
  size_t questions;
  bool is_for_host, is_watched;
};

/* inline.c, copies.c, conditions.c, inductions.c, scopes.c: these come before the analysis. */
void inline_calls(const struct kernel *kernel, struct node *code, bool is_for_host);
bool is_row_copy(const struct node *node);
void spell_out_copies(const struct unit *unit, struct node *body);
void merge_bounds(struct node *body);
void derive_inductions(const struct unit *unit, struct node *body);
void narrow_scopes(struct node *body);
bool is_live_after(const struct node *node, const struct node *declaration);

/* work_arrays.c. Afterwards the draft's code must be analysed again. */
bool has_work_array(const struct node *code);
void narrow_work_arrays(struct draft *draft);

/* draft.c */
struct schedule *new_schedule(const struct kernel *kernel, struct node *code,
                              enum kpar_mapping mapping, unsigned lanes);

/* Null if the code has an access that cannot be told apart from the rest. */
struct draft *start_draft(const struct kernel *kernel, const struct node *code,
                          enum kpar_mapping mapping, unsigned lanes);
loop_set depends_on(struct draft *draft, const struct term *term);
loop_set atom_depends_on(struct draft *draft, const struct atom *atom);

/* By its type, a store of bytes might reach the table that its row comes from. Returns whether the
 * launch can rule that out, and then asks it to. */
bool spares_table(struct draft *draft, const struct use *store, const struct use *entry);

/* A copy of a kernel's code. Arrays in scratch keep their variables, by which that is found. */
struct node *copy_kernel_code(const struct kernel *kernel, const struct node *code);

/* Also in a function that it calls. Only one thread of an iteration may do so. */
bool may_print(const struct node *code);

/* Whether it may make so many trips, in the code or in a function that it calls. */
bool has_long_loop(const struct node *code, long trips);

static inline const char *use_text(const struct draft *draft, const struct use *use) {
  const struct access *access = use->access;
  return code_of(draft->unit, access->lvalue ? access->lvalue : access->node);
}

/* The scope of a case does not say for which values it runs. */
static inline bool is_switch(const struct scope *scope) {
  return is_kind(scope->node, NODE_SWITCH);
}

/* bounds.c: host expressions of type long; null where there is none. */
const char *value_text(struct draft *draft, const struct term *term);
const char *bound_text(struct draft *draft, const struct term *term, bool is_upper);
const char *most_trips_text(struct draft *draft, const struct scope *loop); /* at most */
const char *offset_bound(struct draft *draft, const struct term *offset, bool is_upper); /* tight */
bool has_factor(const struct atom *atom, const struct atom *factor); /* just once */
bool has_one_meaning(const struct nest *nest, const char *name, const void *meaning);
void assume(struct draft *draft, const char *condition);

/* separation.c */

/* Two accesses, each with the loop round it whose trips go to different threads, or with none. */
struct pair {
  const struct use *uses[2];
  const struct inner_loop *loops[2];
  loop_set free; /* the loops whose counters may differ between the two */
};

/* Whether they can meet only in equal trips; so never, if one has no loop. May add conditions. */
bool are_separate(struct draft *draft, struct pair pair);
struct window window_of(struct draft *draft, const struct access *access);
bool are_different_objects(struct draft *draft, const struct use *a, const struct use *b);
const char *describe_pair(const struct draft *draft, struct pair pair);

const struct term *unwrapped(struct draft *draft, const struct term *term);
bool has_huge_part(const struct term *term);
bool is_row(struct draft *draft, const struct atom *base); /* from a table that stays as it is */

/* Takes the counter's multiple out of a term. Null if anything else in it depends on those loops.
 */
const struct term *take_slope(struct draft *draft, const struct term **term,
                              const struct atom *counter, loop_set free);

/* meetings.c: the last resort of are_separate. */
bool meet_only_in_one_trip(struct draft *draft, struct pair pair);

/* In bytes; 0 if the address does not move with the counter, or not by a constant. */
long stride_along(struct draft *draft, const struct use *use, const struct atom *counter);

/* What are_separate has added, so that a trial can take it back. */
struct assumptions {
  size_t conditions;
  unsigned flags;
};
static inline struct assumptions assumptions_of(const struct draft *draft) {
  return (struct assumptions){draft->schedule->conditions.count, draft->schedule->flags};
}
static inline void return_to(struct draft *draft, struct assumptions before) {
  draft->schedule->conditions.count = before.conditions;
  draft->schedule->flags = before.flags;
}

/* lone.c: all threads of an iteration run the code round the loops that they share, but for the
 * statements that only one may. Returns why that cannot be, or null. */
const char *find_lone_statements(struct draft *draft, loop_list shared, node_list *lone);

/* slices.c */

struct variable *declare_local(struct draft *draft, struct node *block, const char *name,
                               const struct type *type, struct node *value);
struct node *copy_code(struct draft *draft, const struct node *node, struct map *renamed);

/* A copy of an expression that lies in `region`, for use outside it. The definitions that it needs
 * are added to `block`. Null if its value could be another there. */
struct node *slice(struct draft *draft, const struct node *expression, const struct node *region,
                   struct node *block);

/* Of type unsigned long, from the loop's first value in a variable. */
struct node *count_trips_from(struct draft *draft, const struct loop *loop, struct variable *first);
struct variable *declare_trips(struct draft *draft, struct node *block, const struct loop *loop,
                               struct variable **first);
struct node *index_after(struct draft *draft, const struct loop *loop, struct variable *first,
                         struct node *trips);

struct node *index_ahead(struct draft *draft, const struct loop *loop, struct variable *first,
                         struct node *trips, struct node *more);
void declare_index(struct draft *draft, struct node *block, const struct loop *loop,
                   struct node *value);
struct node *one_trip(struct draft *draft, const struct inner_loop *loop, struct node *index);

/* For struct stages: a new member of the struct with that name; their size; the trip's number. */
struct variable *add_member(variable_list *members, const char *name, const struct type *type);
size_t bytes_of(variable_list members);
struct node *stage_trip(const struct draft *draft, struct range range);
struct node *stage_ahead(const struct draft *draft, struct range range); /* a constant to add */

/* fetch.c */

/* A NODE_BY_LANES for the loop, with the whole body as its middle stage. */
struct node *stage_loop(struct draft *draft, const struct inner_loop *loop, struct variable *first,
                        struct variable *trips);

/* Returns the bytes that a trip now loads ahead. */
size_t fetch_ahead(struct draft *draft, const struct inner_loop *loop, struct node *staged);
unsigned trips_in_flight(size_t operand_bytes, unsigned most);

/* accumulators.c: memory at one address that a loop updates again and again. */

struct accumulator {
  const struct use *store;
  LIST(struct use *) uses;
};
typedef LIST(struct accumulator) accumulator_list;

/* False if the loop has one that a variable cannot stand for. `sure` is the statement that every
 * trip runs. */
bool find_accumulators(struct draft *draft, const struct inner_loop *loop, const struct node *sure,
                       accumulator_list *found);

/* Gives the loop a variable, declared in `home`, in its place. It is loaded in `before`, and stored
 * in `after`. */
struct variable *hold_in_variable(struct draft *draft, const struct inner_loop *loop,
                                  const struct accumulator *accumulator, struct node *home,
                                  struct node *before, struct node *after);
loop_set serial_loops_in(const struct draft *draft, const struct inner_loop *loop);

/* Both leave out the accumulators that are `held`. The second returns why two trips of `loop` may
 * meet, while `region` runs; or null. */
bool stores_shared_in(const struct draft *draft, const struct inner_loop *loop,
                      accumulator_list held);
const char *find_conflict_in(struct draft *draft, const struct inner_loop *loop,
                             const struct inner_loop *region, accumulator_list held);

/* interchange.c. If it returns true, the draft's code must be analysed again. */
bool interchange_loops(struct draft *draft);

/* serial.c: the last step for lanes. */
void speed_up_serial_loops(struct draft *draft);

/* The mappings. Each returns whether it has changed anything. */
bool spread_loops(struct draft *draft);   /* spread.c, which comes first */
bool share_by_lanes(struct draft *draft); /* lanes.c */
bool tile_loops(struct draft *draft);     /* tiles.c */
void shrink_tile(struct schedule *schedule);
bool keep_bins(struct draft *draft);      /* bins.c */
bool take_stretches(struct draft *draft); /* stretches.c, which comes after that */

/* invariant.c: the last step for a GPU. */
void mark_invariant_loads(struct draft *draft);

/* watched.c: `plain` is the schedule by threads that has been made of the same code. */
void spread_watched_copy(struct kernel *kernel, const struct node *code, struct schedule *plain);

/* teams.c. Null if it does not apply. */
struct schedule *fix_team(const struct kernel *kernel);

/* host.c: after tile_loops. False if the host cannot run it. */
bool fit_to_host(struct draft *draft);

/* Whether a reduction needs its iterations numbered in the serial order. */
bool minds_order(const struct nest *nest);

/* axes.c: the rest of spread_loops. */
loop_list loops_along(const struct draft *draft, size_t axis);
const struct atom *counter_along(const struct draft *draft, const struct use *use, size_t axis);
bool order_axes(struct draft *draft);
void guard_lone(struct draft *draft, size_t axis);

/* Takes the statements that an axis's first threads run inside `loop` out of the iteration. Returns
 * code that runs them by themselves; null if there are none. */
struct node *split_off_lone(struct draft *draft, const struct node *loop);
void apply_axis(struct draft *draft, size_t axis);
bool uses_axis(const struct draft *draft, const struct node *code, size_t axis);
void contract_arrays(struct draft *draft);

#endif
