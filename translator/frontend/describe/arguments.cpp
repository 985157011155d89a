// What a launch sends: the arguments of a kernel, and the globals of the functions that it calls.
#include "kernel.h"

#include <kpar/grid.h>

namespace kpar {

namespace {

const size_t most_parameter_bytes = 4096;

unsigned call_flags(const Callees &callees) {
  bool stops =
      callees.calls(Call::Assert) || callees.calls(Call::Exit) || callees.calls(Call::Abort);
  return (callees.calls(Call::Print) ? KPAR_PRINTS : 0) | (stops ? KPAR_STOPS : 0) |
         (callees.recursive ? KPAR_RECURSES : 0);
}

struct argument describe_root(const File &file, Cells &cells, const Root &root) {
  struct argument argument = {};
  bool object = root.kind == KPAR_ARGUMENT_OBJECT;
  argument.text = keep(root.text);
  argument.kind = root.kind;
  argument.passed = root.passed;
  argument.size = object ? sizeof(void *) : file.size_of(root.type);
  argument.shape = object ? cells.shape(root.cell) : cells.value_shape(root.cell);
  argument.parent = root.parent ? root.parent->number : 0;
  argument.offset = root.offset;
  argument.host = keep(root.host);
  argument.bytes = keep(root.bytes);
  return argument;
}

Root &pass(Kernel &kernel, const string &name, Root root) {
  root.name = name;
  root.passed = true;
  return kernel.captures.add(root);
}

// The kernel updates the elements where they lie, by way of copies in scratch.
void pass_large_target(Kernel &kernel, const Target &target, struct target &model,
                       const string &bytes) {
  const ASTContext &ast = kernel.file.ast;
  string where = model.name + string("_where"), count = model.name + string("_count");
  Root &elements = pass(kernel, where,
                        {KPAR_ARGUMENT_OBJECT, model.text, target.element, nullptr, where, bytes});
  elements.cell = kernel.reach.cells.fresh();
  kernel.reach.cells.mark(elements.cell, target.element, read_write | KPAR_INDEXED);
  kernel.reach.synchronises = true;
  pass(kernel, count, {KPAR_ARGUMENT_VALUE, "the length", ast.UnsignedLongTy, nullptr, count});
  bool atomic = model.holding == HELD_BY_ATOMICS;
  size_t fixed = model.elements * kernel.file.size_of(target.element);
  bool surely_fits = atomic && fixed && kernel.printer.promise_shared(fixed);
  model.scratch = kernel.printer.request(model.text, bytes, ast.getTypeAlign(target.element) / 8,
                                         atomic ? KPAR_PER_BLOCK : KPAR_PER_LANE,
                                         !atomic       ? KPAR_LEVEL_GLOBAL
                                         : surely_fits ? KPAR_LEVEL_SHARED
                                                       : KPAR_LEVEL_OPTIONAL);
}

void pass_target(Kernel &kernel, const Target &target, struct target &model) {
  string name = model.name, bytes = name + "_count * sizeof(" + name + "_type)";
  QualType type = target.element;
  if (target.identity)
    pass(kernel, name + "_identity",
         {KPAR_ARGUMENT_VALUE, "the identity", type, nullptr, name + "_start"});
  if (model.holding != HELD_IN_REGISTERS) return pass_large_target(kernel, target, model, bytes);
  if (model.is_array)
    type = kernel.file.ast.getConstantArrayType(type, llvm::APInt(64, model.elements), nullptr,
                                                ArraySizeModifier::Normal, 0);
  pass(kernel, name, {KPAR_ARGUMENT_TARGET, model.text, type, nullptr, name + "_where", bytes});
}

// Threads of a team, and atomics, see each other's stores, which `restrict` lets a compiler delay.
bool may_restrict(const Kernel &kernel, const Root &root) {
  if (root.kind != KPAR_ARGUMENT_OBJECT && !root.type->isPointerType()) return false;
  unsigned uses = Cells::uses_through(root);
  return uses == KPAR_READ || (uses && !kernel.nest.is_team() && !kernel.reach.synchronises &&
                               kernel.nest.callees->external.empty());
}

string device_type(Kernel &kernel, const Root &root) {
  DeviceTypes &types = kernel.printer.types;
  if (root.kind == KPAR_ARGUMENT_OBJECT) return types.name(root.type) + " *";
  const ConstantArrayType *array = kernel.file.ast.getAsConstantArrayType(root.type);
  return array ? types.values_name(array->getElementType(), array->getZExtSize())
               : types.value_name(root.type);
}

} // namespace

void pass_targets(Kernel &kernel) {
  for (size_t i = 0; i < kernel.nest.targets.size(); i++)
    pass_target(kernel, kernel.nest.targets[i], kernel.model.parallel->targets.items[i]);
}

void pass_steps(Kernel &kernel) {
  for (size_t i = 0; i < kernel.nest.headers.size(); i++) {
    const Header &header = kernel.nest.headers[i];
    struct loop &loop = kernel.model.parallel->loops.items[i];
    QualType type = header.index->getType();
    string step = header.variable("step");
    if (!loop.step)
      pass(kernel, step, {KPAR_ARGUMENT_VALUE, "the step", kernel.file.ast.LongTy, nullptr, step});
    kernel.printer.types.define_pointee(type);
    if (loop.pointer && type->getPointeeType()->isVariableArrayType())
      loop.device_scale = keep(kernel.printer.extent(type->getPointeeType(), header.index));
  }
}

void describe_arguments(Kernel &kernel) {
  size_t bytes =
      sizeof(struct kpar_grid) + kernel.model.scratch.count * sizeof(struct kpar_scratch);
  for (Root &root : kernel.captures.roots) {
    if (root.global) continue;
    struct argument argument = describe_root(kernel.file, kernel.reach.cells, root);
    if (kernel.on_device && root.passed) {
      argument.name = keep(kernel.printer.name_of(root));
      argument.type = keep(device_type(kernel, root));
      argument.restricted = may_restrict(kernel, root);
      bytes += llvm::alignTo(argument.size, 8) +
               (root.kind == KPAR_ARGUMENT_TARGET ? 2 * sizeof(void *) : 0);
    }
    *APPEND(kernel.model.arguments) = argument;
  }
  if (kernel.on_device && bytes > most_parameter_bytes)
    kernel.file.error(kernel.nest.directive,
                      "this kernel takes " + to_string(bytes) +
                          " bytes of values from outside, and a GPU allows " +
                          to_string(most_parameter_bytes) +
                          "; put some into an array, or split the kernel");
}

void describe_reach(DeviceFile &device, Cells &cells, const Captures &captures,
                    const Callees &callees, struct reach &reach) {
  reach.flags |= call_flags(callees) | cells.reach_flags;
  for (const Root &root : captures.roots) {
    if (!root.global) continue;
    struct argument global = describe_root(device.file, cells, root);
    global.name = keep(device.global_name(root.variable));
    *APPEND(reach.globals) = global;
  }
  for (const FunctionDecl *function : callees.external)
    *APPEND(reach.calls) = keep(summary_symbol(function));
}

void check_constant_addresses(const File &file, const Cells &cells) {
  for (const Cell &cell : cells.all) {
    if (!cell.merged && cell.outside && cell.literal && cell.compared_by &&
        isa<DeclRefExpr>(cell.literal))
      file.error(
          cell.compared_by,
          "a GPU has its own copy of this constant, at another address; declare it at file scope",
          {{cell.literal, "the constant"}});
    const Cell *target = Cells::find(cell.target);
    if (!cell.merged && cell.outside && cell.stored_by && target && target->literal)
      file.error(
          cell.stored_by,
          "this may store the address of a constant that only the GPU has; store an index instead, "
          "or point to it from a variable set before the kernel",
          {{target->literal, "the constant"}});
  }
}

} // namespace kpar
