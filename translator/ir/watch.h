/* What a kernel's launches test and watch for dependences; see kpar/launch.h and kpar/watch.h. */
#ifndef KPAR_IR_WATCH_H
#define KPAR_IR_WATCH_H

#include "nest.h"

struct formula {
  struct kpar_formula own;
  const char *global; /* if its number is an offset in one */
};

/* See struct kpar_test. */
struct launch_test {
  unsigned flags;
  LIST(const char *) values; /* host expressions; null for one that other code sets */
  LIST(struct formula) formulas;
  LIST(struct kpar_tested_access) accesses;
  LIST(struct kpar_tested_loop) loops;
  LIST(struct kpar_tested_extent) extents;
  LIST(struct kpar_watched_access) watched;
  const struct launch_test *proof; /* which shares its values */
  LIST(struct kpar_tested_rows) rows;
  unsigned period, periodic;

  LIST(const struct target *) custom_targets; /* whose identities a launch tries */

  struct map bounds; /* by the range of an lvalue in the header: 1 + the value for its address */
  struct map
      privates;     /* by struct private_variable: 1 + its extent, if it must be set before use */
  bool is_in_place; /* the host's text cannot be copied, so its only copy has the probes */
};

/* Watched code has probes round some of its expressions. Of two on one range, the first form here
 * is the outer. */
enum probe_form {
  PROBE_EFFECT,    /* a call that cannot be undone */
  PROBE_RETURN,    /* a call that leaves a string at `pointer` */
  PROBE_SUBSCRIPT, /* that must lie in the section `extent`, whose elements have `bytes` */
  PROBE_POINTER,   /* `bytes` are used at `offset` past it; if 0, `length` or the string's */
  PROBE_STORE,     /* an assignment or an update */
  PROBE_PLACE,     /* an lvalue, of which `bytes` are used at `offset` */
  PROBE_FORMS
};

struct probe {
  enum probe_form form;
  const struct node *node;
  unsigned number; /* of the access */
  unsigned extent;
  size_t offset, bytes;

  /* In a call of the library. */
  const struct node *pointer, *length, *source;
  bool is_string; /* which may end before that length */

  /* A subscript in the section of an inner loop, whose bounds no launch knows. */
  const struct private_variable *own;
  const struct target *target;
};

/* A node and its copies have the same key. */
static inline const void *key_of(const struct node *node, size_t tag) {
  return (const void *)mix(mix(mix(0, node->range.end), (size_t)node->type->plain),
                           2 * tag + node->is_lvalue);
}

static inline const struct probe *probe_on(const struct map *probes, const struct node *node,
                                           enum probe_form form) {
  if ((form == PROBE_STORE && !is_store(node)) || (form <= PROBE_RETURN && node->kind != NODE_CALL))
    return NULL;
  return (const struct probe *)map_get2(probes, (const void *)node->range.begin,
                                        key_of(node, form));
}

/* passes/probes.c: the bytes of a value that mean nothing, if they lie in few stretches. */
typedef LIST(struct range) range_list;
range_list padding_of(const struct type *type);

static inline const char *clone_name(const struct function *function) {
  return format("kpar_watched_%s", function->name);
}

#endif
