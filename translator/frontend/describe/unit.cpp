// What the model says of the file as a whole: its static objects, and what it shares with others.
#include "describe.h"
#include "kernel.h"

#include <llvm/Support/xxhash.h>

namespace kpar {

static void list_statics(File &file) {
  for (const Decl *declaration : file.ast.getTranslationUnitDecl()->decls()) {
    const auto *variable = dyn_cast<VarDecl>(declaration);
    if (!variable || variable != variable->getMostRecentDecl() || variable->isInvalidDecl() ||
        is_scalar(variable->getType()) || !file.size_of(variable->getType()) ||
        variable->getTLSKind() != VarDecl::TLS_None ||
        variable->hasDefinition() == VarDecl::DeclarationOnly ||
        file.thread_private.count(variable->getName().str()))
      continue;
    // Naming an unused one would keep it, and hide the compiler's warning.
    if (variable->isUsed() || variable->isExternallyVisible())
      *APPEND(file.unit.statics) = keep(variable->getName().str());
  }
}

void prepare_linking(DeviceFile &device, const Checked &checked) {
  struct unit &unit = device.file.unit;
  auto calls_out = [](const Nest *kernel) {
    return !kernel->on_host() && !kernel->callees->external.empty();
  };
  unit.relocatable = device.file.options.cuda &&
                     (!checked.exported.empty() || llvm::any_of(checked.kernels, calls_out));
  if (!unit.relocatable) return;
  device.exported.insert(checked.exported.begin(), checked.exported.end());
  uint64_t hash = llvm::xxh3_64bits(source_code(&unit.source, {0, unit.source.size}));
  device.suffix = "_" + llvm::utohexstr(hash >> 24);
}

void describe_function(DeviceFile &device, const FunctionDecl *function) {
  File &file = device.file;
  Callees callees(file, function->getBody());
  Captures captures(file);
  Reach reach(file, captures);
  vector<Cell *> pointers = reach.analyse_exported(function);
  check_constant_addresses(file, reach.cells);
  Note reason = {function, "in this 'kpar function'"};
  struct exported_function exported = {keep(summary_symbol(function)), {}};
  exported.reach.flags = device.print_function(function, {reason});
  exported.reach.flags |= device.print_functions(callees, reason);
  describe_reach(device, reach.cells, captures, callees, exported.reach);
  *APPEND(file.unit.functions) = exported;
  for (size_t i = 0; i < pointers.size(); i++) {
    // A shape of its own, since two pointers may share one and an unused one has none.
    struct shape wrapper = {1, 0, {}, 0, nullptr, 0, keep(pointer_symbol(function, i))};
    if (shape_id inner = reach.cells.shape(pointers[i]))
      *APPEND(wrapper.parts) = {0, 0, inner, nullptr};
    *APPEND(file.unit.shapes) = wrapper;
  }
  file.unit.has_device_code = true;
}

void finish_unit(DeviceFile &device) {
  struct unit &unit = device.file.unit;
  if (unit.has_device_code) device.types.add_layouts(unit.layouts, nullptr);
  unit.device_declarations = keep(device.types.text + device.declarations);
  unit.device_functions = keep(device.functions);
  list_statics(device.file);
  device.file.add_replacement_sites();
}

} // namespace kpar
