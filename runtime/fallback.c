/* Runs on the host a launch that the GPU cannot run as the host would.
 *
 * Any step of a launch may decline, up to the moment that the kernel is queued. Generated code then
 * runs the loop itself, on the device's copy of whatever is resident. */
#include "fallback.h"

#include "backend.h"
#include "memory/frame.h"
#include "memory/lock.h"
#include "modules.h"
#include "refusal.h"

/* The argument that leads to memory which the host cannot use, or null. */
static const char *gpu_only_argument(void) {
  KPAR_EACH (touch, kpar_frame.touches)
    if (touch->flags && touch->kind == KPAR_OBJECT_DEVICE) return kpar_touch_text(touch);
  return NULL;
}

static bool suits_gpu(struct kpar_launch *launch) {
  if (!(launch->kernel->flags & KPAR_KERNEL_IN_ORDER)) return true;
  kpar_frame_trace(launch);
  return gpu_only_argument() ||
         kpar_decline(KPAR_KERNEL_UNSUITED, "its iterations must run in order");
}

bool kpar_offload(struct kpar_launch *launch, struct kpar_loan **loan) {
  if (suits_gpu(launch) && kpar_backend->launch(launch)) return true;
  kpar_frame_trace(launch);
  const char *argument = gpu_only_argument();
  if (argument)
    kpar_task_fail("%s; nor can it run on the host, as '%s' leads to GPU memory",
                   kpar_refusal_text(), argument);
  kpar_refusal_report("it runs on the host");
  kpar_backend->fence();
  *loan = kpar_loan_begin(kpar_frame.opaque);
  return false;
}
