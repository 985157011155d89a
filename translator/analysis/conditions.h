/* The conditions that hold at a point of the code. */
#ifndef KPAR_ANALYSIS_CONDITIONS_H
#define KPAR_ANALYSIS_CONDITIONS_H

#include "access.h"

struct condition {
  const struct term *tested;
  bool holds; /* whether it is true there, or false */
};
typedef LIST(struct condition) condition_list;

bool has_labels_or_cases(const struct nest *nest); /* or what it calls has */

/* Those of the branches round it, and of those before it that end in a jump, unless a label may
 * lead past that. */
condition_list conditions_at(const struct position *position, bool may_jump_in);

#endif
