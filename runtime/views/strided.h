/* Copies and fills of strided arrays, in any memory. They write the elements and no other byte. */
#ifndef KPAR_VIEWS_STRIDED_H
#define KPAR_VIEWS_STRIDED_H

#include <kpar.h>
#include <stdbool.h>

struct kpar_strided {
  char *data;
  const struct kpar_view_shape *shape; /* not empty */
  bool on_gpu;
};

/* The same extents in the same order, without gaps. */
struct kpar_view_shape kpar_view_packed(const struct kpar_view_shape *model);

/* The two have the same extents, and may overlap. False if there is no memory to stage in. */
bool kpar_strided_copy(struct kpar_strided to, struct kpar_strided from, size_t element);

void kpar_strided_fill(struct kpar_strided to, const void *value, size_t element);

#endif
