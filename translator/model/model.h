/* A file's directives as plain data: what the front end hands to the emitters.
 *
 * Host code is the user's own text, so the model gives ranges of it. Device code is printed by the
 * front end, so the model gives it as strings. Names that begin with `kpar_` are generated. */
#ifndef KPAR_MODEL_MODEL_H
#define KPAR_MODEL_MODEL_H

#include "directive.h"
#include "source.h"

#include <kpar/launch.h>
#include <stdint.h>

/* Loops. */

enum relation { BELOW, AT_MOST, ABOVE, AT_LEAST, UNEQUAL }; /* of the index to the bound */

/* One loop's parts in one language. */
struct loop_text {
  const char *index;
  const char *type;
  const char *compared_as; /* the type in which the condition compares */
  const char *first, *bound;
  const char *step; /* with its sign; used unless the step is constant */
};

/* The emitters declare kpar_l<id>_first, _step, _count, _last (the index after the loop) and
 * _reached (no loop of the nest above it is empty), which arguments and steps may name. */
struct loop {
  unsigned id;
  enum relation relation;
  bool pointer, is_unsigned;
  unsigned bits;
  long step;        /* 0: not constant */
  bool outlives;    /* declared before the loop, so it ends with its serial value */
  bool may_overrun; /* it may wrap or step over the bound, which is checked before the loop */

  const char *index, *compared_as; /* on the host; null for a pointer's comparison */
  const char *deduced_type;        /* of an `__auto_type` index */
  struct range header, declaration, first, bound, step_size;
  bool subtracts;

  struct loop_text device;
  const char *device_scale; /* of a pointer to arrays of variable size: their elements */
};

/* Reduction and scan targets. */

/* What a floating minimum or maximum does with a NaN, which depends on how the body spells it. */
enum nan_rule {
  NAN_KEEPS_OLD, /* if (e > m) m = e */
  NAN_LOSES,     /* m = fmax(m, e) */
  NAN_TAKES_NEW  /* m = m > e ? m : e */
};

/* Where a GPU keeps the partial results. */
enum holding {
  HELD_IN_REGISTERS, /* scalars and small arrays */
  HELD_BY_ATOMICS,   /* large arrays that the body updates element by element */
  HELD_IN_COPIES     /* what is left: a copy for each thread, in scratch */
};

/* Arguments and steps may name what the emitters make of `name`:
 *   on the host     _where (the first element), _first, _count (elements), _start (the identity);
 *   on the device   _start(p) and _merge(p, value), if it is held by atomics.
 * An inner loop joins its result into the device variable `name`_total, which a step declares. */
struct target {
  const char *name; /* stands for it in the body, on both sides; of an array, a pointer */
  const char *text;
  enum reduce_operator op;
  enum nan_rule nan_rule;
  bool ties_take_new; /* as in `if (e >= m) m = e`, which tells 0.0 from -0.0 */
  bool order_matters; /* a NaN or the sign of a zero may show the order of its updates */
  bool floating, complex;
  bool compares_unsigned; /* though it is signed */
  bool is_location;       /* the index of minloc or maxloc; its value is the target before it */
  bool is_nan_flag;       /* see restarts_at_nan; these come after the user's targets */
  bool is_array;          /* or a section */
  unsigned dimensions;
  size_t elements;  /* of a scalar 1; 0 if not constant */
  bool addressable; /* lies in memory that may be the device's */
  bool inherited;   /* on the device, the body updates an enclosing loop's partial result */

  const char *lvalue;        /* on the host */
  const char *exists;        /* that no pointer on the way is null; null if there is none */
  const char *first, *count; /* of a section */
  const char *function, *identity;

  enum holding holding;
  const char *device_type;     /* of an element */
  const char *device_row_type; /* what `name` points to */
  const char *device_function, *device_identity;
  const char *device_first; /* rows between `name` and the first that is reduced */
  size_t scratch;           /* its request's number, unless held in registers */
};

static inline bool is_floating_sum(const struct target *target) {
  return target->op == REDUCE_ADD && target->floating;
}

/* `m = m > e ? m : e` forgets all that came before a NaN. So a further target,
 * `name`_nan, says whether a partial result has met one. */
static inline bool restarts_at_nan(const struct target *target) {
  return target->order_matters && target->nan_rule == NAN_TAKES_NEW;
}

/* A loop's own register targets are the members of one struct, its partial result. */
static inline bool in_partial(const struct target *target) {
  return target->holding == HELD_IN_REGISTERS && !target->inherited;
}

/* Variables that each iteration has for itself, as the host declares them. */
struct private_variable {
  const char *name;
  const char *first, *count; /* of a section */
  bool pooled;               /* too large for a thread's stack, or of variable size */
  unsigned buffer;
};

/* The device's statement tree. Only code that a group of threads runs together is broken up. */

/* Memory, as bits: one for all that lies outside the kernel, and one for each piece of scratch. */
typedef uint64_t memory_set;
enum { OUTSIDE_MEMORY = 1 };

struct effects {
  memory_set reads, writes;
};

enum node_kind {
  NODE_STEP, /* straight code, or a statement that no jump enters or leaves */
  NODE_BLOCK,
  NODE_IF,     /* `text` is the condition; one or two children */
  NODE_LOOP,   /* `text` is the header */
  NODE_SWITCH, /* likewise */
  NODE_CASE,
  NODE_LABEL,
  NODE_BREAK,
  NODE_CONTINUE,
  NODE_GOTO,
  NODE_BARRIER,
  NODE_BOUNDS, /* works out the trip counts of `parallel`, in every thread */
  NODE_PARALLEL
};

typedef LIST(const char *) string_list;

struct node {
  enum node_kind kind;
  const char *text;
  size_t offset; /* in the preprocessed text */
  LIST(struct node *) children;
  struct effects effects;
  bool once;           /* one thread runs it */
  string_list changes; /* variables that every thread holds, to be broadcast after it */
  struct parallel *parallel;
  bool barrier_before; /* set by place_barriers */
};

/* A directive's loop nest, at any level. A team block has no loop. */
struct parallel {
  unsigned id;
  unsigned level; /* 0: the kernel; 1: over a team; 2: over vector lanes */
  enum kpar_pattern pattern;
  size_t offset;
  LIST(struct loop) loops;
  LIST(struct target) targets;
  LIST(struct private_variable) privates;
  struct range body;
  bool light;       /* no loop and no costly call */
  bool brief;       /* light, or a short straight row of library calls: worth unrolling in a team */
  bool vectorize;   /* the host may run it in vector lanes */
  bool short_count; /* its trips fit 32 bits */
  bool regular;     /* its trips are known at launch. Unrolling ragged loops makes teams diverge. */
  bool nowait;
  bool in_order; /* one thread runs it, on the targets themselves */

  struct node *tree;       /* the body, on the device */
  bool grouped;            /* a group of threads runs each iteration */
  bool barrier_after_body; /* set by place_barriers */
};

static inline bool has_partial(const struct parallel *parallel) {
  EACH(target, parallel->targets) {
    if (in_partial(target)) return true;
  }
  return false;
}

/* Whether its partial results must be joined in the order of their iterations. */
static inline bool joins_in_order(const struct parallel *parallel) {
  EACH(target, parallel->targets) {
    if (in_partial(target) && target->order_matters) return true;
  }
  return false;
}

/* Arguments; see kpar/launch.h. */

/* 1 + an index in unit.shapes; 0 for none. */
typedef size_t shape_id;

struct part {
  size_t offset;
  long count;
  shape_id shape;
  const char *external; /* or another file's shape */
};

struct shape {
  size_t size;
  unsigned flags;
  LIST(struct part) parts;
  shape_id target;
  const char *text;
  size_t row_size;
  const char *exported; /* its symbol, if other files use it */
};

struct argument {
  const char *text;
  enum kpar_argument_kind kind;
  bool passed;
  size_t size;
  shape_id shape;
  size_t parent, offset;
  const char *host;        /* a value's expression; an object's or a target's address */
  const char *bytes;       /* of an object */
  const char *name, *type; /* on the device */
  bool restricted;         /* may be `restrict` where the objects are distinct */
};
typedef LIST(struct argument) argument_list;

struct reach {
  unsigned flags;
  argument_list globals;
  string_list calls; /* the symbols of other files' summaries */
};

struct scratch {
  const char *text;
  const char *bytes; /* a host expression */
  size_t alignment;
  enum kpar_scratch_owner owner;
  enum kpar_scratch_level level;
};

struct layout {
  const char *measure; /* a host expression, such as sizeof(struct cell) */
  size_t value;        /* on the device */
};
typedef LIST(struct layout) layout_list;

struct kernel {
  struct parallel *parallel;
  const char *name;
  const char *symbol; /* null: no device code */
  unsigned flags;     /* of struct kpar_kernel */
  bool calls;         /* functions that may hold kernels */
  bool has_nowait;
  bool dynamic;
  const char *label, *chunk, *team_size, *vector_length; /* host expressions, or null */
  string_list thread_trips, vector_trips;                /* those known at launch */
  string_list copied; /* variables that host threads take by value */
  unsigned buffers;   /* pooled arrays on the host */
  argument_list arguments;
  struct reach reach;
  LIST(struct scratch) scratch;
  size_t partial_bytes, exchange_bytes;
  layout_list layouts;
  string_list privates, shared, read, written; /* for --kpar-explain */
};

/* Other directives, on the host. */

struct atomic {
  const char *update; /* in which `kpar_new` and `kpar_operand` stand for these two: */
  struct range object, operand;
  struct range capture; /* the left side of `v = ...`; may be empty */
  const char *native;   /* the __atomic_fetch_ builtin that does it, or null */
};

struct data_item {
  const char *text;
  const char *first, *count;
  enum kpar_item_form form;
  unsigned motion, depth;
};

/* Sites: ranges of the text that the host output replaces. They nest. */

enum site_kind {
  SITE_TEXT, /* becomes `text` */
  SITE_LOAD, /* an lvalue that is read before a launch, and may lie in device memory */
  SITE_POOL, /* follows the declarator of the pooled array `text` */
  SITE_KERNEL,
  SITE_INNER_LOOP, /* rewritten if it vectorises; otherwise only given its private variables */
  SITE_FINAL,
  SITE_ATOMIC,
  SITE_HINTS,
  SITE_DATA
};

struct site {
  enum site_kind kind;
  struct range range;
  struct range statement; /* that the directive governs */
  const char *text;
  unsigned buffer;
  size_t alignment;
  bool zeroed;
  struct kernel *kernel;
  struct parallel *parallel;
  struct atomic atomic;
  struct hints hints;
  enum directive_kind directive;
  LIST(struct data_item) items;
};

struct exported_function {
  const char *symbol;
  struct reach reach;
};

struct unit {
  struct source source;
  bool clang_host;
  LIST(struct site) sites;
  LIST(struct kernel *) kernels;
  LIST(struct shape) shapes;
  LIST(struct exported_function) functions;
  string_list statics;
  layout_list layouts;

  bool has_device_code, relocatable;
  const char *device_declarations; /* types, globals and prototypes */
  const char *device_functions;
};

/* Sets the barrier marks in a kernel's tree. */
void place_barriers(struct kernel *kernel);

/* What --kpar-explain prints. */
const char *explain(const struct unit *unit);

#endif
