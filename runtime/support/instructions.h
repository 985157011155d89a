/* Searches machine code. */
#ifndef KPAR_SUPPORT_INSTRUCTIONS_H
#define KPAR_SUPPORT_INSTRUCTIONS_H

#include "support/ranges.h"

/* Whether the code has an instruction that calls the operating system. */
bool kpar_has_system_call(struct kpar_extent code);

#endif
