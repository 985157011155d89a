/* The model as source text, once for each backend. */
#ifndef KPAR_EMIT_EMIT_H
#define KPAR_EMIT_EMIT_H

#include "../model/model.h"

/* Preprocessed C with OpenMP, which also launches the device code. Sorts the unit's sites. */
const char *emit_host(struct unit *unit);

const char *emit_cuda(const struct unit *unit);

#endif
