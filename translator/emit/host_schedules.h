/* Tells a launch which schedules its kernel has. */
#ifndef KPAR_EMIT_HOST_SCHEDULES_H
#define KPAR_EMIT_HOST_SCHEDULES_H

#include "host.h"

void host_schedules(struct host *host, const struct kernel *kernel);

#endif
