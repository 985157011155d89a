/* The state of the runtime as a whole. api/ changes it, and every layer may read it. */
#ifndef KPAR_CORE_STATE_H
#define KPAR_CORE_STATE_H

#include <stdatomic.h>
#include <stdbool.h>

/* Spares the paths that take nanoseconds a look-up of each variable's address. */
#pragma GCC visibility push(hidden)

enum kpar_phase {
  KPAR_UNSTARTED,
  KPAR_CHANGING, /* one thread is starting or finalizing the runtime */
  KPAR_RUNNING,
  KPAR_EXITING, /* the tools and the GPU are closed, but later exit handlers may use the host */
  KPAR_FINALIZED
};

extern _Atomic enum kpar_phase kpar_phase;

/* KPAR_CHECK is set. */
extern bool kpar_checking;

/* Data has a second copy: on a GPU, or under KPAR_CHECK in the host's own memory. */
extern bool kpar_separate_memory;

/* Pages may come to be guarded, so the wrappers of the C library have work to do. */
extern atomic_bool kpar_wrapping;

/* This is the child of a process that used a GPU, and it runs its kernels on the host. */
extern bool kpar_gpu_left_behind;

/* How many bodies of host kernels this thread is inside. */
extern _Thread_local unsigned kpar_worker_depth;

#pragma GCC visibility pop

static inline bool kpar_finalized(void) { return kpar_phase == KPAR_FINALIZED; }
static inline bool kpar_in_worker(void) { return kpar_worker_depth > 0; }

#endif
