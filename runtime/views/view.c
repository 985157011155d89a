/* The host side of views: allocation, mirrors, and the checks and events of copies. */
#include "api/life.h"
#include "core/backend.h"
#include "objects/allocations.h"
#include "support/error.h"
#include "tools/hooks.h"
#include "views/strided.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SPACE_BITS = 0xff };

/* Every KPAR_VIEW has this layout. The caller's type is another, so it is reached by memcpy. */
typedef KPAR_VIEW(void) any_view;

void kpar_view_fail(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  kpar_vfail(format, arguments);
}

static const char *label_of(const struct kpar_view_shape *shape) {
  return shape->label ? shape->label : "";
}

struct description {
  char text[KPAR_MAX_RANK * sizeof " x -9223372036854775808"];
};

static struct description extents_of(const struct kpar_view_shape *shape) {
  struct description description = {"rank 0"};
  size_t used = 0;
  for (int d = 0; d < shape->rank; d++)
    used += (size_t)snprintf(description.text + used, sizeof description.text - used,
                             d ? " x %ld" : "%ld", shape->extent[d]);
  return description;
}

static size_t bytes_of(struct kpar_view_shape shape, size_t element) {
  any_view view = {.shape = shape};
  return (size_t)kpar_view_size(view) * element;
}

/* An extent of 0 counts as 1 here, so that strides make sense and cannot overflow either. */
static void lay_out(struct kpar_view_shape *shape, bool left, size_t element) {
  long span = 1;
  for (int i = 0; i < shape->rank; i++) {
    int d = left ? i : shape->rank - 1 - i;
    long extent = shape->extent[d];
    long bytes = 0;
    if (extent < 0)
      kpar_fail("view \"%s\": extent %d is negative (%ld)", label_of(shape), d, extent);
    shape->stride[d] = span;
    if (__builtin_mul_overflow(span, extent ? extent : 1, &span) ||
        __builtin_mul_overflow(span, element, &bytes))
      kpar_fail("view \"%s\": the size overflows (%s, of %zu bytes each)", label_of(shape),
                extents_of(shape).text, element);
  }
}

static void allocate(void *view, int space, struct kpar_view_shape shape, size_t element) {
  size_t bytes = bytes_of(shape, element);
  any_view made = {kpar_alloc(space, shape.label, bytes), shape};
  if (!made.data) kpar_fail("view \"%s\": out of memory for %zu bytes", label_of(&shape), bytes);
  made.shape.label = kpar_place_of(made.data).label;
  made.shape.owner = 1;
  memcpy(view, &made, sizeof made);
}

void kpar_view_create(void *view, size_t element, int flags, const char *label, int rank, long n0,
                      long n1, long n2, long n3, long n4, long n5, long n6, long n7) {
  kpar_start("kpar_view_alloc");
  struct kpar_view_shape shape = {
      .extent = {n0, n1, n2, n3, n4, n5, n6, n7}, .label = label, .rank = rank};
  int layout = flags & ~SPACE_BITS;
  if (layout != KPAR_LAYOUT_RIGHT && layout != KPAR_LAYOUT_LEFT && layout != KPAR_LAYOUT_AUTO)
    kpar_fail("view \"%s\": the flags %#x do not name one layout", label_of(&shape), flags);
  bool on_gpu = (flags & SPACE_BITS & ~KPAR_UNINITIALIZED) == KPAR_DEVICE && kpar_on_gpu();
  lay_out(&shape, layout == KPAR_LAYOUT_LEFT || (layout == KPAR_LAYOUT_AUTO && on_gpu), element);
  allocate(view, flags & SPACE_BITS, shape, element);
}

/* It keeps the model's order, so that a copy between the two needs no transposition. */
void kpar_view_create_mirror(void *view, size_t element, struct kpar_view_shape model,
                             size_t model_element) {
  if (element != model_element)
    kpar_fail("kpar_view_mirror: view \"%s\" has elements of %zu bytes, and its mirror of %zu",
              label_of(&model), model_element, element);
  struct kpar_view_shape shape = kpar_view_packed(&model);
  char *label = NULL;
  if (asprintf(&label, "%s_mirror", label_of(&model)) < 0)
    kpar_fail("view \"%s\": out of memory for a mirror", label_of(&model));
  shape.label = label;
  allocate(view, KPAR_HOST, shape, element);
  free(label);
}

void kpar_view_destroy(void *view) {
  any_view old;
  memcpy(&old, view, sizeof old);
  if (old.data && !old.shape.owner)
    kpar_fail("kpar_view_free: a slice or a wrapped view does not own its memory; free the view "
              "that does");
  kpar_free(old.data);
  memset(view, 0, sizeof old);
}

static struct kpar_side side_of(const char *caller, const void *data,
                                const struct kpar_view_shape *shape) {
  if (!data && bytes_of(*shape, 1))
    kpar_fail("%s: a view of %s wraps a null pointer", caller, extents_of(shape).text);
  return (struct kpar_side){kpar_place_of(data).space, label_of(shape), data};
}

static struct kpar_strided strided_of(struct kpar_side side, const struct kpar_view_shape *shape) {
  return (struct kpar_strided){(char *)side.address, shape, side.space == KPAR_DEVICE};
}

void kpar_view_copy(void *to, struct kpar_view_shape to_shape, size_t to_element, const void *from,
                    struct kpar_view_shape from_shape, size_t from_element) {
  const char *caller = "kpar_deep_copy";
  kpar_start(caller);
  if (to_element != from_element)
    kpar_fail("%s: view \"%s\" has elements of %zu bytes, but its source \"%s\" of %zu", caller,
              label_of(&to_shape), to_element, label_of(&from_shape), from_element);
  if (to_shape.rank != from_shape.rank ||
      memcmp(to_shape.extent, from_shape.extent, sizeof to_shape.extent) != 0)
    kpar_fail("%s: view \"%s\" is %s, but its source \"%s\" is %s", caller, label_of(&to_shape),
              extents_of(&to_shape).text, label_of(&from_shape), extents_of(&from_shape).text);
  struct kpar_side destination = side_of(caller, to, &to_shape);
  struct kpar_side source = side_of(caller, from, &from_shape);
  size_t bytes = bytes_of(to_shape, to_element);
  kpar_hook_begin_copy(destination, source, bytes, KPAR_COPY_CALL);
  if (bytes && !kpar_strided_copy(strided_of(destination, &to_shape),
                                  strided_of(source, &from_shape), to_element))
    kpar_fail("%s: out of host memory to rearrange the %zu bytes of view \"%s\"", caller, bytes,
              source.label);
  kpar_hook_end_copy();
}

void kpar_view_set_all(void *data, struct kpar_view_shape shape, const void *value,
                       size_t element) {
  const char *caller = "kpar_view_fill";
  kpar_start(caller);
  struct kpar_side destination = side_of(caller, data, &shape);
  size_t bytes = bytes_of(shape, element);
  kpar_hook_begin_copy(destination, (struct kpar_side){KPAR_HOST, "Scalar", value}, bytes,
                       KPAR_COPY_FILL);
  if (bytes) kpar_strided_fill(strided_of(destination, &shape), value, element);
  kpar_hook_end_copy();
}
