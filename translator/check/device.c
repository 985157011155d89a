/* Refuses what a GPU cannot run. */
#include "check.h"
#include "rules.h"

#include <string.h>

enum { MOST_CASES = 4096, MOST_SCAN_BYTES = 384, MOST_PARTIAL_BYTES = 1024 };

/* Some code, and how a kernel or a `kpar function` comes to run it. */
struct code {
  struct unit *unit;
  const struct kernel *kernel; /* if the code is its own */
  const struct function *function;
  const struct callees *callees;
  struct note reason;
};

static void refuse(const struct code *code, size_t offset, const char *problem) {
  struct message *error = error_at(code->unit, offset, "%s", problem);
  note_calls(error, code->unit, code->callees, code->kernel ? NULL : code->function);
  add_note(error, code->reason.offset, code->reason.text);
}

static const char *lacks_type(const struct type *type) {
  return exists_on_gpu(type) ? NULL : format("a GPU has no type '%s'", type->spelling);
}

/* Most are helpers that report an error. */
static const char *variadic_problem(const struct function *function) {
  return format("a GPU cannot run the variadic function '%s'%s", function->name,
                function->parameters.count &&
                        is_pointer(function->parameters.items[function->parameters.count - 1]->type)
                    ? " (a macro that calls fprintf, and exit, can report an error)"
                    : "");
}

static const char *call_problem(const struct node *call) {
  const struct function *function = call->function;
  switch (call_kind(call)) {
  case CALL_INDIRECT:
    return "a GPU cannot call through a pointer, unless the launch can tell which function of this "
           "file it is";
  case CALL_FOREIGN: return format("a GPU cannot run '%s'", function->name);
  case CALL_PRINT:
    return is_discarded(call) ? NULL : format("on a GPU '%s' returns no value", function->name);
  case CALL_VISIBLE:
  case CALL_EXTERNAL:
    if (function->is_variadic)
      return function->kind == CALL_VISIBLE ? NULL : variadic_problem(function);
    return argument_count(call) == function->parameters.count
               ? NULL
               : format("'%s' has no prototype that matches this call", function->name);
  default: return NULL;
  }
}

/* Of an unsigned bit-field wider than int, GCC's sums wrap sooner than Clang's and nvcc's. */
static bool computes_in_own_width(const struct node *load) {
  const struct node *lvalue = child(load, 0), *user = user_of(load);
  if (!is_bit_field(lvalue) || lvalue->field->bits <= 32 || lvalue->field->bits >= 64 ||
      lvalue->type->is_signed)
    return false;
  return user->kind == NODE_BINARY ? !is_logical(user->op)
                                   : user->kind == NODE_UNARY || user->kind == NODE_CHOICE;
}

static bool is_supported_atomic(const struct node *node) {
  const struct type *type = child(node, 0)->type->element;
  const char *name = node->text;
  bool is_arithmetic_form = strstr(name, "fetch") != NULL;
  return (strstr(name, "__c11_atomic_") == name || strstr(name, "__atomic_") == name) &&
         exists_on_gpu(type) && is_scalar(type) && !is_complex(type) && type->size <= 8 &&
         !(is_arithmetic_form &&
           (strstr(name, "nand") || strstr(name, "min") || strstr(name, "max")));
}

static const char *bounds_problem(const struct node *node) {
  EACH (loop, node->nest->loops)
    if (loop->pointer && loop->index->type->element->extent)
      return "kpar does not translate a loop in a team whose index points to variable-size arrays";
  return NULL;
}

static const char *node_problem(const struct code *code, const struct node *node) {
  switch (node->kind) {
  case NODE_OTHER: return node->text;
  case NODE_CALL: return call_problem(node);
  case NODE_BOUNDS: return bounds_problem(node);
  case NODE_FUNCTION:
    return format("a GPU cannot use a pointer to the function '%s'", node->function->name);
  case NODE_ATOMIC:
    return is_supported_atomic(node) ? NULL : "a GPU cannot do this atomic operation";
  case NODE_GOTO: return node->label ? NULL : "a GPU cannot run a computed goto";
  case NODE_CASE:
    return child(node, 1) && child(node, 1)->integer - child(node, 0)->integer >= MOST_CASES
               ? format("on a GPU a range may have %d cases", MOST_CASES)
               : NULL;
  case NODE_DECLARE:
    if (node->variable->has_cleanup) return "kpar does not translate the cleanup attribute";
    return is_local(node->variable) ? lacks_type(node->variable->type) : NULL;
  case NODE_LOAD:
    return !code->unit->clang_host && computes_in_own_width(node)
               ? "GCC computes with this bit-field in its own width (a cast to its type would do)"
               : NULL;
  case NODE_ELEMENT:
    /* A typedef may lower a type's alignment, which the device's text has no way to say. */
    return node->type->is_under_aligned
               ? format("a GPU cannot follow a pointer to the under-aligned type '%s' (memcpy or a "
                        "packed struct would do)",
                        node->type->spelling)
               : NULL;
  default: return NULL;
  }
}

static const char *variable_problem(const struct code *code, struct variable *variable) {
  if (variable->is_generated || (code->kernel && argument_for(code->kernel, variable))) return NULL;
  if (variable->is_extent && !variable->initialiser)
    return out_of_kernel("the size of this array type is not known on the GPU");
  if (variable->is_extent && code->kernel &&
      variable->offset < code->kernel->nest->body->range.begin)
    return out_of_kernel("the size of this array type is not known on the GPU");
  if (is_local(variable) || is_table(code->unit, variable) || variable->has_file_scope) return NULL;
  return format(
      "a GPU cannot use '%s', a static variable inside a function; declare it at file scope",
      variable->name);
}

static const char *problem_of(const struct code *code, const struct node *node) {
  const char *problem = node_problem(code, node);
  if (node->gpu_problem) return node->gpu_problem;
  if (node->kind == NODE_VARIABLE && node->variable->is_external &&
      strcmp(node->variable->name, "signgam") == 0)
    problem = "on a GPU lgamma does not set 'signgam' (lgamma_r would do)";
  else if (node->kind == NODE_VARIABLE && variable_problem(code, node->variable))
    return variable_problem(code, node->variable);
  if (!problem && node->type && (!node->is_lvalue || node->type->is_atomic) &&
      node->kind != NODE_LIST)
    problem = lacks_type(node->type);
  return problem ? out_of_kernel(problem) : NULL;
}

static size_t offset_of_problem(const struct node *node) {
  return node->kind == NODE_DECLARE ? node->variable->offset : offset_of(node);
}

static void check_nodes(const struct code *code, const struct node *root) {
  for (const struct node *node = root; node;) {
    const char *problem = problem_of(code, node);
    if (problem) refuse(code, offset_of_problem(node), problem);
    node = problem ? next_live_after(node, root) : next_live(node, root);
  }
}

static void check_function(struct code code, struct map *checked, const struct function *function) {
  if (!set_add(checked, function)) return;
  code.kernel = NULL;
  code.function = function;
  if (function->is_variadic) {
    refuse(&code, function->offset, out_of_kernel(variadic_problem(function)));
    return;
  }
  code.unit->may_contract &= may_contract(function->semantics);
  check_nodes(&code, function->device->body);
}

static void check_targets_of(const struct code *code, const struct nest *nest) {
  size_t most = is_scan(nest) ? MOST_SCAN_BYTES : MOST_PARTIAL_BYTES;
  if (partial_bytes(nest) > most)
    error_at(
        code->unit, nest->offset,
        "on a GPU the targets of this loop may take %zu bytes, but they take %zu; split it into "
        "several loops",
        most, partial_bytes(nest));
  EACH_TARGET (target, nest) {
    const struct function *function = named_function(target->function);
    const char *problem = lacks_type(target->element);
    if (holds_pointers(target->element))
      problem = format("a GPU cannot reduce the pointer in '%s' (an index would do)", target->text);
    if (problem && !target->inherited)
      refuse(code, offset_of(target->lvalue), out_of_kernel(problem));
    if (function && function->kind != CALL_VISIBLE && function->kind != CALL_EXTERNAL)
      refuse(code, offset_of(target->function), out_of_kernel("a GPU cannot run this function"));
  }
}

/* False if there is no point in looking further. */
static bool check_charset(const struct code *code) {
  if (code->unit->keeps_ascii) return true;
  error_at(code->unit, code->reason.offset,
           "the names of GPU kernels need ASCII, which %s lacks; drop -fexec-charset, or compile "
           "without --kpar-cuda",
           code->function->semantics->charset);
  return false;
}

void check_device_code(struct unit *unit) {
  struct map checked = {0};
  unit->may_contract = true;
  EACH (each, unit->kernels) {
    const struct nest *nest = (*each)->nest;
    struct code code = {
        unit, *each, nest->function, &nest->callees, {nest->offset, "in this kernel"}};
    if (!(*each)->symbol || !check_charset(&code)) continue;
    unit->may_contract &= may_contract(nest->function->semantics);
    check_nodes(&code, (*each)->code.body);
    EACH_NEST (inner, nest)
      if (!inner->serial) check_targets_of(&code, inner);
    EACH (function, nest->callees.visible) check_function(code, &checked, *function);
  }
  EACH (exported, unit->exported) {
    struct code code = {unit,
                        NULL,
                        exported->function,
                        &exported->callees,
                        {exported->function->offset, "in this 'kpar function'"}};
    if (!check_charset(&code)) continue;
    check_function(code, &checked, exported->function);
    EACH (function, exported->callees.visible) check_function(code, &checked, *function);
  }
}
