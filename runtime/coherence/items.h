/* From the items of a data directive to the bytes that they name. Needs the memory lock. */
#ifndef KPAR_COHERENCE_ITEMS_H
#define KPAR_COHERENCE_ITEMS_H

#include "core/object.h"
#include "support/list.h"

#include <kpar/launch.h>

struct kpar_item_range {
  struct kpar_extent at;
  struct kpar_object object; /* that holds it */
  unsigned motion;
  const char *text;
  unsigned batch; /* the same for the rows of one table */
};

struct kpar_item_ranges {
  KPAR_LIST(struct kpar_item_range) list;
  KPAR_LIST(struct kpar_extent) refused;
};

/* When `entering`, an item that cannot be bound to its bytes is an error; otherwise it is taken
 * not to be resident. */
struct kpar_item_ranges kpar_item_ranges_of(unsigned count, const struct kpar_item *items,
                                            bool entering);

#endif
