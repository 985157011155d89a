/* The loop optimiser: gives each kernel the schedules that may run it faster. */
#ifndef KPAR_OPTIMISE_OPTIMISE_H
#define KPAR_OPTIMISE_OPTIMISE_H

#include "ir/unit.h"

void schedule_kernels(struct unit *unit);

#endif
