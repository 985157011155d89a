/* What each argument of a cc command line is, and which steps of a build need it. */
#ifndef KPARCC_CLASSIFY_H
#define KPARCC_CLASSIFY_H

#include "arguments.h"

Arguments classify(Words words);
/* Whether the next word is this option's value. */
bool takes_next_word(const char *word);
bool has_input_suffix(const char *path);

#endif
