/* What to tell someone who wrote a word that the grammar does not know. */
#ifndef KPAR_LANGUAGE_ADVICE_H
#define KPAR_LANGUAGE_ADVICE_H

#include "support/text.h"

/* Set `typed`, and let it consider every word that might have stood there. */
struct suggestion {
  const char *typed, *nearest;
  size_t distance;
  struct text all;
};

void consider(struct suggestion *suggestion, const char *known);
const char *remedy(const struct suggestion *suggestion);

/* What takes the place of a word of OpenMP, OpenACC or Kokkos; null for any other word. */
const char *foreign_directive(const char *word);
const char *foreign_clause(const char *word);

#endif
