/* What the parts of the CUDA backend share. */
#ifndef KPAR_CUDA_GPU_H
#define KPAR_CUDA_GPU_H

#include "backend.h"
#include "cuda/driver.h"
#include "cuda/plan.h"

#include <stdatomic.h>

/* context.c: the one device, its primary context, and the one stream that all work goes through. */
struct kpar_gpu {
  cu_context context;
  cu_stream stream;
  unsigned ordinal, major, minor;
  char name[128];
  struct kpar_limits limits; /* without a kernel's own */
  size_t max_pitch;
  atomic_uint resets; /* what was made before the latest is gone */
  atomic_bool in_use; /* kpar has put something on this device */
};

extern struct kpar_gpu kpar_gpu;

bool kpar_gpu_open(void (*lost)(void), char *why, size_t size);
void kpar_gpu_notice_reset(void);
void kpar_gpu_close(const char *why);

/* Makes kpar's context current until the end of the block. An error once the GPU is closed. */
#define KPAR_GPU_ENTER()                                                                           \
  __attribute__((cleanup(kpar_gpu_leave), unused)) cu_context outer_context = kpar_gpu_enter()

cu_context kpar_gpu_enter(void);

static inline void kpar_gpu_leave(const cu_context *previous) {
  if (*previous) kpar_cu.context_set(*previous);
}

/* Between a reset and the next use it is neither. */
bool kpar_gpu_is_open(void);
bool kpar_gpu_is_closed(void);

/* Another thread must not go on as if its kernels had run, nor hide the fault with an error. */
void kpar_gpu_yield_to_fault(void);

/* Closes it after a fault. This thread is to end the program; others stop when they next need it.
 */
void kpar_gpu_lose(void);

/* Waits for all work so far. */
void kpar_gpu_wait(void);

extern atomic_ulong kpar_gpu_launches;

/* A launch that this thread saw finish, with all before it, if it has queued nothing since. */
extern _Thread_local unsigned long kpar_gpu_finished;

/* faults.c: a call that fails may be the first sign of an earlier kernel's fault. */
_Noreturn void kpar_gpu_fail(cu_result result, const char *doing) __attribute__((cold));

static inline void kpar_gpu_check(cu_result result, const char *doing) {
  if (result) kpar_gpu_fail(result, doing);
}

/* Notes the launch and its frame's strays for such a message. */
void kpar_suspect_add(const struct kpar_launch *launch);

/* Read before a wait, and handed back after it: the kernels so far have run without fault. */
unsigned long kpar_suspects_now(void);
void kpar_suspects_clear(unsigned long until);

/* pool.c */
void *kpar_gpu_allocate(int space, size_t bytes);
void kpar_gpu_release(int space, void *memory, size_t bytes);

/* Gives idle memory back to the driver. Returns whether there was any. */
bool kpar_gpu_trim(void);

/* Pinned memory that is never freed. Running out is an error. */
void *kpar_gpu_pinned(size_t bytes);

/* staging.c */
void kpar_gpu_send(void *device, size_t bytes, kpar_chunk_handler *produce, void *context);
void kpar_gpu_fetch(const void *device, size_t bytes, kpar_chunk_handler *consume, void *context);

/* marks.c */
struct kpar_mark *kpar_gpu_record_mark(void);
bool kpar_gpu_mark_reached(struct kpar_mark *mark);
double kpar_gpu_mark_seconds(struct kpar_mark *from, struct kpar_mark *to);
void kpar_gpu_recycle_mark(struct kpar_mark *mark);

/* launch.c */
/* CUDA asks that the heap be sized before any module loads. */
void kpar_gpu_reserve_heap_early(void);

bool kpar_gpu_launch(struct kpar_launch *launch);

#endif
