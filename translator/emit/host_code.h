/* Prints the tree as C, for a loop that the optimiser has rewritten for the host. It knows only
 * what is_printable_on_host allows. */
#ifndef KPAR_EMIT_HOST_CODE_H
#define KPAR_EMIT_HOST_CODE_H

#include "host.h"

struct host_code {
  const struct kernel *kernel;
  struct map names; /* by variable */
};

/* A generated name such as `kpar_at.k[0]` becomes an identifier: `kpar_at_k_0_`. */
const char *code_name(struct host_code *code, const struct variable *variable);
const char *code_type(const struct type *type);
const char *code_text(struct host_code *code, const struct node *node);

#endif
