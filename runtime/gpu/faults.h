/* Waiting and checking. A driver call that fails may be the first sign of an earlier kernel's
 * fault. Thread-safe. */
#ifndef KPAR_GPU_FAULTS_H
#define KPAR_GPU_FAULTS_H

#include "gpu/session.h"

_Noreturn void kpar_gpu_fail(kpar_status status, const char *doing) __attribute__((cold));

static inline void kpar_gpu_check(kpar_status status, const char *doing) {
  if (status) kpar_gpu_fail(status, doing);
}

/* The first few pointers of a launch that belong to no object. */
enum { KPAR_MAX_STRAYS = 4 };
struct kpar_strays {
  struct kpar_stray {
    const char *text;
    uintptr_t value;
  } items[KPAR_MAX_STRAYS];
  unsigned count;
};

/* Notes a kernel that has been queued, for such a message. */
void kpar_suspect_add(const struct kpar_launch *launch, const struct kpar_strays *strays);

/* Read before a wait, and handed back after it: the kernels so far have run without fault. */
unsigned long kpar_suspects_now(void);
void kpar_suspects_clear(unsigned long until);

/* Waits for all work so far. */
void kpar_gpu_wait(void);

/* The stream, for the program to queue work of its own. */
void *kpar_gpu_stream(void);

#endif
