/* Compiles one source: as it stands if it has no directive, else through the translator. */
#ifndef KPARCC_COMPILE_H
#define KPARCC_COMPILE_H

#include "host.h"

/* Returns an exit status. With --kpar-emit, prints the generated source instead. */
int compile(Job job);

#endif
