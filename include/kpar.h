/* The kpar runtime, for C99 and later and for C++. Link with -lkpar. Every call is thread-safe.
 *
 * A program that uses only directives does not need this header. */
#ifndef KPAR_H
#define KPAR_H

#include <stddef.h>

#ifdef __KPAR__
#define KPAR_HAVE_PRAGMA_UNROLL 1
#define KPAR_HAVE_PRAGMA_IVDEP 1
#define KPAR_HAVE_PRAGMA_VECTOR 1
#define KPAR_HAVE_PRAGMA_LOOPCOUNT 1
#define KPAR_HAVE_PRAGMA_SIMD 1
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Optional; both may be null. Takes the --kpar-* and --kokkos-tools-* arguments out of argv. */
void kpar_initialize(int *argc, char **argv);

/* Optional; runs at exit otherwise. Freeing afterwards is harmless. */
void kpar_finalize(void);

/* Waits for all kernels. */
void kpar_fence(void);

/* "serial", "openmp" or "cuda". */
const char *kpar_backend_name(void);

/* The handler sees the message of a fatal error first. If it returns, the message is printed and
 * the program exits with status 1. Null removes it. */
void kpar_set_error_handler(void (*handler)(const char *message));

/* Spaces and their options use the low 8 bits of a flag word; view layouts use the bits above. */
enum {
  KPAR_HOST = 0,
  KPAR_DEVICE = 1, /* where kernels run: host memory on the host backends */
  KPAR_PINNED = 2, /* host memory that a GPU reaches directly */
  KPAR_UNINITIALIZED = 0x80
};

/* Zeroed unless KPAR_UNINITIALIZED is given, and aligned to 64 bytes or more. Returns null when out
 * of memory. The label is copied, and may be null. */
void *kpar_alloc(int space, const char *label, size_t bytes);

/* Null is fine. A second free, or a pointer from elsewhere, is an error. */
void kpar_free(void *p);

/* Between any two memories; complete on return. */
void kpar_copy(void *dst, const void *src, size_t bytes);

/* The address of the device's copy of `p`, if a kernel has left it there or a data directive names
 * it. That copy then stays. For anything else, and on the host backends, it is `p` itself. Waits
 * for all kernels. */
void *kpar_device_pointer(const void *p);

/* The cudaStream_t on which kernels run; null on the host backends. */
void *kpar_cuda_stream(void);

#ifdef __cplusplus
}
#endif

#include "kpar/tools.h"
#include "kpar/tuning.h"
#include "kpar/view.h"

#endif
