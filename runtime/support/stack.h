/* The stack of the calling thread. */
#ifndef KPAR_SUPPORT_STACK_H
#define KPAR_SUPPORT_STACK_H

#include "support/ranges.h"

/* All that it may grow to, as of the thread's first call; empty if that is unknown. */
struct kpar_extent kpar_thread_stack(void);

#endif
