/* Starting the runtime, which any entry point may have to do. */
#ifndef KPAR_API_LIFE_H
#define KPAR_API_LIFE_H

#include "core/state.h"

/* Starts the runtime if need be. After kpar_finalize it is an error that names `caller`. On the
 * thread that is starting or finalizing the runtime it returns at once, so tools may call back. */
void kpar_start(const char *caller);

static inline void kpar_ensure_started(const char *caller) {
  if (__builtin_expect(atomic_load_explicit(&kpar_phase, memory_order_acquire) != KPAR_RUNNING, 0))
    kpar_start(caller);
}

/* Heap blocks must be learned before the runtime starts, so this errs on the side of learning them.
 */
void kpar_track_heap_if_needed(void);

#endif
