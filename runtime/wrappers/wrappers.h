/* Stands in front of the functions that use memory without faulting on it: a system call on a
 * guarded page would just fail. The loader finds libkpar.so before the C library, MPI and CUDA.
 *
 * A wrapper takes its arguments as so many integer registers, whatever their types, and passes on
 * more than the function has. That is harmless on x86-64 and on AArch64, and spares the runtime the
 * libraries' headers. Unless pages may be guarded, a wrapper only jumps to the function. */
#ifndef KPAR_WRAPPERS_WRAPPERS_H
#define KPAR_WRAPPERS_WRAPPERS_H

#include "coherence/residence.h"
#include "core/busy.h"
#include "core/state.h"

typedef long kpar_function(long first, ...);

struct kpar_wrapped {
  kpar_function *_Atomic next;
  const char *name;
  const char *uses; /* a letter for each argument; see buffers.c and mpi.c */
};

/* The function that the program would call without kpar. It is an error if there is none. */
kpar_function *kpar_find_next(struct kpar_wrapped *wrapped);

/* Null if no loaded file but the runtime defines it. */
void *kpar_find_function(const char *name);

static inline kpar_function *kpar_next(struct kpar_wrapped *wrapped) {
  kpar_function *next = atomic_load_explicit(&wrapped->next, memory_order_relaxed);
  return __builtin_expect(next != NULL, 1) ? next : kpar_find_next(wrapped);
}

static inline bool kpar_intercepts(void) {
  return atomic_load_explicit(&kpar_wrapping, memory_order_relaxed) && !kpar_busy;
}

/* Lends what the letters say, to the borrower `arguments`. */
void kpar_lend_arguments(const char *uses, const long *arguments);

/* Does that, calls the function, and ends the loans. */
long kpar_call_lending(long a, long b, long c, long d, long e, long f,
                       struct kpar_wrapped *wrapped);

/* The heap block or the static variable that holds the byte. */
bool kpar_find_buffer(uintptr_t address, struct kpar_extent *extent);

/* From the address to the end of its object, as far as that is known. */
struct kpar_extent kpar_rest_of_object(uintptr_t address);

/* Lends the extent until its object is freed. */
void kpar_keep(struct kpar_extent extent);

/* A wrapper for the CUDA driver's function of that name, or the function itself if it needs none.
 */
void *kpar_wrap_driver_function(const char *name, void *function);

static inline struct kpar_extent kpar_bytes_at(long start, size_t bytes) {
  return (struct kpar_extent){(uintptr_t)start,
                              (uintptr_t)start + kpar_min(bytes, ~(uintptr_t)start)};
}

#define KPAR_CALLER ((uintptr_t)__builtin_return_address(0))
#define KPAR_PARAMETERS long a, long b, long c, long d, long e, long f
#define KPAR_ARGUMENTS a, b, c, d, e, f

/* For a jump to a variadic function: all integer registers that may hold arguments. */
#ifdef __x86_64__
#define KPAR_REGISTER_PARAMETERS KPAR_PARAMETERS
#define KPAR_REGISTERS KPAR_ARGUMENTS
#else
#define KPAR_REGISTER_PARAMETERS KPAR_PARAMETERS, long g, long h
#define KPAR_REGISTERS KPAR_ARGUMENTS, g, h
#endif

/* The C library's functions are looked up when the runtime is loaded, since a signal handler may
 * call them first. Those of other libraries wait for their first call. */
#define KPAR_OF_LIBC __attribute__((section("kpar_wrapped"), used, aligned(8)))

/* Begins the definition of a wrapper, in which `name##_entry` describes the function. */
#define KPAR_WRAPPER(place, name, uses, ...)                                                       \
  place static struct kpar_wrapped name##_entry = {NULL, #name, uses};                             \
  __attribute__((visibility("default"))) long wrap_##name(__VA_ARGS__) __asm__(#name);             \
  long wrap_##name(__VA_ARGS__)

#define KPAR_LENDING_WRAPPER(place, name, uses)                                                    \
  KPAR_WRAPPER(place, name, uses, KPAR_PARAMETERS) {                                               \
    if (kpar_intercepts()) return kpar_call_lending(KPAR_ARGUMENTS, &name##_entry);                \
    return kpar_next(&name##_entry)(KPAR_ARGUMENTS);                                               \
  }

/* Does `action` and then jumps to the function, which so sees its real caller and stack. */
#define KPAR_BEFORE(name, action)                                                                  \
  KPAR_WRAPPER(KPAR_OF_LIBC, name, "", KPAR_REGISTER_PARAMETERS) {                                 \
    if (kpar_intercepts()) (action);                                                               \
    return kpar_next(&name##_entry)(KPAR_REGISTERS);                                               \
  }

#endif
