/* The conditions that hold at a point of the code. */
#ifndef KPAR_ANALYSIS_CONDITIONS_H
#define KPAR_ANALYSIS_CONDITIONS_H

#include "access.h"

struct condition {
  const struct term *tested;
  bool holds; /* whether it is true there, or false */
};
typedef LIST(struct condition) condition_list;

/* Or cases, in the nest or in what it calls. */
bool has_labels(const struct nest *nest);

/* Those of the branches round it, and of each `if (...) continue;` before it, unless a label may
 * lead past that. */
condition_list conditions_at(const struct position *position, bool may_jump_in);

#endif
