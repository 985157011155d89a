/* The CUDA driver's functions that use the host's memory, or use or destroy the device's.
 *
 * A fault inside the driver could not be served, since that takes the driver too. A program may
 * link these functions. CUDA's runtime asks for them by name instead, and there are several of each
 * name, so it is given a wrapper from a pool, which is bound to the function that the driver has
 * chosen.
 *
 * Whatever starts or awaits work on the device may concern an object whose device address the
 * program has. So each side gets the other's changes to those, before and after. */
#include "coherence/exports.h"
#include "wrappers/wrappers.h"

#include <fnmatch.h>
#include <pthread.h>

/* Told apart by their addresses. */
static const char special[3] = "";
#define RESETS (special + 0)
#define FINDS (special + 1)
#define UNFOLLOWED (special + 2)

static const struct {
  const char *pattern, *uses;
} functions[] = {{"cuMemcpy*Batch*", UNFOLLOWED},
                 {"cuMemcpy[23]D*", "n"},
                 {"cuMemcpyHtoA*", "..r"},
                 {"cuMemcpyAtoH*", "b"},
                 {"cuMemcpy[AD]to[AD]*", ""},
                 {"cuMemcpyPeer*", ""},
                 {"cuMemcpy*", "xr"},
                 {"cuMemset*", ""},
                 {"cuLaunch*Kernel*", ""},
                 {"cuGraphLaunch*", ""},
                 {"cu[CES]*Synchronize*", ""},
                 {"cu[ES]*Query*", ""},
                 {"cuMemHostRegister*", "k"},
                 {"cuDevicePrimaryCtxReset*", RESETS},
                 {"cuGetProcAddress*", FINDS}};

/* cuLaunchKernel has eleven. */
#define PARAMETERS KPAR_PARAMETERS, long g, long h, long i, long j, long k
#define ARGUMENTS KPAR_ARGUMENTS, g, h, i, j, k

static long forward(PARAMETERS, struct kpar_wrapped *wrapped) {
  const char *uses = kpar_intercepts() ? wrapped->uses : "";
  if (uses == RESETS) kpar_residence_withdraw();
  if (uses == UNFOLLOWED)
    kpar_residence_stop("the program calls cuMemcpyBatchAsync, which kpar cannot follow; copy the "
                        "buffers one by one");
  if (*uses) return kpar_call_lending(KPAR_ARGUMENTS, wrapped);
  long result = kpar_next(wrapped)(ARGUMENTS);
  void **found = kpar_pointer((uintptr_t)b);
  if (uses == FINDS && !(int)result)
    *found = kpar_wrap_driver_function(kpar_pointer((uintptr_t)a), *found);
  return result;
}

__attribute__((noinline)) static long call(PARAMETERS, struct kpar_wrapped *wrapped) {
  const bool settles =
      kpar_any_exported && kpar_intercepts() && wrapped->uses != RESETS && wrapped->uses != FINDS;
  if (settles) kpar_residence_settle();
  long result = forward(ARGUMENTS, wrapped);
  if (settles) kpar_residence_settle();
  return result;
}

#define WRAP(name, uses)                                                                           \
  KPAR_WRAPPER(, name, uses, PARAMETERS) { return call(ARGUMENTS, &name##_entry); }

/* clang-format off */
WRAP(cuMemcpy, "xr") WRAP(cuMemcpyAsync, "xr") WRAP(cuMemcpyHtoD_v2, "xr")
WRAP(cuMemcpyDtoH_v2, "xr") WRAP(cuMemcpyHtoDAsync_v2, "xr") WRAP(cuMemcpyDtoHAsync_v2, "xr")
WRAP(cuMemcpy2D_v2, "n") WRAP(cuMemcpy2DAsync_v2, "n") WRAP(cuMemcpy3D_v2, "n")
WRAP(cuMemcpy3DAsync_v2, "n") WRAP(cuMemHostRegister_v2, "k")
WRAP(cuDevicePrimaryCtxReset_v2, RESETS) WRAP(cuGetProcAddress_v2, FINDS)
WRAP(cuLaunchKernel, "") WRAP(cuLaunchKernelEx, "") WRAP(cuGraphLaunch, "") WRAP(cuCtxSynchronize, "")
WRAP(cuStreamSynchronize, "") WRAP(cuEventSynchronize, "")

#define EIGHT(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define SIXTY_FOUR(X, n) EIGHT(X, n##0) EIGHT(X, n##1) EIGHT(X, n##2) EIGHT(X, n##3) \
                         EIGHT(X, n##4) EIGHT(X, n##5) EIGHT(X, n##6) EIGHT(X, n##7)
#define POOL(X) SIXTY_FOUR(X, 00) SIXTY_FOUR(X, 01) SIXTY_FOUR(X, 02)
    /* clang-format on */

    enum {
      POOL_SIZE = 192
    };
static struct kpar_wrapped bound[POOL_SIZE];

#define DEFINE(number)                                                                             \
  static long pooled_##number(PARAMETERS) { return call(ARGUMENTS, &bound[number]); }
POOL(DEFINE)

#define LIST(number) pooled_##number,
static long (*const pool[POOL_SIZE])(PARAMETERS) = {POOL(LIST)};

static const char *uses_of(const char *name) {
  for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
    if (!fnmatch(functions[i].pattern, name, 0)) return functions[i].uses;
  return NULL;
}

void *kpar_wrap_driver_function(const char *name, void *function) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  kpar_function *next = __extension__(kpar_function *) function;
  const char *uses = function ? uses_of(name) : NULL;
  if (!uses) return function;
  size_t slot = 0;
  pthread_mutex_lock(&lock);
  while (slot < POOL_SIZE && bound[slot].next && bound[slot].next != next) slot++;
  if (slot < POOL_SIZE) bound[slot].uses = uses, bound[slot].next = next;
  pthread_mutex_unlock(&lock);
  if (slot < POOL_SIZE) return __extension__(void *) pool[slot];
  kpar_residence_stop("the program uses more versions of the CUDA driver's copies than kpar can "
                      "follow; build all of it with one toolkit");
  return function;
}
