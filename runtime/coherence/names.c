/* The memory that the data directives in force have named. Extents that overlap count as one. */
#include "coherence/names.h"

#include "support/allocate.h"

#include <stdlib.h>

struct name {
  struct kpar_range range;
  size_t count;
};

static struct kpar_range *names;

/* Returns those that overlap the extent as one, and takes them out. */
static struct name take(struct kpar_extent extent) {
  struct name all = {.range.at = extent}, *name;
  while ((name = kpar_range_within(names, extent.start, extent.end))) {
    all.range.at = kpar_hull(all.range.at, name->range.at);
    all.count += name->count;
    kpar_range_remove(&names, &name->range);
    free(name);
  }
  return all;
}

void kpar_names_add(struct kpar_extent extent) {
  struct name *name = kpar_zeroed(sizeof *name);
  *name = take(extent);
  name->count++;
  kpar_range_insert(&names, &name->range);
}

struct kpar_extent kpar_names_remove(struct kpar_extent extent) {
  struct name *name = kpar_range_within(names, extent.start, extent.end);
  return !name || --name->count ? (struct kpar_extent){0} : take(name->range.at).range.at;
}

void kpar_names_forget(struct kpar_extent extent) { take(extent); }

struct kpar_extent kpar_named_at(uintptr_t address) {
  const struct name *name = kpar_range_at(names, address);
  return name ? name->range.at : (struct kpar_extent){0};
}
