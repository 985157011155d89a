/* An inner loop that could run in vector lanes, where this time it must not. */
#ifndef KPAR_EMIT_HOST_AS_WRITTEN_H
#define KPAR_EMIT_HOST_AS_WRITTEN_H

#include "host.h"

/* It reads its bound at each trip, and updates its targets where they are. */
void host_as_written(struct host *host, const struct site *loop);

#endif
