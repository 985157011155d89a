/* The threads' parts of a sum, as merges.c follows them. */
#ifndef KPAR_REWRITE_PARTS_H
#define KPAR_REWRITE_PARTS_H

#include "constructs.h"

/* A variable that holds partial results, or points to them. */
struct carrier {
  const struct variable *variable;
  bool has_slots;          /* it is shared, and its first subscript tells the thread */
  const struct node *slot; /* such a subscript, if one is known */
};

struct tracer {
  const struct construct *loop;
  construct_list all;
  unsigned operators;      /* a bit for each that the loop uses */
  bool only_selects;       /* extremes and flags, which may be merged in any form */
  bool may_overflow;       /* all of the sum may not fit a type that holds each thread's part */
  bool never_falls;        /* a sum has no negative terms */
  const struct node *flag; /* the value that the loop sets */
  const struct variable *place; /* the index that goes with an extreme */
  LIST(struct carrier) carriers;
  struct map totals; /* by buffer: the update that merges its slots into one of them */
};

static inline bool is_carried(const struct tracer *tracer, const struct variable *variable) {
  EACH (known, tracer->carriers)
    if (known->variable == variable) return true;
  return false;
}

bool is_part(const struct tracer *tracer, const struct node *value);
/* Partial results, and comparisons of them, are judged where the tracer comes to them. */
bool is_alike(const struct tracer *tracer, const struct node *code, struct loop slots, int steps);
bool is_one_place(const struct tracer *tracer, const struct node *target, struct loop slots);
const struct node *first_subscript(const struct node *lvalue);
bool varies(const struct tracer *tracer, const struct node *code);
/* The loop that takes an lvalue from slot to slot. Its node is null if there is none. */
struct loop slot_loop(const struct tracer *tracer, const struct node *lvalue);
/* Whether the subscript is `number`, `number * length` or that and an offset, with no shift. */
bool numbers_slots(const struct node *subscript);
/* The first slot may be left out only where the others are merged into it. */
bool visits_all_slots(const struct tracer *tracer, const struct carrier *carrier,
                      const struct node *lvalue, struct loop slots);
const struct node *exclusive_part(const struct tracer *tracer, const struct node *node);
/* Otherwise some threads' parts would be left out, or count twice. */
bool is_for_all_parts(const struct tracer *tracer, const struct node *node, struct loop slots);
const struct node *statement_round(const struct node *node);

#endif
