/* What the passes for dependences know of each load and store in a kernel's text. One stands for
 * all the calls that reach it, and for its copy in device code. */
#ifndef KPAR_PASSES_DOUBTS_H
#define KPAR_PASSES_DOUBTS_H

#include "formulas.h"

#include <kpar/watch.h>

struct doubt {
  const struct node *subject; /* an lvalue, or a pointer that a library function gets */
  bool stores, is_atomic;
  bool is_shared, is_own; /* at times, or always */
  struct location *location;

  /* What a launch can work out. */
  bool is_lattice, is_sure;
  const struct atom *root; /* the pointer from which its way starts, if it is one for all calls */
  bool is_tested;
  bool is_remote;   /* only because of a remote hazard; see struct hazard */
  bool reads_table; /* that all iterations have filled alike */
  unsigned order;   /* KPAR_IS_FINAL, KPAR_FOLLOWS_FINAL or 0 */

  unsigned kind;               /* KPAR_USED, as far as its order may be seen */
  const struct term *value;    /* the one that all iterations store */
  const struct nest *named_by; /* whose term that is */
  const struct nest *header;   /* the inner loop whose bound or target it is */
  unsigned always, at_times;   /* see struct kpar_watched_access */
};

struct doubts {
  struct kernel *kernel;
  struct map by_key;
  LIST(struct doubt *) all;
  struct formulas formulas; /* which holds the test */
  LIST(struct probe) subscripts;
  bool lacks_barriers; /* because of a nowait */
};

/* doubts.c */
struct doubts *find_doubts(struct kernel *kernel);
struct doubt *doubt_of(const struct doubts *doubts, const struct access *access); /* or null */
const struct node *subject_of(const struct access *access); /* null if there is none */

/* Leaves `tasks` to a watch, where the launch's test cannot rule them out. */
void leave_to_test(struct doubt *doubt, unsigned tasks, bool is_sure);

/* launch_tests.c: all but its place in memory. `values` numbers the values that stores have. */
struct kpar_tested_access tested_access(const struct doubts *doubts, const struct doubt *doubt,
                                        struct map *values, struct formulas *formulas);

/* proofs.c */
void add_proof(struct doubts *doubts);

/* steering.c */
void find_steered(struct doubts *doubts);

/* strings.c: what a function of the C library does with an argument. */
struct string_use {
  char letter; /* 0 if that is not known */
  const struct node *length;
};
struct string_use string_use_of(const struct access *access);
void reveal_strings(struct analysis *analysis); /* makes those accesses seen ones */

/* extents.c: private variables, sections, targets and bounds. */
void add_extents(struct doubts *doubts);
void add_target_extents(struct doubts *doubts);

/* probes.c */
void add_probes(struct doubts *doubts);
bool can_probe(struct unit *unit, const struct access *access);
unsigned finest_grain(const struct type *type); /* its smallest part has 2^grain bytes */

/* clones.c: which functions need a watched copy, once all kernels have their probes. */
void clone_functions(struct unit *unit);
bool is_closed_to_host(struct unit *unit, const struct function *function); /* so never watched */

#endif
