/* Views: typed arrays whose rank is known at run time. Include <kpar.h> for them.
 *
 * These are macros, so that they serve any element type. They may evaluate a view argument, and the
 * `d` of an extent or stride, more than once; everything else once. What kernels may use is plain C
 * that names the view's members one by one, so a launch passes only those that the kernel reads. */
#ifndef KPAR_VIEW_H
#define KPAR_VIEW_H

#include <stddef.h>

#define KPAR_MAX_RANK 8

#define KPAR_LAYOUT_RIGHT 0x000
#define KPAR_LAYOUT_LEFT 0x100
#define KPAR_LAYOUT_AUTO 0x200

#define KPAR_VIEW(T)                                                                               \
  struct {                                                                                         \
    T *data;                                                                                       \
    struct kpar_view_shape shape;                                                                  \
  }

/* In host code and in kernels. */

/* KPAR_AT(v, i, j, ...) */
#define KPAR_AT(...) KPAR_VIEW_JOIN(KPAR_AT_, KPAR_VIEW_COUNT(__VA_ARGS__))(__VA_ARGS__)

#define kpar_view_rank(v) ((v).shape.rank + 0)
#define kpar_view_extent(v, d) ((size_t)(d) < KPAR_MAX_RANK ? (v).shape.extent[(d) & 7] : 1)
#define kpar_view_stride(v, d) ((size_t)(d) < KPAR_MAX_RANK ? (v).shape.stride[(d) & 7] : 0)
#define kpar_view_size(v)                                                                          \
  ((v).shape.extent[0] * (v).shape.extent[1] * (v).shape.extent[2] * (v).shape.extent[3] *         \
   (v).shape.extent[4] * (v).shape.extent[5] * (v).shape.extent[6] * (v).shape.extent[7])

/* kpar_view_bytes(T, n0, n1, ...) */
#define kpar_view_bytes(...) KPAR_VIEW_PADDED(KPAR_VIEW_BYTES, 1, 0, __VA_ARGS__)

/* kpar_view_wrap(&v, pointer, n0, n1, ...) */
#define kpar_view_wrap(view, ...) KPAR_VIEW_PADDED(KPAR_VIEW_WRAP, 1, view, __VA_ARGS__)

/* kpar_view_slice(&s, v, KPAR_ALL, KPAR_SUB(first, end), KPAR_INDEX(i), ...) */
#define kpar_view_slice(slice, ...) KPAR_VIEW_PADDED(KPAR_VIEW_SLICE, KPAR_ALL, slice, __VA_ARGS__)
#define KPAR_ALL kpar_view_range_of(KPAR_RANGE_ALL, 0, 0)
#define KPAR_SUB(first, end) kpar_view_range_of(KPAR_RANGE_SUB, (long)(first), (long)(end))
#define KPAR_INDEX(i) kpar_view_range_of(KPAR_RANGE_INDEX, (long)(i), 0)

/* In host code only. */

/* kpar_view_alloc(&v, flags, label, n0, n1, ...) */
#define kpar_view_alloc(view, flags, ...)                                                          \
  KPAR_VIEW_PADDED(KPAR_VIEW_ALLOC, 1, (view, flags), __VA_ARGS__)

#define kpar_view_mirror(mirror, v)                                                                \
  kpar_view_create_mirror(mirror, sizeof *(mirror)->data, (v).shape, sizeof *(v).data)

#define kpar_deep_copy(to, from)                                                                   \
  kpar_view_copy((to).data, (to).shape, sizeof *(to).data, (from).data, (from).shape,              \
                 sizeof *(from).data)

#define kpar_view_fill(v, ...)                                                                     \
  __extension__({                                                                                  \
    __typeof__(*(v).data) kpar_fill_value = __VA_ARGS__;                                           \
    kpar_view_set_all((v).data, (v).shape, &kpar_fill_value, sizeof kpar_fill_value);              \
  })

#define kpar_view_label(v) ((v).shape.label ? (v).shape.label : "")
#define kpar_view_free(view) kpar_view_destroy(((void)sizeof((view)->shape), (view)))

#include <kpar/view_parts.h>

#endif
