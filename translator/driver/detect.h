/* Finds out whether a source holds directives. */
#ifndef KPARCC_DETECT_H
#define KPARCC_DETECT_H

#include "base.h"

/* The exact answer, from preprocessed text. */
bool has_directive(Text preprocessed);

/* Of OpenMP or OpenACC, by that first word. The declarations of <math.h> do not count. */
bool has_user_pragma(Text preprocessed, const char *first_word);

/* What text that is not preprocessed shows. Clues of all the text of a compilation are or-ed. */
unsigned clues_in(Text text);
/* Of every file that a dependency file lists. What cannot be read might hold anything. So might the
 * first header (if not null) when it is not listed: GCC leaves out one that was precompiled. */
unsigned clues_in_files(Words paths, const char *first_header);
/* The name in the first #include "..." of a source, or null. */
const char *first_included(Text source);
/* False only if no preprocessing of that text can give a directive. */
bool may_have_directive(unsigned clues);

#endif
