/* The profile as a table that fits the terminal. */
#ifndef KPAR_PROFILER_TABLE_H
#define KPAR_PROFILER_TABLE_H

#include "profiler/profile.h"

/* To stderr, in one write, so that the tables of several ranks do not mix. `seconds` is the length
 * of the run. */
void kpar_table_print(const struct kpar_profile *profile, double seconds);

#endif
