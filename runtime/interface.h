/* Precedes every source of the runtime, so that only what these headers declare is exported. */
#ifndef KPAR_INTERFACE_H
#define KPAR_INTERFACE_H

#pragma GCC visibility push(default)
#include <kpar.h>
#include <kpar/allocator.h>
#include <kpar/launch.h>
#pragma GCC visibility pop

#endif
