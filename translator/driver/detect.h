/* Finds out whether a source holds directives. */
#ifndef KPARCC_DETECT_H
#define KPARCC_DETECT_H

#include "base.h"

/* The exact answer, from preprocessed text. */
bool has_directive(Text preprocessed);

/* What text that is not preprocessed shows. Clues of all the text of a compilation are or-ed. */
unsigned clues_in(Text text);
/* Of every file that a dependency file lists. What cannot be read might hold anything. */
unsigned clues_in_dependencies(const char *path);
/* False only if no preprocessing of that text can give a directive. */
bool may_have_directive(unsigned clues);

#endif
