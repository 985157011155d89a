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

  LIST(const struct target *) custom_targets; /* whose identities a launch tries */

  struct map bounds;   /* by the range of an lvalue in the header: 1 + the value for its address */
  struct map privates; /* by a variable's offset: 1 + its extent, if it must be set before use */
  struct map targets;  /* by an inner loop's target in shared memory: 1 + its store's number */
  bool is_in_place;    /* the host's text cannot be copied, so its only copy has the probes */
};

/* Watched code has probes round some of its expressions. Of two on one range, the first form here
 * is the outer. */
enum probe_form {
  PROBE_EFFECT,    /* a call that cannot be undone */
  PROBE_SUBSCRIPT, /* that must lie in the section `extent`, whose elements have `bytes` */
  PROBE_POINTER,   /* `bytes` are used at `offset` past it; if 0, as many as its call says */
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
  bool copies; /* a pointer to which its call copies what the next argument points to */
};

/* A node and its copies have the same key. */
static inline const void *key_of(const struct node *node, size_t tag) {
  return (const void *)mix(mix(mix(0, node->range.end), (size_t)node->type->plain),
                           2 * tag + node->is_lvalue);
}

static inline const struct probe *probe_on(const struct map *probes, const struct node *node,
                                           enum probe_form form) {
  if ((form == PROBE_STORE && !is_store(node)) || (form == PROBE_EFFECT && node->kind != NODE_CALL))
    return NULL;
  return (const struct probe *)map_get2(probes, (const void *)node->range.begin,
                                        key_of(node, form));
}

static inline const char *clone_name(const struct function *function) {
  return format("kpar_watched_%s", function->name);
}

#endif
