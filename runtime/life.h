/* The state of the runtime, as its own core sees it. */
#ifndef KPAR_LIFE_H
#define KPAR_LIFE_H

#include "runtime.h"

#include <stdatomic.h>

enum kpar_phase {
  KPAR_UNSTARTED,
  KPAR_CHANGING, /* one thread is starting or finalizing the runtime */
  KPAR_RUNNING,
  KPAR_EXITING, /* the tools and the GPU are closed, but later exit handlers may use the host */
  KPAR_FINALIZED
};

extern _Atomic enum kpar_phase kpar_phase __attribute__((visibility("hidden")));

/* KPAR_CHECK is set. */
extern bool kpar_checking __attribute__((visibility("hidden")));

/* Kernels and data directives use a memory of their own: a GPU's, or the shadows of KPAR_CHECK. */
extern bool kpar_separate_memory __attribute__((visibility("hidden")));

/* This is the child of a process that used a GPU, and has taken to the host. */
extern bool kpar_gpu_left_behind __attribute__((visibility("hidden")));

static inline void kpar_ensure_started(const char *caller) {
  if (__builtin_expect(atomic_load_explicit(&kpar_phase, memory_order_acquire) != KPAR_RUNNING, 0))
    kpar_start(caller);
}

/* Whether the program has called exit. */
bool kpar_exiting(void);

/* A file with device code has been loaded. */
void kpar_expect_device_code(void);
bool kpar_has_device_code(void);

#endif
