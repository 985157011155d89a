/* What the macros of view.h expand to. Not for users. */
#ifndef KPAR_VIEW_PARTS_H
#define KPAR_VIEW_PARTS_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Past the rank, extents are 1 and strides 0. Strides count elements. */
struct kpar_view_shape {
  long extent[8];
  long stride[8];
  const char *label; /* lives as long as the allocation; null for wrapped memory */
  int rank;
  int owner; /* made by kpar_view_alloc or kpar_view_mirror */
};

/* `view` points to a KPAR_VIEW of any type. */
void kpar_view_create(void *view, size_t element, int flags, const char *label, int rank, long n0,
                      long n1, long n2, long n3, long n4, long n5, long n6, long n7);
void kpar_view_create_mirror(void *view, size_t element, struct kpar_view_shape model,
                             size_t model_element);
void kpar_view_destroy(void *view);
void kpar_view_copy(void *to, struct kpar_view_shape to_shape, size_t to_element, const void *from,
                    struct kpar_view_shape from_shape, size_t from_element);
void kpar_view_set_all(void *data, struct kpar_view_shape shape, const void *value, size_t element);

/* In a kernel on a GPU, the translator turns this into the device's error report. */
void kpar_view_fail(const char *format, ...)
    __attribute__((__noreturn__, __cold__, __format__(__printf__, 1, 2)));

/* Argument lists. Each has a leading argument, since C99 wants at least one for the dots. */

#define KPAR_VIEW_JOIN(a, b) KPAR_VIEW_PASTE(a, b)
#define KPAR_VIEW_PASTE(a, b) a##b
#define KPAR_VIEW_FIRST(a, b) a
#define KPAR_VIEW_SECOND(a, b) b
#define KPAR_VIEW_PICK(lead, a, b, c, d, e, f, g, h, i, j, k, l, count, ...) count
#define KPAR_VIEW_COUNT(...)                                                                       \
  KPAR_VIEW_PICK(__VA_ARGS__, kpar_rank_above_8, kpar_rank_above_8, kpar_rank_above_8,             \
                 kpar_rank_above_8, 8, 7, 6, 5, 4, 3, 2, 1, 0, ~)
/* Calls macro(context, count, lead, the eight arguments, more padding). */
#define KPAR_VIEW_PADDED(macro, pad, context, ...)                                                 \
  macro(context, KPAR_VIEW_COUNT(__VA_ARGS__), __VA_ARGS__, pad, pad, pad, pad, pad, pad, pad,     \
        pad, pad)
#define KPAR_VIEW_LONGS(a, b, c, d, e, f, g, h, ...)                                               \
  (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f), (long)(g), (long)(h)

#define KPAR_VIEW_BYTES(unused, rank, T, a, b, c, d, e, f, g, h, ...)                              \
  (sizeof(T) * (size_t)(a) * (size_t)(b) * (size_t)(c) * (size_t)(d) * (size_t)(e) * (size_t)(f) * \
       (size_t)(g) * (size_t)(h) +                                                                 \
   (size_t)0 * (rank))
#define KPAR_VIEW_ALLOC(pair, rank, label, ...)                                                    \
  kpar_view_create(KPAR_VIEW_FIRST pair, sizeof *(KPAR_VIEW_FIRST pair)->data,                     \
                   KPAR_VIEW_SECOND pair, label, rank, KPAR_VIEW_LONGS(__VA_ARGS__))
#define KPAR_VIEW_WRAP(view, rank, pointer, ...)                                                   \
  ((void)((view)->data = (pointer)),                                                               \
   (void)((view)->shape = kpar_view_dense(__FILE__, __LINE__, sizeof *(view)->data, rank,          \
                                          KPAR_VIEW_LONGS(__VA_ARGS__))))
#define KPAR_VIEW_SLICE(slice, count, v, a, b, c, d, e, f, g, h, ...)                              \
  ((void)((slice)->data = (v).data + kpar_view_cut(__FILE__, __LINE__, &(slice)->shape, (v).shape, \
                                                   count, a, b, c, d, e, f, g, h)))

/* A kernel that names a label has it sent with every launch, so only checked code does. */
#ifdef __KPAR_CHECK__
#define KPAR_VIEW_FAIL(file, line, label, format, ...)                                             \
  kpar_view_fail("%s:%d: " format " (view \"%s\")", file, line, __VA_ARGS__, (label) ? (label) : "")
#else
#define KPAR_VIEW_FAIL(file, line, label, format, ...)                                             \
  kpar_view_fail("%s:%d: " format, file, line, __VA_ARGS__)
#endif

/* Inlined always, so that constant ranks and kinds fold away and no shape stays in memory. */
#define KPAR_VIEW_INLINE static __inline__ __attribute__((__always_inline__, __unused__))

/* Elements. */

#ifdef __KPAR_CHECK__
KPAR_VIEW_INLINE void kpar_view_check_rank(const char *file, int line, const char *label, int rank,
                                           int count) {
  if (count != rank) KPAR_VIEW_FAIL(file, line, label, "%d indices for rank %d", count, rank);
}

KPAR_VIEW_INLINE long kpar_view_check_index(const char *file, int line, const char *label, int d,
                                            long index, long extent) {
  if (index < 0 || index >= extent)
    KPAR_VIEW_FAIL(file, line, label, "index %ld is outside dimension %d, of extent %ld", index, d,
                   extent);
  return index;
}

#define KPAR_VIEW_ELEMENT(v, count, offset)                                                        \
  ((v).data[(kpar_view_check_rank(__FILE__, __LINE__, (v).shape.label, (v).shape.rank, count),     \
             offset)])
#define KPAR_VIEW_TERM(v, d, i)                                                                    \
  kpar_view_check_index(__FILE__, __LINE__, (v).shape.label, d, (long)(i), (v).shape.extent[d]) *  \
      (v).shape.stride[d]
#else
#define KPAR_VIEW_ELEMENT(v, count, offset) ((v).data[offset])
#define KPAR_VIEW_TERM(v, d, i) ((long)(i) * (v).shape.stride[d])
#endif

#define KPAR_OFFSET_1(v, a) KPAR_VIEW_TERM(v, 0, a)
#define KPAR_OFFSET_2(v, a, b) KPAR_OFFSET_1(v, a) + KPAR_VIEW_TERM(v, 1, b)
#define KPAR_OFFSET_3(v, a, b, c) KPAR_OFFSET_2(v, a, b) + KPAR_VIEW_TERM(v, 2, c)
#define KPAR_OFFSET_4(v, a, b, c, d) KPAR_OFFSET_3(v, a, b, c) + KPAR_VIEW_TERM(v, 3, d)
#define KPAR_OFFSET_5(v, a, b, c, d, e) KPAR_OFFSET_4(v, a, b, c, d) + KPAR_VIEW_TERM(v, 4, e)
#define KPAR_OFFSET_6(v, a, b, c, d, e, f) KPAR_OFFSET_5(v, a, b, c, d, e) + KPAR_VIEW_TERM(v, 5, f)
#define KPAR_OFFSET_7(v, a, b, c, d, e, f, g)                                                      \
  KPAR_OFFSET_6(v, a, b, c, d, e, f) + KPAR_VIEW_TERM(v, 6, g)
#define KPAR_OFFSET_8(v, a, b, c, d, e, f, g, h)                                                   \
  KPAR_OFFSET_7(v, a, b, c, d, e, f, g) + KPAR_VIEW_TERM(v, 7, h)

#define KPAR_AT_0(v) KPAR_VIEW_ELEMENT(v, 0, 0)
#define KPAR_AT_1(v, a) KPAR_VIEW_ELEMENT(v, 1, KPAR_OFFSET_1(v, a))
#define KPAR_AT_2(v, a, b) KPAR_VIEW_ELEMENT(v, 2, KPAR_OFFSET_2(v, a, b))
#define KPAR_AT_3(v, a, b, c) KPAR_VIEW_ELEMENT(v, 3, KPAR_OFFSET_3(v, a, b, c))
#define KPAR_AT_4(v, a, b, c, d) KPAR_VIEW_ELEMENT(v, 4, KPAR_OFFSET_4(v, a, b, c, d))
#define KPAR_AT_5(v, a, b, c, d, e) KPAR_VIEW_ELEMENT(v, 5, KPAR_OFFSET_5(v, a, b, c, d, e))
#define KPAR_AT_6(v, a, b, c, d, e, f) KPAR_VIEW_ELEMENT(v, 6, KPAR_OFFSET_6(v, a, b, c, d, e, f))
#define KPAR_AT_7(v, a, b, c, d, e, f, g)                                                          \
  KPAR_VIEW_ELEMENT(v, 7, KPAR_OFFSET_7(v, a, b, c, d, e, f, g))
#define KPAR_AT_8(v, a, b, c, d, e, f, g, h)                                                       \
  KPAR_VIEW_ELEMENT(v, 8, KPAR_OFFSET_8(v, a, b, c, d, e, f, g, h))
#define KPAR_AT_kpar_rank_above_8(...) kpar_rank_above_8

/* Wrapping. */

/* Lays dimension d out next. The span is kept as a double too, where it cannot wrap round. */
KPAR_VIEW_INLINE void kpar_view_extend(const char *file, int line, struct kpar_view_shape *shape,
                                       int d, long extent, unsigned long *span, double *bytes) {
  if (extent < 0)
    kpar_view_fail("%s:%d: extent %d of a wrapped view is negative (%ld)", file, line, d, extent);
  shape->extent[d] = extent;
  shape->stride[d] = d < shape->rank ? (long)*span : 0;
  if (extent > 1) {
    *span *= (unsigned long)extent;
    *bytes *= (double)extent;
  }
}

KPAR_VIEW_INLINE struct kpar_view_shape kpar_view_dense(const char *file, int line, size_t element,
                                                        int rank, long n0, long n1, long n2,
                                                        long n3, long n4, long n5, long n6,
                                                        long n7) {
  struct kpar_view_shape shape;
  unsigned long span = 1;
  double bytes = (double)element;
  shape.label = NULL;
  shape.rank = rank;
  shape.owner = 0;
  kpar_view_extend(file, line, &shape, 7, n7, &span, &bytes);
  kpar_view_extend(file, line, &shape, 6, n6, &span, &bytes);
  kpar_view_extend(file, line, &shape, 5, n5, &span, &bytes);
  kpar_view_extend(file, line, &shape, 4, n4, &span, &bytes);
  kpar_view_extend(file, line, &shape, 3, n3, &span, &bytes);
  kpar_view_extend(file, line, &shape, 2, n2, &span, &bytes);
  kpar_view_extend(file, line, &shape, 1, n1, &span, &bytes);
  kpar_view_extend(file, line, &shape, 0, n0, &span, &bytes);
  if (bytes >= (double)__LONG_MAX__)
    kpar_view_fail("%s:%d: the size of a wrapped view overflows", file, line);
  return shape;
}

/* Slicing. */

enum { KPAR_RANGE_ALL, KPAR_RANGE_SUB, KPAR_RANGE_INDEX };

struct kpar_view_range {
  int kind;
  long first, end;
};

KPAR_VIEW_INLINE struct kpar_view_range kpar_view_range_of(int kind, long first, long end) {
  struct kpar_view_range range;
  range.kind = kind;
  range.first = first;
  range.end = end;
  return range;
}

/* Appends what `range` keeps of dimension d to `slice`, and returns the offset of its start. The
 * slice has no more than d dimensions yet, so its own dimension d is free to be reset first. */
KPAR_VIEW_INLINE long kpar_view_keep(const char *file, int line, struct kpar_view_shape *slice,
                                     const struct kpar_view_shape *whole, int count, int d,
                                     struct kpar_view_range range) {
  long extent = whole->extent[d];
  long end = range.kind == KPAR_RANGE_ALL ? extent : range.end;
  slice->extent[d] = 1;
  slice->stride[d] = 0;
  if (d >= count) return 0;
  if (range.kind == KPAR_RANGE_INDEX) {
    if (range.first < 0 || range.first >= extent)
      KPAR_VIEW_FAIL(file, line, whole->label,
                     "slice index %ld is outside dimension %d, of extent %ld", range.first, d,
                     extent);
  } else {
    if (range.kind == KPAR_RANGE_SUB && (range.first < 0 || range.first > end || end > extent))
      KPAR_VIEW_FAIL(file, line, whole->label,
                     "slice [%ld, %ld) is not within dimension %d, of extent %ld", range.first, end,
                     d, extent);
    slice->extent[slice->rank] = end - range.first;
    slice->stride[slice->rank] = whole->stride[d];
    slice->rank++;
  }
  return range.first * whole->stride[d];
}

KPAR_VIEW_INLINE long kpar_view_cut(const char *file, int line, struct kpar_view_shape *slice,
                                    struct kpar_view_shape whole, int count,
                                    struct kpar_view_range r0, struct kpar_view_range r1,
                                    struct kpar_view_range r2, struct kpar_view_range r3,
                                    struct kpar_view_range r4, struct kpar_view_range r5,
                                    struct kpar_view_range r6, struct kpar_view_range r7) {
  long offset = 0;
  if (count != whole.rank)
    KPAR_VIEW_FAIL(file, line, whole.label, "a slice with %d ranges for rank %d", count,
                   whole.rank);
  slice->label = whole.label;
  slice->rank = 0;
  slice->owner = 0;
  offset += kpar_view_keep(file, line, slice, &whole, count, 0, r0);
  offset += kpar_view_keep(file, line, slice, &whole, count, 1, r1);
  offset += kpar_view_keep(file, line, slice, &whole, count, 2, r2);
  offset += kpar_view_keep(file, line, slice, &whole, count, 3, r3);
  offset += kpar_view_keep(file, line, slice, &whole, count, 4, r4);
  offset += kpar_view_keep(file, line, slice, &whole, count, 5, r5);
  offset += kpar_view_keep(file, line, slice, &whole, count, 6, r6);
  offset += kpar_view_keep(file, line, slice, &whole, count, 7, r7);
  return offset;
}

#ifdef __cplusplus
}
#endif

#endif
