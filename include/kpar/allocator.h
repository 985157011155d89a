/* How the runtime stands in front of an allocator that is linked into the program. Not for users.
 *
 * The loader looks in the program first, so such an allocator would hide the runtime's malloc. So
 * kparcc links with --wrap for each function that it defines, and adds this file, compiled with
 * -DKPAR_WRAPPED='WRAP(malloc) WRAP(free) ...'. The program's calls then go to the runtime. So do
 * those of libraries, since the functions are hidden. The runtime passes them on. */
#ifndef KPAR_ALLOCATOR_H
#define KPAR_ALLOCATOR_H

#include <stddef.h>

/* X(result, name, parameters, arguments). Every C library has these. */
#define KPAR_BASIC_ALLOCATOR_FUNCTIONS(X)                                                          \
  X(void *, malloc, (size_t a), (a))                                                               \
  X(void *, calloc, (size_t a, size_t b), (a, b))                                                  \
  X(void *, realloc, (void *a, size_t b), (a, b))                                                  \
  X(int, posix_memalign, (void **a, size_t b, size_t c), (a, b, c))                                \
  X(void *, memalign, (size_t a, size_t b), (a, b))                                                \
  X(void *, aligned_alloc, (size_t a, size_t b), (a, b))                                           \
  X(void *, valloc, (size_t a), (a))                                                               \
  X(void *, pvalloc, (size_t a), (a))                                                              \
  X(size_t, malloc_usable_size, (void *a), (a))                                                    \
  X(void, free, (void *a), (a))

/* The runtime makes the others out of those. */
#define KPAR_ALLOCATOR_FUNCTIONS(X)                                                                \
  KPAR_BASIC_ALLOCATOR_FUNCTIONS(X)                                                                \
  X(void *, reallocarray, (void *a, size_t b, size_t c), (a, b, c))                                \
  X(void, free_sized, (void *a, size_t b), (a, b))                                                 \
  X(void, free_aligned_sized, (void *a, size_t b, size_t c), (a, b, c))

/* NOLINTBEGIN(bugprone-macro-parentheses): these declare */
#define KPAR_ALLOCATOR_MEMBER(result, name, parameters, arguments) result(*name) parameters;
struct kpar_allocator {
  KPAR_ALLOCATOR_FUNCTIONS(KPAR_ALLOCATOR_MEMBER)
};

/* The runtime's functions. */
const struct kpar_allocator *kpar_tracking_allocator(void);

#ifdef KPAR_WRAPPED
#define KPAR_WRAPPER(result, name, parameters, arguments)                                          \
  static inline result kpar_wrap_##name parameters {                                               \
    return kpar_tracking_allocator()->name arguments;                                              \
  }
KPAR_ALLOCATOR_FUNCTIONS(KPAR_WRAPPER)

#define WRAP(name)                                                                                 \
  __attribute__((visibility("hidden"))) __typeof__(kpar_wrap_##name) __real_##name,                \
      __wrap_##name __attribute__((alias("kpar_wrap_" #name)));
KPAR_WRAPPED
#undef WRAP

#define WRAP(name) .name = __real_##name,
const struct kpar_allocator kpar_own_allocator = {KPAR_WRAPPED};
#endif
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
