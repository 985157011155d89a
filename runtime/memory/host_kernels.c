/* What a host kernel needs when kernels have a memory of their own. */
#include "memory/host_kernels.h"

#include "backend.h"
#include "life.h"
#include "memory/frame.h"
#include "memory/lock.h"
#include "memory/mirrors.h"
#include "support/bytes.h"

#include <stdlib.h>

void kpar_host_kernel_vet(struct kpar_launch *launch) {
  bool by_choice = launch->kernel->flags & KPAR_KERNEL_ON_HOST;
  const char *why = by_choice              ? "it runs on the host"
                    : kpar_gpu_left_behind ? "it runs on the host, in the child of a fork"
                    : kpar_exiting()       ? "it runs on the host, as the program is exiting"
                                     : "it runs on the host, as its file was compiled without "
                                       "--kpar-cuda";
  kpar_memory_lock((struct kpar_task){.launch = launch});
  if (!by_choice && !kpar_has_device_code())
    kpar_task_fail(
        "KPAR_BACKEND is cuda, but the program has no device code; compile it with --kpar-cuda");
  kpar_frame_survey(launch);
  KPAR_EACH (touch, kpar_frame.touches) {
    if (!touch->flags) continue;
    if (touch->kind == KPAR_OBJECT_DEVICE)
      kpar_task_fail("%s, but '%s' leads to GPU memory; %s", why, kpar_touch_text(touch),
                     by_choice ? "bring the data to the host with kpar_copy, or drop on(host)"
                     : kpar_gpu_left_behind ? "copy it to the host before the fork"
                                            : "give it host memory, or device code");
    if (!by_choice && kpar_on_gpu() && kpar_partly_resident(touch->at))
      kpar_task_fail("%s, but '%s' leads to data that is resident on the GPU; give it device code, "
                     "or add on(host) and update the data round it",
                     why, kpar_touch_text(touch));
  }
  kpar_memory_unlock();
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
static bool handed_shadow(const struct kpar_resident *resident) {
  const struct kpar_mirror *mirror = kpar_mirror_at(resident->range.at.start);
  if (mirror->exported)
    KPAR_EACH (touch, kpar_frame.touches)
      if (kpar_holds(resident->object.at, touch->pointer - mirror->shift)) return true;
  return false;
}

static void add_residents(struct kpar_swap *swap, struct kpar_extent extent, bool only_own) {
  KPAR_EACH_RESIDENT (resident, extent)
    if ((!only_own || pthread_equal(resident->owner, pthread_self())) && !handed_shadow(resident))
      KPAR_APPEND(swap->extents) = resident->range.at;
}

/* All that this thread made resident is swapped, since a host kernel may call functions whose
 * reach is unknown. Of other threads' data only what it is seen to reach: they may be using theirs.
 */
struct kpar_swap *kpar_shadows_swap(struct kpar_launch *launch) {
  struct kpar_swap *swap = kpar_zeroed(sizeof *swap);
  kpar_memory_lock((struct kpar_task){.launch = launch});
  swap->turn = kpar_memory_turn;
  kpar_frame_survey(launch);
  add_residents(swap, (struct kpar_extent){0, UINTPTR_MAX}, true);
  KPAR_EACH (touch, kpar_frame.touches)
    if (touch->flags) add_residents(swap, touch->at, false);
  KPAR_SORT(swap->extents, kpar_by_address);
  size_t kept = 0;
  KPAR_EACH (extent, swap->extents) {
    if (kept && swap->extents.items[kept - 1].start == extent->start) continue;
    swap->extents.items[kept++] = *extent;
    struct kpar_resident *resident = kpar_range_at(kpar_residents, extent->start);
    if (!resident->swaps++) exchange(resident);
  }
  swap->extents.count = kept;
  kpar_memory_unlock();
  return swap;
}

void kpar_shadows_restore(struct kpar_launch *launch, struct kpar_swap *swap) {
  kpar_memory_lock((struct kpar_task){.launch = launch});
  KPAR_EACH (extent, swap->extents)
    KPAR_EACH_RESIDENT (resident, *extent)
      if (resident->turn < swap->turn && !--resident->swaps) exchange(resident);
  kpar_memory_unlock();
  free(swap->extents.items);
  free(swap);
}
