/* Lists the roots of a launch, and reads the values that the kernel is to be given. */
#include "core/lock.h"
#include "launch/steps.h"
#include "objects/mappings.h"
#include "objects/objects.h"
#include "support/bytes.h"

#include <stdlib.h>
#include <string.h>

enum { VALUE_ALIGNMENT = 16 };

/* An attached pointer is known without a fetch. */
void kpar_read_current(void *to, struct kpar_extent from) {
  uintptr_t pointer;
  if (kpar_length(from) == sizeof pointer && kpar_attached_pointer(from.start, &pointer)) {
    memcpy(to, &pointer, sizeof pointer);
    return;
  }
  kpar_pages_open(from, KPAR_TO_READ);
  kpar_raw_copy(to, kpar_pointer(from.start), kpar_length(from));
}

/* A path may start from any garbage. */
static bool read_path(const struct kpar_launch_context *context, void *value, uintptr_t address,
                      size_t bytes, const char *text) {
  struct kpar_object object = {.kind = KPAR_OBJECT_GAP};
  uintptr_t last = address + bytes - 1;
  if (!kpar_stack_at(address, &object.at) && !kpar_object_at(address, &object)) return false;
  if (!kpar_holds(object.at, last) && !kpar_object_at(last, &object)) return false;
  if (object.kind != KPAR_OBJECT_DEVICE)
    kpar_read_current(value, (struct kpar_extent){address, last + 1});
  else if (context->purpose == KPAR_TO_VET)
    kpar_task_fail("it runs on the host, but '%s' is in GPU memory", text);
  else
    kpar_fetch_bytes(value, address, bytes);
  return true;
}

/* `siblings` is the index of the first root of the same list. */
static void read_path_root(struct kpar_launch_context *context, struct kpar_root *root,
                           size_t siblings) {
  const struct kpar_argument *argument = root->argument;
  void *value = memset(kpar_root_value(context, root), 0, root->bytes);
  uintptr_t base;
  memcpy(&base, kpar_root_value(context, &context->roots.items[siblings + argument->parent]),
         sizeof base);
  if (base && read_path(context, value, base + argument->offset, root->bytes, argument->text))
    root->path = base + argument->offset;
  context->has_paths = true;
}

/* A target's value is read by the walk, which finds out where it lies. */
static inline void add_root(struct kpar_launch_context *context,
                            const struct kpar_argument *argument, struct kpar_operand operand,
                            size_t siblings) {
  size_t bytes = argument->kind == KPAR_ARGUMENT_OBJECT ? sizeof(void *) : argument->size;
  struct kpar_root *root = &KPAR_APPEND(context->roots);
  *root = (struct kpar_root){
      .argument = argument, .operand = operand, .value = context->values.count, .bytes = bytes};
  context->values.count += kpar_round_up(bytes + 1, VALUE_ALIGNMENT);
  KPAR_RESERVE(context->values, context->values.count);
  void *value = kpar_root_value(context, root);
  if (argument->kind == KPAR_ARGUMENT_VALUE)
    kpar_raw_copy(value, (const void *)operand.address, bytes);
  else if (argument->kind == KPAR_ARGUMENT_OBJECT)
    memcpy(value, (const void *)&operand.address, sizeof operand.address);
  else if (argument->kind == KPAR_ARGUMENT_PATH)
    read_path_root(context, root, siblings);
  else
    memset(value, 0, bytes);
}

/* The kernel would go on using the value that the path had before the launch. */
static void refuse_writes_to(const struct kpar_launch_context *context,
                             const struct kpar_root *path) {
  struct kpar_extent at = {path->path, path->path + path->bytes};
  KPAR_EACH (root, context->roots) {
    const struct kpar_argument *argument = root->argument;
    bool pointer = argument->kind == KPAR_ARGUMENT_VALUE || argument->kind == KPAR_ARGUMENT_PATH;
    if (!pointer || !argument->passed || !argument->shape || !argument->shape->target) continue;
    uintptr_t value;
    memcpy(&value, kpar_root_value(context, root), sizeof value);
    if (kpar_holds(at, value) &&
        kpar_layout_plain_use(kpar_layout_of(argument->shape->target, false), value, value) &
            KPAR_WRITTEN)
      kpar_task_fail("it writes through '%s', which points at '%s', and that is read only once, "
                     "before the loop; copy '%s' to a local variable first if that is what is "
                     "meant, or else use one name for both",
                     argument->text, path->argument->text, path->argument->text);
  }
}

void kpar_read_arguments(struct kpar_launch_context *context) {
  const struct kpar_launch *launch = context->launch;
  const struct kpar_kernel *kernel = launch->kernel;
  while (context->zeros.count) free(context->zeros.items[--context->zeros.count]);
  context->roots.count = context->values.count = 0;
  context->has_paths = false;
  for (unsigned i = 0; i < kernel->argument_count; i++)
    add_root(context, &kernel->arguments[i], launch->operands[i], 0);
  KPAR_EACH (reach, context->kernel->reaches) {
    size_t siblings = context->roots.count;
    for (unsigned i = 0; i < (*reach)->global_count; i++) {
      const struct kpar_global *global = &(*reach)->globals[i];
      add_root(context, &global->argument, global->operand, siblings);
    }
  }
  kpar_find_ranges(context);
}

void kpar_check_paths(const struct kpar_launch_context *context) {
  KPAR_EACH (root, context->roots)
    if (root->path) refuse_writes_to(context, root);
}
