/* What a launch sends: the arguments of a kernel, and the globals of the functions that it calls.
 */
#include "passes.h"

#include <kpar/grid.h>

enum { MOST_PARAMETER_BYTES = 4096 };

static void give_shape(struct unit *unit, struct analysis *analysis, struct argument *argument) {
  struct locations *locations = &analysis->locations;
  struct location *location = argument->passed ? location_of(analysis, argument->variable) : NULL;
  if (argument->is_reduced || argument->is_original) {
    mark_location(location = new_location(locations), argument->type, KPAR_USED | KPAR_INDEXED);
    location->uses = KPAR_USED;
  }
  if (!location) return;
  bool is_object = argument->kind == KPAR_ARGUMENT_OBJECT;
  const struct location *used = is_object ? location : pointee_of(location);
  argument->uses = used ? used->uses : 0;
  if (is_object || follows_pointers(locations, location))
    argument->shape = shape_of(unit, locations, location);
}

static struct argument describe_global(const struct unit *unit, struct variable *variable) {
  bool object = is_global_object(variable);
  return (struct argument){
      .text = variable->name,
      .kind = object ? KPAR_ARGUMENT_OBJECT : KPAR_ARGUMENT_VALUE,
      .variable = variable,
      .type = variable->type,
      .passed = true,
      .size = object ? sizeof(void *) : variable->type->size,
      .host = format("&%s", variable->name),
      .bytes = object && has_exact_size(variable->type) ? format("sizeof %s", variable->name) : "0",
      .name = global_symbol(unit, variable)};
}

static unsigned call_flags(const struct callees *callees) {
  bool stops =
      calls(callees, CALL_ASSERT) || calls(callees, CALL_EXIT) || calls(callees, CALL_ABORT);
  unsigned flags = (calls(callees, CALL_PRINT) ? KPAR_PRINTS : 0) | (stops ? KPAR_STOPS : 0) |
                   (callees->recursive ? KPAR_RECURSES : 0);
  EACH (function, callees->visible)
    flags |= (*function)->device->flags | ((*function)->semantics->traps ? KPAR_STOPS : 0);
  return flags;
}

/* The device's copy of a table has an address of its own. */
static void check_constant_addresses(struct unit *unit, const struct locations *locations) {
  EACH (each, locations->all) {
    const struct location *location = *each,
                          *target = location->merged ? NULL : pointee_of(location);
    if (location->merged || !location->outside) continue;
    if (location->literal && location->compared_by && !location->literal->parent)
      add_note(
          error_at(unit, offset_of(location->compared_by),
                   "a GPU has its own copy of this constant, at another address; declare it at "
                   "file scope"),
          offset_of(location->literal), "the constant");
    if (location->stored_by && target && target->literal)
      add_note(error_at(unit, offset_of(location->stored_by),
                        "this may store the address of a constant that only the GPU has; store an "
                        "index instead, or point to it from a variable set before the kernel"),
               offset_of(target->literal), "the constant");
  }
}

/* `kernel` is null for a `kpar function`. */
static void describe_reach(struct unit *unit, struct analysis *analysis,
                           const struct kernel *kernel, const struct callees *callees,
                           struct reach *reach) {
  reach->flags |= call_flags(callees) | analysis->locations.reach_flags;
  check_constant_addresses(unit, &analysis->locations);
  EACH (outer, analysis->outer) {
    struct variable *variable = outer->variable;
    if (!variable->has_file_scope || variable->is_thread_local ||
        (!outer->in_function && argument_for(kernel, variable)))
      continue;
    struct argument *global = APPEND(reach->globals);
    *global = describe_global(unit, variable);
    give_shape(unit, analysis, global);
  }
  EACH (function, callees->external) *APPEND(reach->calls) = summary_symbol(*function);
}

/* Threads of a team, and atomics, see each other's stores, which `restrict` lets a compiler delay.
 */
static bool may_restrict(const struct kernel *kernel, const struct argument *argument,
                         bool synchronises) {
  if (argument->kind != KPAR_ARGUMENT_OBJECT && !is_pointer(argument->type)) return false;
  return argument->uses == KPAR_READ || (argument->uses && !is_team(kernel->nest) &&
                                         !synchronises && !kernel->nest->callees.external.count);
}

static void check_parameter_bytes(struct unit *unit, const struct kernel *kernel) {
  size_t bytes = sizeof(struct kpar_grid) + kernel->scratch.count * sizeof(struct kpar_scratch);
  EACH (argument, kernel->arguments)
    if (argument->passed)
      bytes += round_up(argument->size, 8) +
               (argument->kind == KPAR_ARGUMENT_TARGET ? 2 * sizeof(void *) : 0);
  if (bytes > MOST_PARAMETER_BYTES)
    error_at(
        unit, kernel->nest->offset,
        "this kernel takes %zu bytes of values from outside, and a GPU allows %d; put some into "
        "an array, or split the kernel",
        bytes, MOST_PARAMETER_BYTES);
}

static void describe_kernel(struct unit *unit, struct kernel *kernel) {
  bool synchronises = kernel->analysis->synchronises;
  EACH (argument, kernel->arguments) synchronises |= argument->is_reduced;
  EACH (argument, kernel->arguments) {
    give_shape(unit, kernel->analysis, argument);
    argument->restricted = kernel->symbol && may_restrict(kernel, argument, synchronises);
  }
  choose_host_copies(kernel);
  if (!kernel->symbol) return;
  check_parameter_bytes(unit, kernel);
  kernel->reach.flags =
      kernel->code.flags | (kernel->nest->function->semantics->traps ? KPAR_STOPS : 0);
  describe_reach(unit, kernel->analysis, kernel, &kernel->nest->callees, &kernel->reach);
}

static void describe_function(struct unit *unit, struct exported_function *exported) {
  struct function *function = exported->function;
  struct analysis *analysis = analyse_exported(unit, function);
  exported->symbol = summary_symbol(function);
  exported->reach.flags = function->device->flags | (function->semantics->traps ? KPAR_STOPS : 0);
  describe_reach(unit, analysis, NULL, &exported->callees, &exported->reach);
  EACH (pointer, analysis->pointers) {
    /* A shape of its own, since two pointers may share one and an unused one has none. */
    struct shape wrapper = {
        .size = 1,
        .exported = pointer_symbol(function, (size_t)(pointer - analysis->pointers.items))};
    shape_id inner = shape_of(unit, &analysis->locations, *pointer);
    if (inner) *APPEND(wrapper.parts) = (struct part){.shape = inner};
    *APPEND(unit->shapes) = wrapper;
  }
}

void describe_arguments(struct unit *unit) {
  EACH (kernel, unit->kernels) describe_kernel(unit, *kernel);
  EACH (exported, unit->exported) describe_function(unit, exported);
}
