/* What the core of the runtime offers to its tools and views. No tool hears of these calls. */
#ifndef KPAR_RUNTIME_H
#define KPAR_RUNTIME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Starts the runtime if need be. After kpar_finalize it is an error that names `caller`. On the
 * thread that is starting or finalizing the runtime it returns at once, so tools may call back. */
void kpar_start(const char *caller);

/* Whether kpar_finalize has completed. */
bool kpar_finalized(void);

/* The rest needs a runtime whose backend is chosen, which it is before the tools start. */
bool kpar_on_gpu(void);

/* The Kokkos device id of the backend; with `on_host`, of the one that runs host kernels. */
uint32_t kpar_device_id(bool on_host);

/* The model of the GPU or the CPU. */
const char *kpar_hardware_name(void);

/* Waits for all kernels. */
void kpar_quiet_fence(void);

struct kpar_place {
  int space;         /* KPAR_HOST, KPAR_DEVICE or KPAR_PINNED; KPAR_DEVICE only on a GPU */
  const char *label; /* empty unless from kpar_alloc; valid until the memory is freed */
  const void *base;  /* of the kpar_alloc block; else null */
  size_t bytes;
};
struct kpar_place kpar_place_of(const void *p);

/* "Host", or the backend's own, such as "Cuda". */
const char *kpar_space_name(int space);

/* Between any two memories, after all kernels so far; complete on return. The second form copies
 * `rows` runs of `bytes`, whose starts lie a pitch apart. A pitch is `bytes` or more. */
void kpar_quiet_copy(void *dst, const void *src, size_t bytes);
void kpar_quiet_copy_rows(void *dst, size_t dst_pitch, const void *src, size_t src_pitch,
                          size_t bytes, size_t rows);

/* A mark is a moment in the GPU's queue of work. Recording gives null on the host backends. */
struct kpar_mark;
struct kpar_mark *kpar_mark_record(void);
bool kpar_mark_reached(struct kpar_mark *mark);
double kpar_mark_seconds(struct kpar_mark *from, struct kpar_mark *to); /* waits for both */
void kpar_mark_recycle(struct kpar_mark *mark);

#endif
