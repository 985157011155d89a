/* The profiler, as a client of the tools. */
#ifndef KPAR_PROFILER_PROFILER_H
#define KPAR_PROFILER_PROFILER_H

#include "tools/clients.h"

kpar_connector kpar_profiler_connect;

#endif
