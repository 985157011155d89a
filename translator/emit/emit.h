/* The emitters print what the passes have decided, once for each backend. */
#ifndef KPAR_EMIT_EMIT_H
#define KPAR_EMIT_EMIT_H

#include "ir/unit.h"

/* Lists the records that it defines in unit.device_records. */
const char *emit_cuda(struct unit *unit);

/* Preprocessed C with OpenMP, which also launches the device code and checks the layout of those
 * records. Sorts the unit's sites. */
const char *emit_host(struct unit *unit);

const char *explain(const struct unit *unit);

#endif
