/* Terms of the analysis, as formulas that a launch can evaluate. Each has a number in the kernel's
 * test, or 0 if a launch cannot know its value. */
#ifndef KPAR_PASSES_FORMULAS_H
#define KPAR_PASSES_FORMULAS_H

#include "passes.h"

struct formulas {
  const struct kernel *kernel;
  struct launch_test *test;
  struct map known;    /* by term or atom: its number, plus 1 */
  struct map counters; /* by scope: its counter's number, plus 1 */
  bool spans_may_vary; /* with the counters of outer loops */
};

struct formulas start_formulas(const struct kernel *kernel);
unsigned formula_of(struct formulas *formulas, const struct term *term);

/* Gives the entry its bytes, loops, address and source. False if the access is no lattice: its
 * address must be linear in the counters, and the loops round it of one length. */
bool describe_lattice(struct formulas *formulas, const struct access *access,
                      struct kpar_tested_access *entry);

/* The last pointer on the way to an address that a launch knows; null and 0 if there is none. */
const struct atom *root_atom(struct formulas *formulas, const struct term *address);
unsigned root_formula(struct formulas *formulas, const struct term *address);

#endif
