/* What a host kernel needs when kernels have a memory of their own. */
#include "coherence/mirrors.h"
#include "core/lock.h"
#include "core/state.h"
#include "launch/steps.h"
#include "support/bytes.h"
#include "support/error.h"

#include <stdlib.h>

static void tell_of_fork(void) {
  static bool told;
  if (!told) kpar_task_warn("it runs on the host: the child of a fork cannot use its parent's GPU");
  told = true;
}

void kpar_vet_host_kernel(const struct kpar_launch_context *context) {
  const struct kpar_kernel *kernel = context->launch->kernel;
  bool by_choice = kernel->flags & KPAR_KERNEL_ON_HOST;
  const char *why = by_choice              ? "it runs on the host"
                    : kpar_gpu_left_behind ? "it runs on the host, in the child of a fork"
                    : kpar_exiting()       ? "it runs on the host, as the program is exiting"
                                     : "it runs on the host, as its file was compiled without "
                                       "--kpar-cuda";
  if (!by_choice && !kpar_has_device_code())
    kpar_task_fail(
        "KPAR_BACKEND is cuda, but the program has no device code; compile it with --kpar-cuda");
  KPAR_EACH (access, context->accesses) {
    if (!access->flags) continue;
    if (access->kind == KPAR_OBJECT_DEVICE)
      kpar_task_fail("%s, but '%s' leads to GPU memory; %s", why, kpar_access_text(context, access),
                     by_choice ? "bring the data to the host with kpar_copy, or drop on(host)"
                     : kpar_gpu_left_behind ? "copy it to the host before the fork"
                                            : "give it host memory, or device code");
    if (!by_choice && kpar_on_gpu() && kpar_partly_resident(access->at))
      kpar_task_fail("%s, but '%s' leads to data that is resident on the GPU; give it device code, "
                     "or add on(host) and update the data round it",
                     why, kpar_access_text(context, access));
  }
  if (kpar_gpu_left_behind && !by_choice && kernel->symbol) tell_of_fork();
}

struct kpar_swap {
  KPAR_LIST(struct kpar_extent) extents;
  unsigned long turn;
};

/* Outside the heap it stores only what differs, since the host's copy may be read-only. */
static void exchange(const struct kpar_resident *resident) {
  char held[4096];
  struct kpar_piece piece = kpar_mirror_piece(resident->range.at, NULL);
  for (size_t done = 0; done < piece.bytes; done += sizeof held) {
    size_t bytes = kpar_min(sizeof held, piece.bytes - done);
    char *shadow = kpar_pointer(piece.device + done);
    kpar_raw_copy(held, piece.host + done, bytes);
    if (resident->object.kind == KPAR_OBJECT_BLOCK)
      kpar_raw_copy(piece.host + done, shadow, bytes);
    else
      kpar_store_changes(piece.host + done, held, shadow, bytes);
    kpar_raw_copy(shadow, held, bytes);
  }
}

/* A kernel that got the shadow's own address from kpar_device_pointer needs no swap. */
static bool handed_shadow(const struct kpar_launch_context *context,
                          const struct kpar_resident *resident) {
  const struct kpar_mirror *mirror = kpar_mirror_at(resident->range.at.start);
  if (mirror->exported)
    KPAR_EACH (access, context->accesses)
      if (kpar_holds(resident->object.at, access->pointer - mirror->shift)) return true;
  return false;
}

static void add_residents(const struct kpar_launch_context *context, struct kpar_swap *swap,
                          struct kpar_extent extent, bool only_own) {
  KPAR_EACH_RESIDENT (resident, extent)
    if ((!only_own || pthread_equal(resident->owner, pthread_self())) &&
        !handed_shadow(context, resident))
      KPAR_APPEND(swap->extents) = resident->range.at;
}

/* All that this thread made resident is swapped, since a host kernel may call functions whose
 * reach is unknown. Of other threads' data only what it is seen to reach: they may be using theirs.
 */
struct kpar_swap *kpar_shadows_swap(const struct kpar_launch_context *context) {
  struct kpar_swap *swap = kpar_zeroed(sizeof *swap);
  swap->turn = kpar_memory_turn;
  add_residents(context, swap, (struct kpar_extent){0, UINTPTR_MAX}, true);
  KPAR_EACH (access, context->accesses)
    if (access->flags) add_residents(context, swap, access->at, false);
  KPAR_SORT(swap->extents, kpar_by_address);
  size_t kept = 0;
  KPAR_EACH (extent, swap->extents) {
    if (kept && swap->extents.items[kept - 1].start == extent->start) continue;
    swap->extents.items[kept++] = *extent;
    struct kpar_resident *resident = kpar_range_at(kpar_residents, extent->start);
    if (!resident->swaps++) exchange(resident);
  }
  swap->extents.count = kept;
  return swap;
}

void kpar_shadows_restore(struct kpar_swap *swap) {
  KPAR_EACH (extent, swap->extents)
    KPAR_EACH_RESIDENT (resident, *extent)
      if (resident->turn < swap->turn && !--resident->swaps) exchange(resident);
  free(swap->extents.items);
  free(swap);
}
