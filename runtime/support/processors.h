/* The processors on which kpar's own threads may run. */
#ifndef KPAR_SUPPORT_PROCESSORS_H
#define KPAR_SUPPORT_PROCESSORS_H

#include <sched.h>

/* None, if the system does not say. */
cpu_set_t kpar_usable_processors(void);

#endif
