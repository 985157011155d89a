/* Links: with kpar's runtime and OpenMP if the inputs call the runtime, else as cc does. */
#ifndef KPARCC_LINK_H
#define KPARCC_LINK_H

#include "request.h"

/* `arguments` are the request's, with objects in place of the sources. Returns an exit status. */
int link_program(const Request *request, Arguments arguments);

#endif
