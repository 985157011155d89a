/* The front end: the only part of the translator that is C++, and the only one that sees Clang. It
 * parses the preprocessed text and lowers its functions to the tree of ir/node.h. */
#ifndef KPAR_CLANG_PARSE_H
#define KPAR_CLANG_PARSE_H

#include "ir/unit.h"

void parse(struct unit *unit);

#endif
