/* Terms of the analysis, as host expressions of type long. */
#ifndef KPAR_PASSES_HOST_TERMS_H
#define KPAR_PASSES_HOST_TERMS_H

#include "passes.h"

/* lane_guards.c: its value just before the nest's loops, which must surely load what it does. Null
 * if there is no such expression. */
const char *host_term(const struct nest *nest, const struct term *term);

#endif
