/* The forms of `x = x op e`, which reductions, scans, atomics and loop headers all ask for. */
#ifndef KPAR_IR_UPDATES_H
#define KPAR_IR_UPDATES_H

#include "program.h"

/* What a floating minimum or maximum does with a NaN, which depends on how the body spells it. */
enum nan_rule {
  NAN_KEEPS_OLD, /* if (e > m) m = e */
  NAN_LOSES,     /* m = fmax(m, e) */
  NAN_TAKES_NEW  /* m = m > e ? m : e */
};

struct update {
  const struct node *node; /* a store, or an `if` round one */
  const struct node *object;
  node_list mentions; /* of the object, itself included */
  node_list operands; /* a comparison spells its one twice */
  node_list compared; /* operands, as comparisons convert them */

  bool has_op; /* not a plain store, nor an operator such as `/` */
  enum reduce_operator op;
  bool subtracts;
  enum nan_rule nan_rule;
  bool compares_unsigned;
  bool ties_take_new;
  bool is_guarded;                /* `if (other && e < x)` */
  const struct node *later_guard; /* the `other` of `if (e < x && other)` */
  const struct node *companion;   /* a second assignment under the comparison */

  const struct node *capture; /* of an atomic update: the `v` of `v = x++` */
};

/* These return null if there is none. The second takes the statement under `atomic`. */
const struct update *match_update(const struct node *node);
const struct update *match_atomic(const struct node *statement);

/* Changes `{ v = x; update; }` or `{ update; v = x; }` to `{ v = update; }`, where the assignment
 * is implicit and the update is postfix in the first. Leaves any other statement as it is. */
void fold_capture_block(struct node *statement);

static inline bool has_op(const struct update *update, enum reduce_operator op) {
  return update->has_op && update->op == op;
}
static inline bool is_extreme(const struct update *update) {
  return has_op(update, REDUCE_MIN) || has_op(update, REDUCE_MAX);
}
static inline bool is_plain_store(const struct update *update) {
  return !update->has_op && update->mentions.count == 1 && update->node->kind == NODE_ASSIGN;
}

/* The name that both the host's and the device's atomic operations end in; null if there is none.
 */
const char *native_atomic(const struct update *update);

/* Whether it is a floating sum that stays the same if its operand is first converted to the
 * object's type. C adds a double to a float before it rounds. */
bool adds_own_type(const struct update *update);

bool has_node(node_list list, const struct node *node);

#endif
