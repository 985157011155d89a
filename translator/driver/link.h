/* Links: with kpar's runtime and OpenMP if the inputs call the runtime, else as cc does. */
#ifndef KPARCC_LINK_H
#define KPARCC_LINK_H

#include "request.h"

/* `arguments` are the request's, with objects in place of the sources. Returns an exit status. */
int link_program(const Request *request, Arguments arguments);

/* The shared library and the archive that -l names, in the first folder that has either. */
Words find_library(const char *name, Words folders);

#endif
