/* Lists the data that moves again and again, and the host code that pulls data back. */
#ifndef KPAR_PROFILER_REPEATS_H
#define KPAR_PROFILER_REPEATS_H

#include "profiler/page.h"
#include "profiler/profile.h"

void kpar_list_repeats(struct kpar_page *page, const struct kpar_profile *profile);

#endif
