/* The steps of a launch that use the GPU's driver, in their order. They need the memory lock, and
 * KPAR_GPU_ENTER. Those that can fail decline; see core/refusal.h. */
#ifndef KPAR_GPU_KERNELS_H
#define KPAR_GPU_KERNELS_H

#include "gpu/faults.h"
#include "gpu/plan.h"
#include "gpu/schedules.h"
#include "objects/modules.h"

/* Loads the kernel's code at first use, and reserves the memory that it needs of the driver. */
struct kpar_gpu_kernel *kpar_gpu_load(struct kpar_kernel_state *state);

/* `index` counts through the globals of all the kernel's reaches. */
void kpar_gpu_set_global(struct kpar_gpu_kernel *kernel, size_t index, const void *value,
                         size_t bytes);

enum kpar_entry_kind {
  KPAR_ENTRY_GENERAL,
  KPAR_ENTRY_DISTINCT,
  KPAR_ENTRY_WATCHED,
  KPAR_ENTRY_UNDO,
  KPAR_ENTRY_SCHEDULED, /* and one more for each further schedule */
  KPAR_ENTRIES = KPAR_ENTRY_SCHEDULED + KPAR_MAX_SCHEDULES
};

/* One of a kernel's entry points. */
struct kpar_gpu_entry {
  void *function;
  struct kpar_limits limits;
  size_t shared_allowed; /* dynamic */
  bool has_run;
};

/* Chooses the entry point, and plans its launch. */
struct kpar_gpu_entry *kpar_gpu_plan(struct kpar_gpu_kernel *kernel, struct kpar_launch *launch,
                                     struct kpar_data_facts data, struct kpar_plan *plan);

/* Pinned memory for the results of reductions, as tagged words; see kpar/grid.h. A launch that uses
 * it waits, so one serves all. */
enum { KPAR_RESULT_WORDS = 8 << 10 };
unsigned long *kpar_gpu_results(void);

struct kpar_gpu_parameters {
  KPAR_LIST(void *) list; /* the address of each; the first is the plan's grid */
  size_t result_words;    /* of kpar_gpu_results, which are 0 until they arrive */
  struct kpar_strays strays;
};

/* Completes the plan's grid, and queues the kernel. */
bool kpar_gpu_queue(const struct kpar_launch *launch, struct kpar_gpu_entry *entry,
                    struct kpar_plan *plan, const struct kpar_gpu_parameters *parameters);

/* Queues the kernel that undoes a watched launch. `watch` is on the device. */
void kpar_gpu_undo(struct kpar_gpu_kernel *kernel, struct kpar_watch *watch);

/* Waits until the kernel that was queued last has stored its results. */
void kpar_gpu_await_results(const struct kpar_kernel *kernel, size_t words);

#endif
