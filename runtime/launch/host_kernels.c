/* What a host kernel needs when kernels have a memory of their own. */
#include "coherence/residence.h"
#include "core/backend.h"
#include "core/lock.h"
#include "core/state.h"
#include "launch/steps.h"
#include "objects/objects.h"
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
    if (access->object.kind == KPAR_OBJECT_DEVICE)
      kpar_task_fail("%s, but '%s' leads to GPU memory; %s", why, kpar_access_text(context, access),
                     by_choice ? "bring the data to the host with kpar_copy, or drop on(host)"
                     : kpar_gpu_left_behind ? "copy it to the host before the fork"
                                            : "give it host memory, or device code");
  }
  if (kpar_gpu_left_behind && !by_choice && kernel->symbol) tell_of_fork();
}

/* What only the GPU would have stays so, even if this kernel only reads it. */
static void keep_on_device(struct kpar_needs *needs, struct kpar_need read) {
  const struct kpar_extent whole = read.part.at;
  read.flags |= KPAR_WRITTEN;
  KPAR_EACH_MIRROR (mirror, whole)
    KPAR_EACH_RUN (run, mirror, whole, KPAR_ON_DEVICE) {
      read.part.at = run;
      KPAR_APPEND(needs->list) = read;
    }
}

struct kpar_needs *kpar_note_needs(const struct kpar_launch_context *context) {
  struct kpar_needs *needs = kpar_zeroed(sizeof *needs);
  KPAR_EACH (access, context->accesses)
    if (access->flags && kpar_length(access->object.span))
      KPAR_APPEND(needs->list) =
          (struct kpar_need){access->object, access->flags, kpar_access_text(context, access), 0};
  for (size_t i = 0, count = needs->list.count; i < count; i++)
    if (!(needs->list.items[i].flags & KPAR_WRITTEN)) keep_on_device(needs, needs->list.items[i]);
  /* The loop stands for the GPU, so its own use is not to show as the host's. */
  KPAR_EACH (need, needs->list)
    kpar_pages_open(need->part.at, need->flags & KPAR_WRITTEN ? KPAR_TO_WRITE : KPAR_TO_READ);
  return needs;
}

/* The loop may have freed a block. */
void kpar_pretend_launch(struct kpar_needs *needs) {
  KPAR_EACH (need, needs->list) {
    struct kpar_object object;
    if (!kpar_object_at(need->part.at.start, &object)) continue;
    object.at = kpar_common(object.at, need->part.at);
    kpar_residence_send(object, need->flags & KPAR_WRITTEN, need->text, KPAR_COPY_AUTOMATIC);
  }
  free(needs->list.items);
  free(needs);
}
