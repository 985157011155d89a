/* Loads a Kokkos Tools library. */
#ifndef KPAR_TOOLS_LIBRARY_H
#define KPAR_TOOLS_LIBRARY_H

#include "tools/clients.h"

/* Opens the first library, as Kokkos does: a tool that chains to the next opens that itself. */
void kpar_library_connect(struct kpar_client *client, const char *libraries);

#endif
