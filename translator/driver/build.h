/* Splits a cc command line into compilations and a link, or leaves it to the host compiler. */
#ifndef KPARCC_BUILD_H
#define KPARCC_BUILD_H

#include "request.h"

/* Both return an exit status. */
int build(const Request *request);
/* Runs the user's command unchanged. */
int pass_on(const Request *request);

#endif
