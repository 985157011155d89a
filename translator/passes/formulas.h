/* Terms of the analysis, as formulas that a launch can evaluate. Each has a number in the kernel's
 * test, or 0 if a launch cannot know its value. */
#ifndef KPAR_PASSES_FORMULAS_H
#define KPAR_PASSES_FORMULAS_H

#include "analysis/scopes.h"
#include "passes.h"

enum { MOST_FORMULAS = 2000 };

struct formulas {
  const struct kernel *kernel;
  struct launch_test *test;
  struct map known;    /* by term or atom: its number, plus 1 */
  struct map counters; /* by scope: its counter's number, plus 1 */
  bool spans_may_vary; /* with the counters of outer loops */
  bool reads_memory;   /* as a proof does */
};

struct formulas start_formulas(const struct kernel *kernel);
unsigned formula_of(struct formulas *formulas, const struct term *term);

unsigned combine(struct formulas *formulas, enum kpar_operation operation, unsigned a, unsigned b,
                 long number);

unsigned as_type(struct formulas *formulas, unsigned formula, const struct type *type);

/* From 1; 0 if the loop cannot be counted. */
unsigned counter_of(struct formulas *formulas, const struct scope *loop);

/* A counter bounds its index only inside its loop. */
bool counts_only_own_loops(const struct term *term, const struct position *position);

/* For a proof. The first has an interval that holds all values of the term. */
unsigned bounds_of(struct formulas *formulas, const struct term *term);
/* Has no bounds unless all those values fit an int. */
unsigned int_width_of(struct formulas *formulas, const struct term *term);
unsigned load_formula(struct formulas *formulas, unsigned addresses, const struct type *type,
                      long stride);
long stride_of(const struct term *address, const struct type *type); /* divides all distances */

static inline bool is_loadable(const struct type *type) {
  return (is_integer(type) || is_pointer(type)) && type->size <= sizeof(long);
}

/* Gives the entry its bytes, loops, address and source. False if the access is no lattice: its
 * address must be linear in the counters, and the loops round it of one length. */
bool describe_lattice(struct formulas *formulas, const struct access *access,
                      struct kpar_tested_access *entry);

/* The last pointer on the way to an address that a launch knows; null and 0 if there is none. */
const struct atom *root_atom(struct formulas *formulas, const struct term *address);
unsigned root_formula(struct formulas *formulas, const struct term *address);

#endif
