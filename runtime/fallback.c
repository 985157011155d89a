/* Runs on the host a launch that the GPU cannot run as the host would.
 *
 * Any step of a launch may decline, up to the moment that the kernel is queued. Generated code then
 * runs the loop itself, on the device's copy of whatever is resident. */
#include "fallback.h"

#include "backend.h"
#include "memory/frame.h"
#include "memory/lock.h"
#include "memory/objects.h"
#include "modules.h"
#include "refusal.h"
#include "support/bytes.h"
#include "support/floats.h"
#include "support/loaded_files.h"

/* The argument that leads to memory which the host cannot use, or null. */
static const char *gpu_only_argument(void) {
  KPAR_EACH (touch, kpar_frame.touches)
    if (touch->flags && touch->kind == KPAR_OBJECT_DEVICE) return kpar_touch_text(touch);
  return NULL;
}

/* Integers that hold addresses of GPU memory make pointers that only the GPU can follow. */
static bool holds_gpu_address(uintptr_t start, size_t bytes) {
  uintptr_t words[512];
  for (size_t done = -start % sizeof *words; done + sizeof *words <= bytes; done += sizeof words) {
    size_t count = kpar_min(bytes - done, sizeof words) / sizeof *words;
    kpar_careful_copy((char *)words, kpar_pointer(start + done), count * sizeof *words);
    for (size_t i = 0; i < count; i++)
      if (kpar_gpu_only(words[i])) return true;
  }
  return false;
}

static bool may_make_gpu_pointers(void) {
  KPAR_EACH (root, kpar_frame.roots)
    if (root->argument->passed && holds_gpu_address((uintptr_t)kpar_root_value(root), root->bytes))
      return true;
  KPAR_EACH (touch, kpar_frame.touches)
    if (touch->flags & KPAR_READ && holds_gpu_address(touch->at.start, kpar_length(touch->at)))
      return true;
  return false;
}

/* Such kernels are better off on the host, if that can run them at all. */
static bool suits_gpu(struct kpar_launch *launch, unsigned flags) {
  bool in_order = launch->kernel->flags & KPAR_KERNEL_IN_ORDER;
  if (!in_order && !(flags & KPAR_MAKES_POINTERS)) return true;
  kpar_frame_trace(launch);
  if (gpu_only_argument() || (flags & KPAR_MAKES_POINTERS && may_make_gpu_pointers())) return true;
  return kpar_decline(KPAR_KERNEL_UNSUITED, "%s",
                      in_order ? "its iterations must run in order"
                               : "it makes pointers from integers or bytes");
}

/* Flushing that -Ofast has switched on only allows such results; the program does not rely on it.
 */
static bool chose_flushing(void) {
  static bool fast_math;
  if (!fast_math) fast_math = kpar_linked_with_fast_math();
  return !fast_math;
}

/* A GPU rounds to nearest, keeps subnormal numbers, and has neither flags nor traps. */
static bool computes_alike(const struct kpar_kernel_state *state) {
  if (!(state->flags & KPAR_USES_FLOATS)) return true;
  struct kpar_float_mode mode = kpar_float_mode();
  if (mode.directed) return kpar_decline(KPAR_GPU_UNFIT, "the program has set a rounding mode");
  if (mode.flushes && chose_flushing())
    return kpar_decline(KPAR_GPU_UNFIT, "the program has set subnormal numbers to flush to zero");
  if (mode.traps)
    return kpar_decline(KPAR_GPU_UNFIT, "the program traps floating-point exceptions");
  return !state->tests_exceptions ||
         kpar_decline(KPAR_GPU_UNFIT, "the program tests floating-point exception flags");
}

bool kpar_offload(struct kpar_launch *launch, struct kpar_loan **loan) {
  const struct kpar_kernel_state *state = kpar_kernel_state(launch->kernel);
  if (suits_gpu(launch, state->flags) && computes_alike(state) && kpar_backend->launch(launch))
    return true;
  kpar_frame_trace(launch);
  const char *argument = gpu_only_argument();
  if (argument)
    kpar_task_fail("%s; nor can it run on the host, as '%s' leads to GPU memory",
                   kpar_refusal_text(), argument);
  kpar_refusal_report("it runs on the host");
  kpar_backend->fence();
  *loan = kpar_loan_begin(kpar_frame.opaque || state->flags & KPAR_MAKES_POINTERS);
  return false;
}
