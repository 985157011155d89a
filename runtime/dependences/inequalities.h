/* Small systems of linear inequalities over the integers. */
#ifndef KPAR_DEPENDENCES_INEQUALITIES_H
#define KPAR_DEPENDENCES_INEQUALITIES_H

#include <stdbool.h>

enum { KPAR_MOST_VARIABLES = 12, KPAR_MOST_INEQUALITIES = 96 };

/* constant + the multiples of the variables >= 0, or == 0 */
struct kpar_inequality {
  long factors[KPAR_MOST_VARIABLES], constant;
  bool is_equation;
};

struct kpar_system {
  unsigned count;
  bool is_unsolvable;
  struct kpar_inequality rows[KPAR_MOST_INEQUALITIES];
};

/* One that finds no room is left out, which can only add solutions. */
void kpar_require(struct kpar_system *system, struct kpar_inequality row);

/* False only if it has no solution. */
bool kpar_may_be_solved(const struct kpar_system *system);

#endif
