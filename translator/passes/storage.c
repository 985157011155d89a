/* Where a variable lives on the device: in the thread's own memory, in scratch or on the heap. */
#include "passes.h"

#include <string.h>

enum {
  /* Larger arrays would make the driver reserve gigabytes of local memory for all resident threads.
   */
  MOST_LOCAL_BYTES = 2048,
  MOST_FUNCTION_BYTES = 16384,
  SURELY_SHARED_BYTES = 40 << 10
};

size_t request_scratch(struct kernel *kernel, struct scratch scratch) {
  *APPEND(kernel->scratch) = scratch;
  return kernel->scratch.count - 1;
}

/* Shared memory that every GPU has is promised now, so that its own instructions can be used. But
 * level(0) gets all there is. */
bool promise_shared(struct kernel *kernel, size_t bytes) {
  if (kernel->promised_bytes + bytes > SURELY_SHARED_BYTES) return false;
  EACH_NODE (node, kernel->nest->body)
    if (is_directive(node, DIRECTIVE_SCRATCH) &&
        has_value(clause_value(node->pragma, CLAUSE_LEVEL), 0))
      return false;
  kernel->promised_bytes += round_up(bytes, 16);
  return true;
}

static const char *size_at_launch(struct kernel *kernel, const struct node *node,
                                  struct storage *storage) {
  const struct variable *variable = node->variable;
  const struct section *section = map_get(&kernel->code.sections, variable);
  if (section && section->host_count)
    return format("(%s) * %zuUL", section->host_count, variable->type->element->size);
  if (!child(node, 1)) return format("%zuUL", variable->type->size);
  const char *known = launch_value(kernel, child(node, 1), &storage->is_checked);
  const struct node *bound =
      variable->scratch ? clause_value(variable->scratch, CLAUSE_BYTES) : NULL;
  if (!known && bound)
    known = launch_value(kernel, bound, &storage->is_checked), storage->is_checked = true;
  if (!known && kernel->symbol)
    error_at(kernel->nest->unit, bound ? offset_of(bound) : variable->offset,
             "the size of '%s' cannot be computed before the launch; give an upper bound that can, "
             "with '#pragma kpar scratch bytes(...)' before the declaration",
             variable->name);
  return known ? known : "0";
}

static void place_in_scratch(struct kernel *kernel, const struct node *node,
                             struct storage *storage) {
  const struct variable *variable = node->variable;
  const struct node *asked =
      variable->scratch ? clause_value(variable->scratch, CLAUSE_LEVEL) : NULL;
  uintptr_t owner = (uintptr_t)map_get(&kernel->owners, variable);
  struct scratch scratch = {variable->name, size_at_launch(kernel, node, storage),
                            variable->alignment, owner ? owner - 1 : KPAR_PER_LANE,
                            owner ? KPAR_LEVEL_ANY : KPAR_LEVEL_GLOBAL};
  bool has_fixed_size = !child(node, 1) && !map_get(&kernel->code.sections, variable);
  if (asked)
    scratch.level = has_value(asked, 0) ? KPAR_LEVEL_SHARED : KPAR_LEVEL_GLOBAL;
  else if (scratch.owner == KPAR_PER_TEAM && has_fixed_size &&
           promise_shared(kernel, variable->type->size + 2 * scratch.alignment))
    scratch.level = KPAR_LEVEL_SHARED;
  storage->scratch = request_scratch(kernel, scratch);
  if (storage->is_checked) kernel->code.flags |= KPAR_MAY_FAIL;
}

/* `kernel` is null in a function. There C++ lets no jump pass the declaration of a block on the
 * heap. */
static void place_in(struct device_code *code, struct kernel *kernel) {
  bool has_jumps = find_kind(code->body, NODE_LABEL) || find_kind(code->body, NODE_SWITCH);
  size_t most = kernel ? MOST_LOCAL_BYTES : has_jumps ? SIZE_MAX : MOST_FUNCTION_BYTES;
  EACH_NODE (node, code->body) {
    const struct variable *variable = node->kind == NODE_DECLARE ? node->variable : NULL;
    if (node->kind == NODE_CALL && call_kind(node) == CALL_CHECK) code->flags |= KPAR_MAY_FAIL;
    if (!variable || !is_local(variable) || variable->is_generated) continue;
    if (variable->type->size <= most && !child(node, 1) && !map_get(&code->sections, variable) &&
        !(kernel && (variable->scratch || map_get(&kernel->owners, variable))))
      continue;
    struct storage *storage = NEW(struct storage);
    map_put(&code->storage, variable, storage);
    storage->on_heap = !kernel;
    if (kernel)
      place_in_scratch(kernel, node, storage);
    else
      code->flags |= KPAR_USES_HEAP | KPAR_MAY_FAIL;
  }
}

void place_variables(struct unit *unit) {
  EACH (function, unit->device_functions) place_in((*function)->device, NULL);
  EACH (kernel, unit->kernels)
    if (has_device_code(unit, *kernel)) place_in(&(*kernel)->code, *kernel);
}
