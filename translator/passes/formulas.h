/* Terms and conditions of the analysis, as formulas that a launch can evaluate. Each function
 * returns a formula's number in the kernel's test, or 0 if a launch cannot know the value. */
#ifndef KPAR_PASSES_FORMULAS_H
#define KPAR_PASSES_FORMULAS_H

#include "passes.h"

struct formulas {
  const struct kernel *kernel;
  struct launch_test *test;
  struct map known;    /* by term or atom: its number, plus 1 */
  struct map counters; /* by scope: its counter's number, plus 1 */
};

struct formulas start_formulas(const struct kernel *kernel);
unsigned formula_of(struct formulas *formulas, const struct term *term);

/* Whether an iteration gets to this place, given that it enters the loops round it. */
unsigned formula_of_guard(struct formulas *formulas, const struct position *position);

/* Adds a bit for the counter of each inner loop round the place. False if one cannot be counted. */
bool find_loops(struct formulas *formulas, const struct position *position, unsigned *loops);

#endif
