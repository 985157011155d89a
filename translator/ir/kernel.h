/* A kernel as the passes leave it for the emitters: its device code, and what a launch gives it.
 * Names that begin with `kpar_` are generated. */
#ifndef KPAR_IR_KERNEL_H
#define KPAR_IR_KERNEL_H

#include "schedule.h"
#include "watch.h"

#include <stdint.h>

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
  unsigned range;
  const char *exported; /* its symbol, if other files use it */
};

struct argument {
  const char *text;
  enum kpar_argument_kind kind;
  struct variable *variable; /* that device code knows it by */
  const struct type *type;   /* of the value or the object */
  bool passed;
  size_t size;
  shape_id shape;
  size_t parent, offset;
  const char *host;  /* a value's expression; an object's or a target's address */
  const char *bytes; /* of an object */
  const char *name;  /* of a global: its symbol on the device */
  bool is_copied;    /* host threads take the variable by value */
  bool is_original;  /* of a private variable that keeps its last value */
  bool is_reduced;   /* the elements of a large target */
  bool restricted;   /* may be `restrict` where the objects are distinct */
  unsigned uses;     /* KPAR_READ and KPAR_WRITTEN: of an object, or of what a value points to */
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

/* Device code. */

/* Where a declared variable lives, if not in the thread's own memory. */
struct storage {
  bool on_heap;    /* in a called function; else in scratch */
  size_t scratch;  /* its request's number */
  bool is_checked; /* its size at launch is only a bound */
};

/* A private section: its variable points at that many elements, less the first subscript. */
struct section {
  struct node *first;     /* may be null */
  const char *host_count; /* set if the host evaluates the clause */
};

/* The body of a kernel or a function, copied so that passes may rewrite it. */
struct device_code {
  struct node *body;
  struct map storage;   /* by variable */
  struct map sections;  /* by variable */
  struct map originals; /* by a private variable that keeps its last value: the argument for that */
  unsigned flags;       /* of struct kpar_reach */
};

/* Memory, as bits: one for all that lies outside the kernel, and one for each piece of scratch. */
typedef uint64_t memory_set;
enum { OUTSIDE_MEMORY = 1 };

struct effects {
  memory_set reads, writes;
};

/* A statement that a group of threads reaches together. */
struct step {
  struct effects effects;
  bool waits;            /* at a barrier, before it */
  bool once;             /* one thread runs it */
  variable_list changes; /* which every thread holds, and so are broadcast after it */
};

/* See struct kpar_ranges. */
struct launch_ranges {
  unsigned count;
  const struct launch_test *table; /* for its formulas and loops */
  LIST(struct kpar_range_value) values;
  LIST(struct kpar_ranged_access) accesses;
};

struct kernel {
  struct nest *nest;
  const char *name;
  const char *symbol; /* null: no device code */
  unsigned flags;     /* of struct kpar_kernel */
  bool has_nowait;
  bool dynamic;
  const char *label, *chunk, *team_size, *vector_length; /* host expressions, or null */
  string_list thread_trips, vector_trips;                /* those known at launch */
  unsigned buffers;                                      /* pooled arrays on the host */

  struct changes *changes;
  struct device_code code;
  struct analysis *analysis; /* of that code */
  argument_list arguments;
  struct map argument_numbers; /* by variable, from 1 */
  struct launch_test *test;    /* null if it needs none */
  struct reach reach;
  struct launch_ranges ranges;
  LIST(struct scratch) scratch;
  size_t promised_bytes; /* of shared memory */
  struct map owners;     /* by variable that a group shares: 1 + its enum kpar_scratch_owner */
  size_t partial_bytes, exchange_bytes;

  LIST(struct schedule *) schedules;       /* the best first */
  const struct schedule *host_schedule;    /* may be null */
  const struct schedule *watched_schedule; /* null if the watched copy is as written */
  const struct schedule *schedule; /* whose copy this is; null in the kernel as it was written */
  string_list mapping;             /* for --kpar-explain */
};

/* Such a schedule takes the place of the distinct entry point. */
static inline bool is_mapped_to_threads(const struct kernel *kernel) {
  EACH (schedule, kernel->schedules)
    if ((*schedule)->mapping == KPAR_BY_THREADS || (*schedule)->mapping == KPAR_BY_STRETCHES)
      return true;
  return false;
}

/* Null if the variable is none. */
static inline struct argument *argument_for(const struct kernel *kernel,
                                            const struct variable *variable) {
  uintptr_t number = kernel ? (uintptr_t)map_get(&kernel->argument_numbers, variable) : 0;
  return number ? &kernel->arguments.items[number - 1] : NULL;
}

/* A `kpar function`. */
struct exported_function {
  struct function *function;
  struct callees callees;
  const char *symbol;
  struct reach reach;
};

#endif
