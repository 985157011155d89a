/* Hands the values of the roots to the kernel, and takes back the results of its reductions. */
#include "core/lock.h"
#include "launch/steps.h"
#include "support/bytes.h"

#include <string.h>

void kpar_set_globals(const struct kpar_launch_context *context, struct kpar_gpu_kernel *code) {
  size_t first = context->launch->kernel->argument_count;
  for (size_t i = first; i < context->roots.count; i++) {
    const struct kpar_root *root = &context->roots.items[i];
    if (root->argument->passed)
      kpar_gpu_set_global(code, i - first, kpar_root_value(context, root), root->bytes);
  }
}

/* A target on the device is updated where it lies. Any other starts from its value, and its result
 * comes back through pinned memory. */
static void place_target(const struct kpar_launch_context *context, struct kpar_root *root,
                         size_t *result_words) {
  if (root->access != KPAR_NO_ACCESS) {
    const struct kpar_access *access = &context->accesses.items[root->access];
    root->in = root->out = kpar_pointer(access->pointer + access->shift);
    return;
  }
  const size_t words = KPAR_TAGGED_WORDS(root->bytes);
  if (*result_words + words > KPAR_RESULT_WORDS)
    kpar_task_fail("its targets take more than %d bytes", 4 * KPAR_RESULT_WORDS);
  root->out = memset(kpar_gpu_results() + *result_words, 0, words * sizeof(long));
  *result_words += words;
}

void kpar_list_parameters(struct kpar_launch_context *context, struct kpar_grid *grid) {
  const struct kpar_launch *launch = context->launch;
  size_t result_words = 0, count = launch->kernel->argument_count;
  KPAR_RESERVE(context->parameters.list, 2 + 3 * count);
  void **next = context->parameters.list.items;
  *next++ = grid;
  if (launch->scratch_count) *next++ = launch->scratch;
  for (size_t i = 0; i < count; i++) {
    struct kpar_root *root = &context->roots.items[i];
    bool target = root->argument->kind == KPAR_ARGUMENT_TARGET;
    if (!root->argument->passed) continue;
    if (target) place_target(context, root, &result_words);
    if (target) *next++ = (void *)&root->in;
    *next++ = kpar_root_value(context, root);
    if (target) *next++ = (void *)&root->out;
  }
  context->parameters.result_words = result_words;
}

void kpar_store_results(const struct kpar_launch_context *context) {
  KPAR_EACH (root, context->roots) {
    if (!root->out || root->in) continue;
    uintptr_t start = (uintptr_t)root->operand.address;
    kpar_pages_open((struct kpar_extent){start, start + root->bytes}, KPAR_TO_WRITE);
    char *value = kpar_root_value(context, root); /* which is padded */
    for (size_t at = 0; at < root->bytes; at += sizeof(uint32_t))
      memcpy(value + at, (const char *)root->out + 2 * at, sizeof(uint32_t));
    kpar_raw_copy(kpar_pointer(start), value, root->bytes);
  }
}
