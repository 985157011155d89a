/* The one GPU that the runtime uses, from its opening to its close. Thread-safe. */
#ifndef KPAR_GPU_SESSION_H
#define KPAR_GPU_SESSION_H

#include "core/busy.h"
#include "core/device.h"

#include <stdatomic.h>

struct kpar_gpu {
  const struct kpar_device *driver;
  unsigned ordinal;
  struct kpar_device_info info;
  atomic_uint resets; /* what was made before the latest is gone */
  atomic_bool in_use; /* kpar has put something on this device */
  atomic_bool
      has_foreign_memory;      /* a kernel was handed some that the program got from the driver */
  atomic_bool stream_is_known; /* to the program, which may queue work of its own */
  atomic_ulong launches;
};

extern struct kpar_gpu kpar_gpu __attribute__((visibility("hidden")));

/* A launch that this thread saw finish, with all before it, if it has queued nothing since. */
extern _Thread_local unsigned long kpar_gpu_finished;

/* Or says why not. */
bool kpar_gpu_open(const struct kpar_device *driver, char *why, size_t size);

/* It is not to be used again; releasing its memory does nothing from now on. */
void kpar_gpu_close(const char *why);

/* Closes it after a fault. This thread is to end the program; others stop when they next need it.
 */
void kpar_gpu_lose(void);
void kpar_gpu_yield_to_fault(void);

/* Between a reset and the next use it is neither. */
bool kpar_gpu_is_open(void);
bool kpar_gpu_is_closed(void);

void kpar_gpu_notice_reset(void);

typedef void *kpar_gpu_context;

/* Makes kpar's context current until the end of the block. An error once the GPU is closed. */
#define KPAR_GPU_ENTER()                                                                           \
  __attribute__((cleanup(kpar_gpu_leave), unused)) kpar_gpu_context outer_context = kpar_gpu_enter()

/* Returns the context to restore, or null. */
kpar_gpu_context kpar_gpu_enter(void);

static inline void kpar_gpu_leave(const kpar_gpu_context *outer_context) {
  if (*outer_context) kpar_gpu.driver->select(*outer_context);
  kpar_allow_cancellation();
  kpar_busy_end();
}

/* Of the device's heap, for the variable-size arrays of called functions. */
enum { KPAR_HEAP_BYTES = 512 << 20 };

/* If any loaded module needs it. CUDA asks for this before any code is loaded. */
void kpar_gpu_reserve_heap_early(void);

#endif
