/* Whether a kernel can run on the GPU as it would on the host, and whether it can do without. */
#include "core/refusal.h"
#include "launch/steps.h"
#include "objects/objects.h"
#include "support/bytes.h"
#include "support/floats.h"
#include "support/loaded_files.h"

const char *kpar_gpu_only_argument(const struct kpar_launch_context *context) {
  KPAR_EACH (access, context->accesses)
    if (access->flags && access->object.kind == KPAR_OBJECT_DEVICE)
      return kpar_access_text(context, access);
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

static bool may_make_gpu_pointers(const struct kpar_launch_context *context) {
  KPAR_EACH (root, context->roots)
    if (root->argument->passed &&
        holds_gpu_address((uintptr_t)kpar_root_value(context, root), root->bytes))
      return true;
  KPAR_EACH (access, context->accesses) {
    struct kpar_extent at = access->object.at;
    if (!(access->flags & KPAR_READ)) continue;
    kpar_pages_open(at, KPAR_TO_READ);
    if (holds_gpu_address(at.start, kpar_length(at))) return true;
  }
  return false;
}

bool kpar_needs_gpu(const struct kpar_launch_context *context) {
  return kpar_gpu_only_argument(context) ||
         (context->kernel->flags & KPAR_MAKES_POINTERS && may_make_gpu_pointers(context));
}

/* Flushing that -Ofast has switched on only allows such results; the program does not rely on it.
 */
static bool chose_flushing(void) {
  static bool fast_math;
  if (!fast_math) fast_math = kpar_linked_with_fast_math();
  return !fast_math;
}

/* A GPU rounds to nearest, keeps subnormal numbers, and has neither flags nor traps. */
bool kpar_computes_alike(const struct kpar_kernel_state *kernel) {
  if (!(kernel->flags & KPAR_USES_FLOATS)) return true;
  struct kpar_float_mode mode = kpar_float_mode();
  if (mode.directed) return kpar_decline(KPAR_GPU_UNFIT, "the program has set a rounding mode");
  if (mode.flushes && chose_flushing())
    return kpar_decline(KPAR_GPU_UNFIT, "the program has set subnormal numbers to flush to zero");
  if (mode.traps)
    return kpar_decline(KPAR_GPU_UNFIT, "the program traps floating-point exceptions");
  return !kernel->tests_exceptions ||
         kpar_decline(KPAR_GPU_UNFIT, "the program tests floating-point exception flags");
}
