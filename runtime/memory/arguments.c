/* Lists the roots of a launch, and reads the values that the kernel is to be given. */
#include "memory/lock.h"
#include "memory/mappings.h"
#include "memory/objects.h"
#include "memory/residence.h"
#include "memory/stages.h"
#include "modules.h"
#include "support/bytes.h"

#include <stdlib.h>
#include <string.h>

enum { VALUE_ALIGNMENT = 16 };

/* A path may start from any garbage. */
static bool read_path(void *value, uintptr_t address, size_t bytes, const char *text) {
  struct kpar_object object = {.kind = KPAR_OBJECT_GAP};
  uintptr_t last = address + bytes - 1;
  if (!kpar_stack_at(address, &object.at) && !kpar_object_at(address, &object)) return false;
  if (!kpar_holds(object.at, last) && !kpar_object_at(last, &object)) return false;
  if (!kpar_frame.on_host)
    kpar_read_current(value, (struct kpar_extent){address, last + 1}, object.kind, text);
  else if (object.kind == KPAR_OBJECT_DEVICE)
    kpar_task_fail("it runs on the host, but '%s' is in GPU memory", text);
  else
    kpar_raw_copy(value, kpar_pointer(address), bytes);
  return true;
}

/* `siblings` is the index of the first root of the same list. */
static void add_root(const struct kpar_argument *argument, struct kpar_operand operand,
                     const char *symbol, size_t siblings) {
  size_t bytes = argument->kind == KPAR_ARGUMENT_OBJECT ? sizeof(void *) : argument->size;
  struct kpar_root root = {argument, operand, symbol, kpar_frame.values.count, bytes, 0, 0};
  kpar_frame.values.count += kpar_round_up(bytes + 1, VALUE_ALIGNMENT);
  KPAR_RESERVE(kpar_frame.values, kpar_frame.values.count);
  void *value = kpar_root_value(&root);
  memset(value, 0, bytes);
  if (argument->kind == KPAR_ARGUMENT_OBJECT) {
    memcpy(value, (const void *)&operand.address, bytes);
  } else if (argument->kind == KPAR_ARGUMENT_VALUE) {
    kpar_raw_copy(value, (const void *)operand.address, bytes);
  } else if (argument->kind == KPAR_ARGUMENT_PATH) {
    const struct kpar_root *parent = &kpar_frame.roots.items[siblings + argument->parent];
    uintptr_t base = kpar_load_pointer(kpar_root_value(parent));
    if (base && read_path(value, base + argument->offset, bytes, argument->text))
      root.path = base + argument->offset;
  }
  KPAR_APPEND(kpar_frame.roots) = root;
}

/* The kernel would go on using the value that the path had before the launch. */
static void refuse_writes_to(const struct kpar_root *path) {
  struct kpar_extent at = {path->path, path->path + path->bytes};
  KPAR_EACH (root, kpar_frame.roots) {
    const struct kpar_argument *argument = root->argument;
    bool pointer = argument->kind == KPAR_ARGUMENT_VALUE || argument->kind == KPAR_ARGUMENT_PATH;
    if (!pointer || !argument->passed || !argument->shape || !argument->shape->target) continue;
    uintptr_t value;
    memcpy(&value, kpar_root_value(root), sizeof value);
    if (kpar_holds(at, value) &&
        kpar_layout_plain_use(kpar_layout_of(argument->shape->target, false), value, value) &
            KPAR_WRITTEN)
      kpar_task_fail("it writes through '%s', which points at '%s', and that is read only once, "
                     "before the loop; copy '%s' to a local variable first if that is what is "
                     "meant, or else use one name for both",
                     argument->text, path->argument->text, path->argument->text);
  }
}

static KPAR_LIST(void *) zeros;

void *kpar_frame_zeros(size_t bytes) { return KPAR_APPEND(zeros) = kpar_zeroed(bytes); }

void kpar_arguments_read(struct kpar_launch *launch) {
  while (zeros.count) free(zeros.items[--zeros.count]);
  struct kpar_kernel *kernel = launch->kernel;
  kpar_frame.roots.count = kpar_frame.values.count = 0;
  for (unsigned i = 0; i < kernel->argument_count; i++)
    add_root(&kernel->arguments[i], launch->operands[i], NULL, 0);
  const struct kpar_kernel_state *state = kpar_kernel_state(kernel);
  KPAR_EACH (reach, state->reaches) {
    size_t siblings = kpar_frame.roots.count;
    for (unsigned i = 0; i < (*reach)->global_count; i++) {
      const struct kpar_global *global = &(*reach)->globals[i];
      add_root(&global->argument, global->operand, global->symbol, siblings);
    }
  }
}

void kpar_arguments_check_paths(void) {
  KPAR_EACH (root, kpar_frame.roots)
    if (root->path) refuse_writes_to(root);
}

void kpar_values_translate(const struct kpar_cells *cells) {
  KPAR_EACH (cell, cells->list)
    if (cell->device != cell->host)
      memcpy(kpar_frame.values.items + cell->address, &cell->device, sizeof cell->device);
}
