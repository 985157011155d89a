/* From the items of a data directive to the bytes that they name. Needs the memory lock. */
#ifndef KPAR_MEMORY_CLAIMS_H
#define KPAR_MEMORY_CLAIMS_H

#include "memory/object.h"
#include "support/list.h"

#include <kpar/launch.h>

struct kpar_claim {
  struct kpar_extent at;
  struct kpar_object object; /* that holds it */
  unsigned motion;
  const char *text;
  unsigned batch; /* the same for the rows of one table */
};

struct kpar_claims {
  KPAR_LIST(struct kpar_claim) list;
  KPAR_LIST(struct kpar_extent) refused;
};

/* When `entering`, an item that cannot be bound to its bytes is an error; otherwise it is taken
 * not to be resident. */
struct kpar_claims kpar_claims_of(unsigned count, const struct kpar_item *items, bool entering);

#endif
