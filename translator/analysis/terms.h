/* Symbolic values.
 *
 * A term is a sum: a constant, and multiples of atoms. An atom is a value that the analysis does
 * not take apart, such as a loop's counter, the address of a variable or what a load gives.
 * Addresses are terms in bytes. Equal terms are one pointer.
 *
 * Where the code converts or wraps, a term is right only modulo 2^32, and its value says so. That
 * is enough to prove two addresses equal; see wraps.c for the rest. Intervals are always right. */
#ifndef KPAR_ANALYSIS_TERMS_H
#define KPAR_ANALYSIS_TERMS_H

#include "ir/program.h"

struct interval {
  wide low, high;
};

static inline bool holds(struct interval outer, struct interval inner) {
  return outer.low <= inner.low && inner.high <= outer.high;
}
static inline bool is_point(struct interval values) { return values.low == values.high; }

static inline long common_divisor(long a, long b) {
  return b ? common_divisor(b, a % b) : a < 0 ? -a : a;
}

/* Other types than integers count as 65 bits. */
struct interval interval_of_type(const struct type *type);

/* As if the operator's type were wide enough. */
struct interval combine_intervals(enum operation op, struct interval a, struct interval b);
struct interval hull(struct interval a, struct interval b);

struct value {
  const struct term *term;
  struct interval bounds;    /* of a pointer: its offset from the term's base */
  struct location *location; /* what a pointer points to; the content of a struct */
  bool is_alias; /* an address that a pointer from outside the code was initialised with */
  bool wraps;    /* the term may be off by a multiple of 2^32 */
};

/* What a value depends on. The low bits stand for the loops of the nest. */
enum variance {
  VARIES = 0x1ff,        /* from one iteration to another; all these bits, if the way is unknown */
  IS_CHOSEN = 0x200,     /* from a few values that do not, by a condition that does */
  IS_SERIAL = 0x400,     /* on a loop inside the iteration */
  IS_UNSTABLE = 0x800,   /* on memory that the code writes */
  IS_FROM_DATA = 0x1000, /* on memory that differs from one iteration to the next */
};

enum atom_kind {
  ATOM_ADDRESS,   /* of `variable` */
  ATOM_LOAD,      /* from `address` */
  ATOM_COUNTER,   /* the iterations that `loop` has finished */
  ATOM_PRODUCT,   /* of `factors` */
  ATOM_OPERATION, /* any other function of its operands */
  ATOM_MERGE,     /* one of `incoming`, as control flow has it */
  ATOM_UNKNOWN
};

enum { MOST_FACTORS = 4 };

struct incoming {
  const struct term *term;
  const struct position *position;
};

struct atom {
  enum atom_kind kind;
  size_t number;
  unsigned variance; /* whole only once the analysis is */
  bool is_pointer;
  struct variable *variable;
  struct value address;
  const struct scope *loop; /* of a counter; of a merge, if it is at a loop's head */
  const struct atom *factors[MOST_FACTORS];
  const struct term *operands[2];
  /* Of a load; or of an operation on integers, which is then `op`, or else a conversion. */
  const struct type *type;
  enum operation op;
  bool operand_wraps; /* so that its term is right only modulo 2^32 */
  bool is_least;      /* a merge that is the smaller of its `operands` */
  LIST(struct incoming) incoming;
};

struct multiple {
  const struct atom *atom;
  long factor;
};

struct term {
  long constant;
  size_t count;
  const struct multiple *parts; /* by the atoms' numbers */
};

/* NOLINTBEGIN(bugprone-macro-parentheses): `part` is a declarator. */
#define EACH_MULTIPLE(part, term)                                                                  \
  for (const struct multiple *part = (term)->parts; part < (term)->parts + (term)->count; part++)
/* NOLINTEND(bugprone-macro-parentheses) */

struct terms {
  LIST(struct atom *) atoms;
  struct map known;
};

struct atom *new_atom(struct terms *terms, enum atom_kind kind, unsigned variance);
const struct term *atom_term(struct terms *terms, const struct atom *atom);
const struct term *constant_term(struct terms *terms, long value);

/* a + b * factor */
const struct term *sum_term(struct terms *terms, const struct term *a, const struct term *b,
                            long factor);
const struct term *product_term(struct terms *terms, const struct term *a, const struct term *b);

/* `tag` tells one function from another. The operands may be null. */
const struct term *operation_term(struct terms *terms, size_t tag, const struct term *a,
                                  const struct term *b);
const struct term *load_term(struct terms *terms, struct value address, const struct type *type);

/* The product of its factors but one; null if that leaves none. */
const struct atom *other_factors(struct terms *terms, const struct atom *product,
                                 const struct atom *factor);

/* The one counter among an atom's factors; the atom itself if it is invariant; null if it is not
 * affine. */
const struct atom *counter_in(const struct atom *atom);

/* The part whose atom `is_least`, if there is just one. */
const struct multiple *only_least_in(const struct term *term);

/* The term with an operand of that part's atom in the atom's place. */
const struct term *with_operand(struct terms *terms, const struct term *term,
                                const struct multiple *part, size_t operand);

/* Null unless the term is just one atom. */
static inline const struct atom *only_atom(const struct term *term) {
  return term->count == 1 && !term->constant && term->parts->factor == 1 ? term->parts->atom : NULL;
}

unsigned variance_of(const struct term *term);

/* The pointer that an address is an offset from; null if there is none. */
const struct atom *base_of(const struct term *term);

#endif
