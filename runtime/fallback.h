/* Runs on the host a launch that the GPU cannot run as the host would. Needs the memory lock. */
#ifndef KPAR_FALLBACK_H
#define KPAR_FALLBACK_H

#include "memory/loans.h"

/* Runs the launch on the GPU and returns true, or else makes the host's memory ready for it. */
bool kpar_offload(struct kpar_launch *launch, struct kpar_loan **loan);

#endif
