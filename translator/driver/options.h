/* kparcc's own options: their meanings, their help, and what to say when one is mistyped. */
#ifndef KPARCC_OPTIONS_H
#define KPARCC_OPTIONS_H

#include "request.h"

/* Also true of a wrong one that no host compiler takes, such as -kpar-cuda. */
bool is_own_option(const char *word);
/* `next` is the following word, or null; it only improves errors, which are fatal. */
void read_own_option(Request *request, const char *word, const char *next);
void print_help(void);

#endif
