/* What the rest of the runtime tells the tools. With no tool, each hook is one predictable branch.
 *
 * A hook takes the tools' lock, and may run a tool's or the program's callback, which may call kpar
 * again. The hooks of kernels and fences are called with no lock held. Those of transfers, of
 * device allocations and of device work may be called under the memory lock; a callback that then
 * starts a kernel or a data directive gets an error. No other lock may be held. Any other callback
 * that starts one takes the two locks in reverse, which is safe only while no other thread
 * launches.
 *
 * A begin and its end come from the same thread, and pairs nest. */
#ifndef KPAR_TOOLS_HOOKS_H
#define KPAR_TOOLS_HOOKS_H

#include <kpar/launch.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* An allocation, or one side of a copy. */
struct kpar_side {
  int space;         /* where it really is: KPAR_DEVICE and KPAR_PINNED only on a GPU */
  const char *label; /* may be null */
  const void *address;
};

enum kpar_copy_cause {
  KPAR_COPY_CALL,      /* kpar_copy or kpar_deep_copy */
  KPAR_COPY_FILL,      /* kpar_view_fill: one element stands for all the bytes */
  KPAR_COPY_DIRECTIVE, /* data, enter data, exit data or update */
  KPAR_COPY_AUTOMATIC, /* for a launch; both labels are the variable as the user wrote it */
  KPAR_COPY_DEMAND     /* of guarded pages, to the host */
};

/* Under the memory lock: the program's instruction that wants those pages, or 0. */
extern uintptr_t kpar_demand_place;

extern atomic_bool kpar_tools_listening __attribute__((visibility("hidden")));

void kpar_tools_begin_kernel(const struct kpar_launch *launch);
void kpar_tools_end_kernel(const struct kpar_launch *launch);
void kpar_tools_begin_device_work(void);
void kpar_tools_end_device_work(void);
void kpar_tools_allocate(struct kpar_side place, size_t bytes);
void kpar_tools_free(struct kpar_side place, size_t bytes);
void kpar_tools_begin_copy(struct kpar_side to, struct kpar_side from, size_t bytes,
                           enum kpar_copy_cause cause);
void kpar_tools_end_copy(void);
void kpar_tools_begin_fence(const char *name);
void kpar_tools_end_fence(void);

static inline bool kpar_hooked(void) {
  return __builtin_expect(atomic_load_explicit(&kpar_tools_listening, memory_order_relaxed), 0);
}

/* `kernel`, `name`, `trips` and `on_host` are set. Automatic transfers go between the two. Not for
 * a kernel that begins inside another's worker. */
static inline void kpar_hook_begin_kernel(const struct kpar_launch *launch) {
  if (kpar_hooked()) kpar_tools_begin_kernel(launch);
}

static inline void kpar_hook_end_kernel(const struct kpar_launch *launch) {
  if (kpar_hooked()) kpar_tools_end_kernel(launch);
}

/* Right round the driver call that queues the kernel, so that its time can be told from that of its
 * transfers. Before kpar_tune_launch_end. */
static inline void kpar_hook_begin_device_work(void) {
  if (kpar_hooked()) kpar_tools_begin_device_work();
}

static inline void kpar_hook_end_device_work(void) {
  if (kpar_hooked()) kpar_tools_end_device_work();
}

/* After allocating. */
static inline void kpar_hook_allocate(struct kpar_side place, size_t bytes) {
  if (kpar_hooked()) kpar_tools_allocate(place, bytes);
}

/* Before freeing, with what the allocation reported. */
static inline void kpar_hook_free(struct kpar_side place, size_t bytes) {
  if (kpar_hooked()) kpar_tools_free(place, bytes);
}

static inline void kpar_hook_begin_copy(struct kpar_side to, struct kpar_side from, size_t bytes,
                                        enum kpar_copy_cause cause) {
  if (kpar_hooked()) kpar_tools_begin_copy(to, from, bytes, cause);
}

static inline void kpar_hook_end_copy(void) {
  if (kpar_hooked()) kpar_tools_end_copy();
}

static inline void kpar_hook_begin_fence(const char *name) {
  if (kpar_hooked()) kpar_tools_begin_fence(name);
}

static inline void kpar_hook_end_fence(void) {
  if (kpar_hooked()) kpar_tools_end_fence();
}

#endif
