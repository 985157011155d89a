/* Lists the variables that move again and again, and the data directive that would stop it. */
#ifndef KPAR_PROFILER_ADVICE_H
#define KPAR_PROFILER_ADVICE_H

#include "profiler/page.h"
#include "profiler/profile.h"

void kpar_advise(struct kpar_page *page, const struct kpar_profile *profile);

#endif
