/* A shape with its parts flattened: which bytes around a pointer a kernel uses, and how. */
#ifndef KPAR_LAUNCH_LAYOUT_H
#define KPAR_LAUNCH_LAYOUT_H

#include "support/list.h"
#include "support/ranges.h"

#include <kpar/launch.h>

enum { KPAR_FIELD_RANK = 4, KPAR_USED = KPAR_READ | KPAR_WRITTEN };

/* Bytes that are used alike. They repeat along each enclosing array. */
struct kpar_field {
  size_t offset, size;
  unsigned flags;                  /* KPAR_READ and KPAR_WRITTEN */
  const struct kpar_shape *target; /* set if it is a pointer that is followed */
  const char *text;
  unsigned rank;
  struct {
    size_t stride, count;
  } arrays[KPAR_FIELD_RANK];
  size_t period;  /* above 0: all that repeats at this distance, to the end of the object */
  bool backwards; /* and to its start */
};

struct kpar_layout {
  const struct kpar_shape *shape;
  KPAR_LIST(struct kpar_field) fields;
  size_t element;    /* at least 1 */
  size_t used_bytes; /* past the pointer; if it is `open`, of the first element */
  unsigned flags;    /* of all fields; 0 if the pointer is only compared, or computed with */
  bool open;         /* it may reach the whole object */
  bool uniform;      /* every field repeats with each element, so all elements are alike */
  bool address_seen; /* by the kernel, as a number or as bytes */
  bool pointers;     /* some field has a target */
};

/* With `array`, the shape describes each element. Needs the memory lock. */
const struct kpar_layout *kpar_layout_of(const struct kpar_shape *shape, bool array);

/* Before shapes are unloaded. */
void kpar_layouts_forget(void);

/* Calls `visit` on the address of each copy of the field that lies wholly inside `within`. */
typedef void kpar_field_visitor(void *context, const struct kpar_field *field, uintptr_t address);
void kpar_field_each(const struct kpar_field *field, uintptr_t pointer, struct kpar_extent within,
                     kpar_field_visitor *visit, void *context);

/* How the kernel may use the byte at `address` as plain data, not as a pointer that it follows. */
unsigned kpar_layout_plain_use(const struct kpar_layout *layout, uintptr_t pointer,
                               uintptr_t address);

#endif
