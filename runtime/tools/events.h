/* The events of a single moment, and what all code that delivers events shares. */
#ifndef KPAR_TOOLS_EVENTS_H
#define KPAR_TOOLS_EVENTS_H

#include <kpar.h>

void kpar_tools_event(const char *name);
void kpar_tools_metadata(const char *key, const char *value);

kpar_space_handle kpar_space_handle_of(int space);

/* Tools crash on a null name. */
static inline const char *kpar_or_empty(const char *name) { return name ? name : ""; }

#endif
