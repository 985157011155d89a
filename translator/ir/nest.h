/* A parallel directive: its loops, targets and private variables. The checks fill it in. */
#ifndef KPAR_IR_NEST_H
#define KPAR_IR_NEST_H

#include "updates.h"

#include <kpar/launch.h>

enum relation { BELOW, AT_MOST, ABOVE, AT_LEAST, UNEQUAL }; /* of the index to the bound */

/* A counted loop. The emitters declare kpar_l<id>_first, _step, _count, _last (the index after the
 * loop) and _reached (no loop of the nest above it is empty). */
struct loop {
  unsigned id;
  const struct node *node;
  struct variable *index;
  const struct node *first, *bound;
  const struct node *step_size; /* null for ++ and -- */
  const struct type *compared_as;
  enum relation relation;
  bool pointer, is_unsigned;
  unsigned bits;
  long step; /* 0: not constant */
  bool subtracts;
  long trips;       /* -1: not constant */
  bool outlives;    /* declared before the loop, so it ends with its serial value */
  bool may_overrun; /* it may wrap or step over the bound, which is checked before the loop */
};

struct loop_problem {
  const struct node *at;
  const char *text;
};

/* Whether the `for` is a counted loop. If not, says why, unless `problem` is null. */
bool read_loop(const struct node *node, struct loop *loop, struct loop_problem *problem);

/* With a constant step, if the bound lies so far above the first value; -1 if that does not tell.
 */
long trips_over(const struct loop *loop, wide distance);

static inline bool counts_up(const struct loop *loop) {
  return loop->relation == BELOW || loop->relation == AT_MOST;
}

/* Where a GPU keeps the partial results. */
enum holding {
  HELD_IN_REGISTERS, /* scalars and small arrays */
  HELD_BY_ATOMICS,   /* large arrays that the body updates element by element */
  HELD_IN_COPIES     /* what is left: a copy for each thread, in scratch */
};

/* A target of a reduction or a scan. Generated code has, for its `name`:
 *   on the host     _where (the first element), _first, _count (elements), _start (the identity);
 *   on the device   _start(p) and _merge(p, value), if it is held by atomics.
 */
struct target {
  const char *name; /* stands for it in the body, on both sides; of an array, a pointer */
  const char *text;
  const struct item *item;
  const struct node *lvalue;
  const struct node *first, *count;       /* of a section */
  const struct node *function, *identity; /* of a custom operator */
  const struct type *element;
  unsigned dimensions;
  size_t elements; /* of a scalar 1; 0 if not constant */
  enum reduce_operator op;
  bool floating, complex;
  bool is_array;    /* or a section */
  bool is_location; /* the index of minloc or maxloc; its value is the target before it */
  bool is_nan_flag; /* see restarts_at_nan; these come after the user's targets */
  bool addressable; /* lies in memory that may be the device's */

  /* What the body does with it. */
  struct variable *partial;
  node_list mentions; /* lvalues that name it, or the whole array */
  LIST(const struct update *) updates;
  bool passed_by_address;
  bool has_rule; /* an update has said how it treats NaNs and ties */
  enum nan_rule nan_rule;
  bool ties_take_new;     /* as in `if (e >= m) m = e`, which tells 0.0 from -0.0 */
  bool order_matters;     /* a NaN or the sign of a zero may show the order of its updates */
  bool compares_unsigned; /* though it is signed */

  /* On the device. */
  enum holding holding;
  bool inherited;                 /* the body updates an enclosing loop's partial result */
  const struct target *continues; /* or its own, which is then joined into that one, in order */
  struct variable *device_first;  /* elements between `name` and the first that is reduced */
  struct variable *device_identity;
  struct variable *total; /* of an inner loop: what it joins its result into */
  size_t replicas;        /* of each element in a block's copy, if held by atomics */
  size_t scratch;         /* its request's number, unless held in registers */

  /* On the host, as text. */
  struct {
    const char *lvalue, *first, *count, *function, *identity;
    const char *exists; /* that no pointer on the way is null; null if there is none */
  } host;
};

static inline bool is_floating_sum(const struct target *target) {
  return target->op == REDUCE_ADD && target->floating;
}

/* `m = m > e ? m : e` forgets all that came before a NaN. So a further target, `name`_nan, says
 * whether a partial result has met one. */
static inline bool restarts_at_nan(const struct target *target) {
  return target->order_matters && target->nan_rule == NAN_TAKES_NEW;
}

/* A loop's own register targets are the members of one struct, its partial result. */
static inline bool in_partial(const struct target *target) {
  return target->holding == HELD_IN_REGISTERS && !target->inherited;
}

/* A variable from outside that each iteration has for itself. */
struct private_variable {
  struct variable *variable;
  const struct node *named;         /* in a clause; null if it is private by itself */
  const struct node *first, *count; /* of a section */
  const struct item *item;
  bool keeps_last; /* the original gets what the last iteration leaves */

  /* On the host. */
  const char *first_text, *count_text;
  bool is_declared; /* false where an enclosing scope's copy will do */
  bool pooled;      /* too large for a thread's stack, or of variable size */
  unsigned buffer;
};
typedef LIST(struct private_variable) private_list;

/* A directive's loop nest, at any level. A team block has no loop. */
struct nest {
  struct unit *unit;
  const struct pragma *pragma; /* null for a loop with only a hint */
  struct function *function;
  struct nest *outer;
  LIST(struct nest *) inner;
  unsigned id;
  unsigned level; /* 0: the kernel; 1: over a team; 2: over vector lanes */
  enum kpar_pattern pattern;
  size_t offset;
  struct range range; /* the loops, without the directive */
  const struct node *body;

  LIST(struct loop) loops;
  LIST(struct target) targets;
  private_list privates;
  struct map partials; /* by mention: its target's variable */
  struct map shared;   /* scalars that iterations reach in memory */
  struct callees callees;
  struct analysis *analysis;

  const char *lane_guard; /* of an inner loop that is vectorised; see passes.h */

  bool serial;      /* on the device, one thread runs it as written */
  bool in_order;    /* on any backend, since nothing else gives its result */
  bool light;       /* no loop and no costly call */
  bool brief;       /* light, or a short straight row of library calls: worth unrolling in a team */
  bool vectorize;   /* the host may run it in vector lanes */
  bool short_count; /* its trips fit 32 bits */
  bool regular;     /* its trips are known at launch. Unrolling ragged loops makes teams diverge. */
  bool nowait;
  bool waits_after_body; /* at a barrier, before its scratch is used again */
  bool grouped;          /* a group of threads runs each iteration */
};

/* Those that the user named. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `each` is a declarator. */
#define EACH_TARGET(each, nest)                                                                    \
  for (struct target *each = (nest)->targets.items;                                                \
       each && each < (nest)->targets.items + (nest)->targets.count && !each->is_nan_flag; each++)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline bool is_team(const struct nest *nest) {
  return nest->pragma && pragma_kind(nest->pragma) == DIRECTIVE_TEAM;
}
static inline bool is_scan(const struct nest *nest) { return nest->pattern == KPAR_PATTERN_SCAN; }
static inline bool is_vouched_for(const struct nest *nest) {
  return find_clause(&nest->pragma->syntax, CLAUSE_INDEPENDENT) != NULL;
}
const struct nest *kernel_of(const struct nest *nest);
bool runs_on_host(const struct nest *nest);

/* In preorder, starting from `root`. */
struct nest *next_nest(const struct nest *nest, const struct nest *root);
/* NOLINTBEGIN(bugprone-macro-parentheses): `each` is a declarator. */
#define EACH_NEST(each, root)                                                                      \
  for (struct nest *each = (struct nest *)(root); each; each = next_nest(each, root))
/* NOLINTEND(bugprone-macro-parentheses) */

bool is_index(const struct nest *nest, const struct variable *variable);
const struct private_variable *find_private(const struct nest *nest,
                                            const struct variable *variable);
bool is_declared_in(const struct nest *nest, const struct variable *variable);
bool owns(const struct nest *nest,
          const struct variable *variable); /* each iteration has its own */

/* Those that a directive names. The variable is null if an item is none. */
private_list named_privates(const struct pragma *pragma);

/* The target that the lvalue is, or is a part of; and the mention through which. */
const struct target *target_of(const struct nest *nest, const struct node *lvalue);
const struct node *mention_in(const struct nest *nest, const struct node *lvalue);

/* The pointers that must not be null for the target to exist, in the order of the way. */
node_list pointers_on_way(const struct target *target, const struct node *mention);

/* The operands that must set the target's flag if they are NaN. */
node_list nan_sources(const struct target *target);

bool has_partial(const struct nest *nest);
size_t partial_bytes(const struct nest *nest);

/* Whether its partial results must be joined in the order of their iterations. */
bool joins_in_order(const struct nest *nest);

/* jumps.c: those that leave the statement, and the cases whose switch is outside it. */
node_list crossing_jumps(const struct node *statement);
bool has_crossing_jump(const struct node *statement); /* or any label */

#endif
