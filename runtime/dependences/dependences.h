/* Whether the iterations of a launch depend on each other; see struct kpar_test. Needs no lock. */
#ifndef KPAR_DEPENDENCES_DEPENDENCES_H
#define KPAR_DEPENDENCES_DEPENDENCES_H

#include <kpar/launch.h>
#include <stdbool.h>

/* Null if none is found. Otherwise it describes the first dependence of this kernel, and `is_first`
 * says whether that is this one. `rank` is the number of parallel loops. */
const char *kpar_find_dependence(struct kpar_test *test, unsigned rank, const long *values,
                                 bool *is_first);

#endif
