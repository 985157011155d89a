/* A kernel's targets as its arguments. */
#include "passes.h"

#include <kpar/grid.h>

enum { MOST_REPLICATED_BYTES = 32 << 10 };

static struct variable *pass(struct kernel *kernel, const char *name, struct argument argument) {
  argument.variable = generated_variable(name, argument.type);
  argument.passed = true;
  return add_argument(kernel, argument);
}

/* Lanes that update different replicas of a small table never wait for one bank of shared memory.
 */
static size_t count_replicas(struct kernel *kernel, size_t bytes) {
  size_t replicas = 1;
  while (!is_team(kernel->nest) && replicas < KPAR_WARP &&
         kernel->promised_bytes + replicas * bytes <= MOST_REPLICATED_BYTES &&
         promise_shared(kernel, replicas * bytes))
    replicas *= 2;
  return replicas;
}

/* The kernel updates the elements where they lie, by way of copies in scratch. */
static void pass_large_target(struct kernel *kernel, struct target *target, const char *bytes) {
  const char *where = format("%s_where", target->name), *count = format("%s_count", target->name);
  pass(kernel, where,
       (struct argument){.text = target->text,
                         .kind = KPAR_ARGUMENT_OBJECT,
                         .type = target->element,
                         .host = where,
                         .bytes = bytes,
                         .is_reduced = true});
  pass(kernel, count,
       (struct argument){
           .text = "the length", .type = kernel->nest->unit->types.size_type, .host = count});
  bool atomic = target->holding == HELD_BY_ATOMICS;
  size_t fixed = target->elements * target->element->size;
  bool surely_fits = atomic && fixed && promise_shared(kernel, fixed);
  target->replicas =
      surely_fits && kernel->nest->targets.count == 1 ? count_replicas(kernel, fixed) : 1;
  if (target->replicas > 1) bytes = format("%s * %zu", bytes, target->replicas);
  target->scratch =
      request_scratch(kernel, (struct scratch){target->text, bytes, target->element->alignment,
                                               atomic ? KPAR_PER_BLOCK : KPAR_PER_LANE,
                                               !atomic       ? KPAR_LEVEL_GLOBAL
                                               : surely_fits ? KPAR_LEVEL_SHARED
                                                             : KPAR_LEVEL_OPTIONAL});
}

static void pass_target(struct kernel *kernel, struct target *target) {
  const char *name = target->name, *bytes = format("%s_count * sizeof(%s_type)", name, name);
  const struct type *type = target->element;
  if (target->identity) {
    struct argument identity = {
        .text = "the identity", .type = type, .host = format("%s_start", name)};
    target->device_identity = pass(kernel, format("%s_identity", name), identity);
  }
  if (target->first) {
    struct argument first = {
        .text = "first",
        .type = kernel->nest->unit->types.long_type,
        .host = format("(long)(%s_first * (sizeof *%s_rows / sizeof(%s_type)))", name, name, name)};
    target->device_first = pass(kernel, format("%s_first", name), first);
  }
  if (target->holding != HELD_IN_REGISTERS)
    pass_large_target(kernel, target, bytes);
  else
    pass(kernel, name,
         (struct argument){.text = target->text,
                           .kind = KPAR_ARGUMENT_TARGET,
                           .type = target->is_array ? array_of(type, target->elements) : type,
                           .host = format("%s_where", name),
                           .bytes = bytes});
}

void pass_targets(struct kernel *kernel) {
  EACH_TARGET (target, kernel->nest) pass_target(kernel, target);
}
