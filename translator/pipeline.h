#ifndef KPAR_PIPELINE_H
#define KPAR_PIPELINE_H

#include "ir/unit.h"

/* Parses the unit's source, and runs every pass. Returns whether there was no error. */
bool translate(struct unit *unit);

/* Null if there is a pass of that name, or else a list of the names. */
const char *other_pass_names(const char *name);

#endif
