/* The rules of the language. A check reads the tree and asks the analyses; what it learns of a
 * directive it leaves in its nest, and what breaks a rule becomes an error with a remedy. */
#ifndef KPAR_CHECK_CHECK_H
#define KPAR_CHECK_CHECK_H

#include "ir/unit.h"

/* Fills unit.nests and unit.exported. */
void check_directives(struct unit *unit);

/* Refuses what a GPU cannot run, in the code that the passes have copied for it. */
void check_device_code(struct unit *unit);

#endif
