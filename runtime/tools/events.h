/* What the code that delivers events shares. */
#ifndef KPAR_TOOLS_EVENTS_H
#define KPAR_TOOLS_EVENTS_H

#include <kpar.h>

/* For a call of the program's that only tools care about. Starts the runtime, unless it has been
 * finalized, and returns whether anyone listens. */
bool kpar_tools_wanted(const char *caller);

kpar_space_handle kpar_space_handle_of(int space);

/* Tools crash on a null name. */
static inline const char *kpar_or_empty(const char *name) { return name ? name : ""; }

#endif
