/* Fourier-Motzkin elimination: each variable goes by combining its lower bounds with its upper
 * ones, or by an equation. Each row is divided by its factors' common divisor, and rounded. */
#include "dependences/inequalities.h"

#include "support/ranges.h"

#include <stdlib.h>
#include <string.h>

void kpar_require(struct kpar_system *system, struct kpar_inequality row) {
  long divisor = 0;
  for (unsigned i = 0; i < KPAR_MOST_VARIABLES && divisor != 1; i++)
    divisor = (long)kpar_common_divisor((uintptr_t)divisor, (uintptr_t)labs(row.factors[i]));
  const long rest = divisor ? (row.constant % divisor + divisor) % divisor : row.constant;
  system->is_unsolvable |= row.is_equation ? rest != 0 : rest < 0;
  if (!divisor) return;
  for (unsigned i = 0; i < KPAR_MOST_VARIABLES && divisor != 1; i++) row.factors[i] /= divisor;
  row.constant = (row.constant - rest) / divisor;
  for (struct kpar_inequality *known = system->rows; known < system->rows + system->count;
       known++) {
    if (known->is_equation || row.is_equation ||
        memcmp(known->factors, row.factors, sizeof row.factors) != 0)
      continue;
    if (row.constant < known->constant) known->constant = row.constant;
    return;
  }
  if (system->count < KPAR_MOST_INEQUALITIES) system->rows[system->count++] = row;
}

/* Adds a multiple of `by` to a positive one of `row`, so that the variable cancels. A sum that
 * would overflow is left out. */
static void combine(struct kpar_system *system, const struct kpar_inequality *row,
                    const struct kpar_inequality *by, unsigned variable) {
  const long largest = 1L << 20, own = labs(by->factors[variable]);
  const long other = by->factors[variable] > 0 ? -row->factors[variable] : row->factors[variable];
  struct kpar_inequality sum = {.is_equation = row->is_equation};
  if (own > largest || labs(other) > largest || labs(row->constant) > largest * largest ||
      labs(by->constant) > largest * largest)
    return;
  for (unsigned i = 0; i < KPAR_MOST_VARIABLES; i++) {
    if (labs(row->factors[i]) > largest || labs(by->factors[i]) > largest) return;
    sum.factors[i] = own * row->factors[i] + other * by->factors[i];
  }
  sum.constant = own * row->constant + other * by->constant;
  kpar_require(system, sum);
}

static void eliminate(const struct kpar_system *from, unsigned variable, struct kpar_system *to) {
  const struct kpar_inequality *end = from->rows + from->count, *equation = NULL;
  to->count = 0;
  to->is_unsolvable = from->is_unsolvable;
  for (const struct kpar_inequality *row = from->rows; row < end; row++)
    if (row->is_equation && row->factors[variable]) equation = row;
  for (const struct kpar_inequality *row = from->rows; row < end; row++) {
    if (!row->factors[variable] && to->count < KPAR_MOST_INEQUALITIES) to->rows[to->count++] = *row;
    if (row->factors[variable] && equation && row != equation) combine(to, row, equation, variable);
    for (const struct kpar_inequality *upper = from->rows;
         !equation && row->factors[variable] > 0 && upper < end; upper++)
      if (upper->factors[variable] < 0) combine(to, row, upper, variable);
  }
}

/* Equations go first, since they add no rows. */
static unsigned next_variable(const struct kpar_system *system) {
  const struct kpar_inequality *chosen = system->rows;
  for (const struct kpar_inequality *row = system->rows; row < system->rows + system->count; row++)
    if (row->is_equation) chosen = row;
  unsigned variable = KPAR_MOST_VARIABLES - 1;
  while (!chosen->factors[variable]) variable--;
  return variable;
}

bool kpar_may_be_solved(const struct kpar_system *system) {
  struct kpar_system steps[2];
  for (int turn = 0; system->count && !system->is_unsolvable; turn ^= 1) {
    eliminate(system, next_variable(system), &steps[turn]);
    system = &steps[turn];
  }
  return !system->is_unsolvable;
}
