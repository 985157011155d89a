/* A thread's iterations as tiles of points that run in step. */
#ifndef KPAR_EMIT_HOST_TILES_H
#define KPAR_EMIT_HOST_TILES_H

#include "host.h"

/* For the last loop's iterations from `begin` up to `end`, if the kernel has such a schedule. The
 * statement that follows runs where it does not hold. */
void host_tiles(struct host *host, const char *begin, const char *end);

#endif
