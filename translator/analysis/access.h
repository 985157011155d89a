/* Which memory a piece of code touches. Every check and pass that needs to know asks here.
 *
 * The analysis walks the code once, in order, and walks a visible function again at each call. It
 * gives each expression a value: a term, an interval, and for a pointer a location. Each load,
 * store and call that it meets becomes an access, with the loops and conditions round it.
 *
 * Locations say what may overlap, taking two pointers from outside to lead to different objects.
 * Terms say what surely does. Intervals say what surely does not. */
#ifndef KPAR_ANALYSIS_ACCESS_H
#define KPAR_ANALYSIS_ACCESS_H

#include "language/openmp.h"
#include "locations.h"
#include "terms.h"

/* Which iterations of the nest reach a point. A `for` with the same bounds in all is taken to run.
 */
enum reached {
  BY_ALL,
  BY_ALL_OR_NONE,
  BY_MANY, /* as behind `i != 0` or `x[i] > 0` */
  BY_FEW,  /* as behind `i == 0`, or in a number of trips that varies */
  BY_NONE
};

/* Code that runs only at times, or several times. */
struct scope {
  enum { SCOPE_BRANCH, SCOPE_LOOP, SCOPE_SKIPPED } kind;
  const struct scope *outer;
  const struct node *node;
  const struct term *tested;   /* what decides it; null if nothing does */
  const struct term *not_zero; /* what is known to be so inside; may be null */
  bool singles_out;            /* a test for equality, which may hold in just one iteration */
  bool holds;                  /* whether `tested` is true inside, or false */
  bool is_never;
  const struct position *jump; /* that may skip it */
  bool may_be_passed;          /* so that it is reached even if the jump's condition holds */
  const struct term
      *span; /* of a counted loop that nothing leaves: from its start to just past its end */
  bool span_wraps;
  unsigned long step; /* its size, without its sign */
  long trips;         /* of a loop; -1 if they are unknown */
  long most_trips;    /* -1 if there is no known limit */
  int number;         /* of a loop among the nest's; -1 for one inside the iteration */
  enum reached reached;
};

/* The scopes that hold a point, and the jumps that may pass over it. Either may be null. */
struct position {
  const struct scope *scope, *skipped;
};

enum access_kind {
  ACCESS_READ = KPAR_READ,
  ACCESS_WRITE = KPAR_WRITTEN,
  ACCESS_OUTPUT = 4, /* or whatever else an unseen function does */
  ACCESS_STOP = 8,   /* harmless if repeated, but not for every thread of a team to do */
  ACCESS_TRAP = 16   /* a division by `address`, or with none a loop that may not end */
};

struct access {
  unsigned kind;
  const struct node *node;   /* the load, store or call */
  const struct node *site;   /* that node, or the call in the code's own text that leads to it */
  const struct node *lvalue; /* null in a call */
  unsigned argument;         /* of a function with no body here: the one that leads here, from 1 */
  struct value address;
  const struct type *type;
  size_t bytes;              /* 0 if unknown */
  const struct term *stored; /* null if unknown */
  const struct position *position;
  bool accumulates; /* a store of the form `x = x op e` */
  bool is_atomic, in_final;
  bool is_unseen; /* by a function whose body is not here, so it may not happen at all */
};

/* A variable from outside the code. */
struct outer_variable {
  struct variable *variable;
  struct location *location;
  bool in_function; /* a called function names it */
};

struct analysis {
  struct unit *unit;
  const struct nest *nest; /* may be null */
  struct terms terms;
  struct locations locations;
  LIST(struct access *) accesses; /* in order */
  LIST(struct outer_variable) outer;
  const struct atom *counters[KPAR_MAX_COLLAPSE];
  location_list pointers; /* of an exported function: what each one in its parameters points to */
  bool synchronises;      /* by atomic or volatile accesses */
  bool may_lock;          /* so that iterations may take turns */
  bool may_hold_lock;     /* at some access, which is therefore no hazard */
  bool repeats_frames;    /* some calls have only the accesses of an earlier one, in sum */
  size_t questions;       /* that may_meet has asked isl */
  struct walker *walker;
};

/* analyse.c */

struct analysis *analyse_nest(const struct nest *nest);
struct analysis *analyse_code(struct unit *unit, const struct node *code);
struct analysis *analyse_function(struct unit *unit, struct function *function); /* only once */

/* On the device, values from outside are the code's own copies. */
struct analysis *analyse_kernel(struct unit *unit, const struct kernel *kernel);
struct analysis *analyse_exported(struct unit *unit, struct function *function);

/* What a `kpar function` exports. The name says what is missing when the link fails. */
const char *summary_symbol(const struct function *function);
const char *pointer_symbol(const struct function *function, size_t number);

/* An expression, or an lvalue's address, as it is just before the code. */
struct value value_before(struct analysis *analysis, const struct node *node);

/* queries.c */

struct accesses {
  struct access *const *items;
  size_t count;
};

/* Those that a node makes, with its parts and the functions that it calls. In device code, this is
 * known only for a team. */
struct accesses accesses_in(const struct analysis *analysis, const struct node *node);

/* Of a node in the code's own text. A null subscript is 0. */
struct interval interval_at(const struct analysis *analysis, const struct node *node);

enum reached reached_at(const struct position *position);
static inline bool is_conditional(const struct access *access) {
  return reached_at(access->position) != BY_ALL;
}
/* Whether a loop of the nest may make more than one trip. */
static inline bool loop_repeats(const struct analysis *analysis, size_t loop) {
  long trips = analysis->counters[loop]->loop->most_trips;
  return trips < 0 || trips > 1;
}
bool is_singled_out(const struct access *access);
bool is_in_loop(const struct access *access);
static inline bool is_in_call(const struct access *access) { return access->node != access->site; }
static inline bool is_write(const struct access *access) {
  return (access->kind & ACCESS_WRITE) && !access->is_unseen;
}
static inline bool is_seen_memory(const struct access *access) {
  return (access->kind & KPAR_USED) && !access->is_unseen;
}

/* Whether the second is a read outside `final` that an iteration may make after the first. Both
 * point into the analysis's list. */
bool may_follow_final(struct access *const *store, struct access *const *read);

/* The variable whose storage an address lies in; null if it lies behind a pointer. */
struct variable *variable_at(struct value address);

/* The variable from which the way to an address starts, and how many pointers it follows. */
struct variable *origin_of(struct value address, size_t *pointers);

/* Whether no other iteration can reach that memory: it is a variable of the iteration, or a partial
 * result. */
bool is_own(const struct analysis *analysis, const struct access *access);
bool may_be_own(const struct analysis *analysis, const struct access *access);
const struct target *partial_at(const struct access *access); /* null if it is to none */

struct location *location_of(const struct analysis *analysis, const struct variable *variable);

struct location *private_memory(const struct analysis *analysis,
                                const struct private_variable *own);
bool is_access_to(struct analysis *analysis, const struct access *access, struct location *memory);

/* Whether the text has one of these constructs of the user's own OpenMP, and that is active. */
bool has_openmp(const struct unit *unit, struct range range, omp_constructs wanted);

/* Whether evaluating it changes nothing outside the functions that it calls. */
bool is_pure(struct unit *unit, const struct node *expression);

/* How an access lies to some bytes at another address, in one iteration. */
enum overlap { OVERLAP_UNKNOWN, OVERLAP_NONE, OVERLAP_POSSIBLE, OVERLAP_SURE };
enum overlap overlap_with(const struct access *access, struct value address, struct interval bytes);
static inline enum overlap overlap_of(const struct access *a, const struct access *b) {
  return overlap_with(a, b->address,
                      b->bytes ? (struct interval){b->bytes, b->bytes}
                               : (struct interval){1, 1L << 62});
}

/* By how many bytes an access moves from one iteration of a loop of the nest to the next. False if
 * that is no constant, or if its address has any of the `unwanted` variance. */
bool find_stride(const struct analysis *analysis, const struct access *access, size_t loop,
                 unsigned unwanted, long *stride);

/* wraps.c */

/* Of an access whose address wraps: the likeliest of the offsets that this one may stand for. */
const struct term *nearest_offset(struct analysis *analysis, const struct access *access,
                                  const struct term *offset);
const struct term *nearest_address(struct analysis *analysis, const struct access *access,
                                   const struct term *address);

/* dependences.c */

/* Two iterations, by how many trips each loop of the nest has made before them. */
struct witness {
  long trips[2][KPAR_MAX_COLLAPSE];
};

/* Whether two accesses, which all iterations make, surely meet in two different ones. Where a
 * loop's trips are unknown, those of the nest are taken to be at least five. */
bool surely_collide(struct analysis *analysis, const struct access *a, const struct access *b,
                    struct witness *witness);

/* Whether they cannot, however long the loops are. */
bool never_collide(struct analysis *analysis, const struct access *a, const struct access *b);

/* conflicts.c. Pointers to different types lead to different objects, as far as C says so. */

/* Whether -fno-strict-aliasing or the attribute `may_alias` lifts that rule for the access. */
bool aliases_anything(const struct unit *unit, const struct access *access);
bool may_alias(struct unit *unit, const struct access *a, const struct access *b);

enum meeting { MEET_NEVER, MEET_IF_ALIASED, MEET_MAYBE };
enum meeting may_meet(struct analysis *analysis, const struct access *store,
                      const struct access *other);

/* Whether they might meet all the same, as when a buffer is converted in place. */
bool may_change_type(struct analysis *analysis, const struct access *store,
                     const struct access *other);

/* hazards.c */

struct hazard {
  const struct access *access;
  unsigned kind;            /* KPAR_USED, as far as its order may be seen */
  const struct term *value; /* that it stores in all iterations; else null */
  bool is_remote;           /* it collides only if two pointers overlap, as most atomics do */
};
typedef LIST(struct hazard) hazard_list;

hazard_list find_hazards(struct analysis *analysis);
/* For a body too large to compare in pairs: whether each iteration keeps to blocks of its own. */
bool keep_to_own_blocks(struct analysis *analysis, hazard_list hazards);
enum meeting may_collide(struct analysis *analysis, const struct hazard *store,
                         const struct hazard *other);

/* aliases.c */

/* Whether the code that gets this address is seen to keep it; with `or_unseen`, whether it may. */
bool is_kept(struct unit *unit, const struct node *address, bool or_unseen);
bool is_address_kept(struct unit *unit, const struct variable *variable, bool or_unseen);

/* Whether the call that gets this address always stores to it before anything else. */
bool is_overwritten(struct unit *unit, const struct node *address);

/* An access of the nest that may be to an object of this type through a pointer from outside. With
 * `any_element` also `p[k]`; else only `*p`, for a p that is the same in all iterations. */
const struct access *access_by_pointer(const struct analysis *analysis, const struct type *type,
                                       unsigned kind, bool any_element);

/* stability.c: what keeps its value while a kernel runs. */
struct changes;
struct changes *find_changes(const struct nest *kernel);
bool is_stable(const struct changes *changes, const struct node *lvalue);

/* tables.c: a static variable whose initialiser the device can have a copy of. */
bool is_table(struct unit *unit, struct variable *variable);

/* Whether device functions reach a global through its address, not by value. */
static inline bool is_global_object(const struct variable *variable) {
  const struct type *type = variable->type;
  return !is_scalar(type) || type->is_atomic || type->is_volatile || variable->is_shared_global;
}

#endif
