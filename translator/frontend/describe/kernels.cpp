// A kernel's names, arguments and device code.
#include "kernels.h"

#include "../analyse/scans.h"

#include <kpar/grid.h>
#include <llvm/Support/Path.h>

namespace kpar {
namespace {

const size_t most_scan_bytes = 384, most_partial_bytes = 1024, most_parameter_bytes = 4096,
             most_host_copy_bytes = 512;

void each_nest(const Nest &nest, llvm::function_ref<void(const Nest &)> visit) {
  visit(nest);
  for (const Nest *inner : nest.inner) each_nest(*inner, visit);
}

const char *clause_text(const Directive &directive, clause_kind kind) {
  const struct clause *clause = directive.find(kind);
  return clause && clause->value ? keep("(" + directive.text(clause->value) + ")") : nullptr;
}

unsigned call_flags(const Callees &callees) {
  bool stops =
      callees.calls(Call::Assert) || callees.calls(Call::Exit) || callees.calls(Call::Abort);
  return (callees.calls(Call::Print) ? KPAR_PRINTS : 0) | (stops ? KPAR_STOPS : 0) |
         (callees.recursive ? KPAR_RECURSES : 0);
}

void check_constant_addresses(const File &file, Reach &reach) {
  for (const Cell &cell : reach.cells.all) {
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

void describe_reach(const File &file, DeviceFile &device, Cells &cells, Captures &captures,
                    const Callees &callees, struct reach &reach) {
  reach.flags |= call_flags(callees);
  for (const Root &root : captures.roots) {
    if (!root.global) continue;
    struct argument global = describe_root(file, cells, root);
    global.name = keep(device.global_name(root.variable));
    *APPEND(reach.globals) = global;
  }
  for (const FunctionDecl *function : callees.external)
    *APPEND(reach.calls) = keep(summary_symbol(function));
}

class KernelBuilder {
public:
  KernelBuilder(File &file, DeviceFile &device, const Nest &nest, const Liveness &liveness)
      : file(file), device(device), nest(nest), captures(file, &nest, &liveness),
        reach(file, captures), printer(device, nest.function, nest.body, &captures, &kernel,
                                       {{nest.directive, "in this kernel"}}) {}

  void build() {
    describe_for_host(file, nest, models, kernel);
    kernel.parallel = models[&nest];
    *APPEND(file.unit.kernels) = &kernel;
    read_clauses();
    reach.analyse(nest, on_device);
    each_nest(nest, [&](const Nest &inner) {
      if (inner.is_scan()) check_scan(file, inner, reach);
    });
    add_targets();
    if (on_device || (file.options.explain && !nest.on_host())) print();
    if (on_device) describe_reach(file, device, reach.cells, captures, *nest.callees, kernel.reach);
    add_arguments();
    name();
    list_variables();
  }

private:
  File &file;
  DeviceFile &device;
  const Nest &nest;
  const bool on_device = file.options.cuda && !nest.on_host();
  struct kernel &kernel = *NEW(struct kernel);
  Models models;
  Captures captures;
  Reach reach;
  Printer printer;

  void read_clauses() {
    const Directive &directive = nest.directive;
    const struct clause *schedule = directive.find(CLAUSE_SCHEDULE);
    kernel.label = clause_text(directive, CLAUSE_NAME);
    kernel.chunk = clause_text(directive, CLAUSE_SCHEDULE);
    kernel.team_size = clause_text(directive, CLAUSE_TEAM_SIZE);
    kernel.vector_length = clause_text(directive, CLAUSE_VECTOR_LENGTH);
    kernel.dynamic = schedule && StringRef(schedule->word) == "dynamic";
    kernel.flags = (nest.on_host() ? KPAR_KERNEL_ON_HOST : 0) |
                   (nest.is_team() ? KPAR_KERNEL_TEAM : 0) |
                   (kernel.parallel->light ? KPAR_KERNEL_LIGHT : 0);
    kernel.calls = nest.callees->calls_unknown() ||
                   llvm::any_of(nest.callees->functions(), [&](const FunctionDecl *function) {
                     return contains(file, function->getBody(),
                                     [&](const Stmt *node) { return file.directive(node); });
                   });
    each_nest(nest, [&](const Nest &inner) {
      if (inner.serial) return;
      if (inner.level == 2) kernel.flags |= KPAR_KERNEL_VECTOR;
      for (const Target &target : inner.targets)
        if (target.model.floating &&
            !(target.model.is_array && target.model.holding != HELD_IN_REGISTERS))
          kernel.flags |= KPAR_KERNEL_FIXED_ORDER;
    });
  }

  // generated name = function "@" file ":" line ["#" number] ["/" tag]
  void name() {
    const struct line *line = source_line(&file.unit.source, nest.directive.offset);
    const struct clause *tag = nest.directive.find(CLAUSE_TAG);
    string function = nest.function->getName().str(), number = to_string(line->number);
    string name = function + "@" + llvm::sys::path::filename(line->file).str() + ":" + number;
    string symbol = "kpar_" + device_identifier(function) + "line" + number;
    unsigned namesakes = ++device.kernel_names[name], same_symbols = ++device.kernel_names[symbol];
    kernel.name = keep(name + (namesakes > 1 ? "#" + to_string(namesakes) : "") +
                       (tag ? "/" + string(tag->word) : ""));
    if (on_device)
      kernel.symbol =
          keep(symbol + (same_symbols > 1 ? "_" + to_string(same_symbols) : "") + device.suffix);
  }

  Root &add_root(kpar_argument_kind kind, const string &name, const string &text, QualType type,
                 const string &host) {
    Root &root = captures.add({kind, text, type, nullptr, host});
    root.name = name;
    root.passed = true;
    return root;
  }

  void add_target(const Target &target, struct target &model) {
    string name = model.name, bytes = name + "_count * sizeof(" + name + "_type)";
    if (target.identity)
      add_root(KPAR_ARGUMENT_VALUE, name + "_identity", "the identity", target.element,
               name + "_start");
    if (model.holding == HELD_IN_REGISTERS) {
      QualType type =
          !model.is_array
              ? target.element
              : file.ast.getConstantArrayType(target.element, llvm::APInt(64, model.elements),
                                              nullptr, ArraySizeModifier::Normal, 0);
      add_root(KPAR_ARGUMENT_TARGET, name, model.text, type, name + "_where").bytes = bytes;
      return;
    }
    Root &elements = add_root(KPAR_ARGUMENT_OBJECT, name + "_where", model.text, target.element,
                              name + "_where");
    elements.bytes = bytes;
    elements.cell = reach.cells.fresh();
    reach.cells.mark(elements.cell, target.element, KPAR_READ | KPAR_WRITTEN | KPAR_INDEXED);
    add_root(KPAR_ARGUMENT_VALUE, name + "_count", "the length", file.ast.UnsignedLongTy,
             name + "_count");
    bool atomic = model.holding == HELD_BY_ATOMICS;
    size_t fixed = model.elements * file.size_of(target.element);
    bool surely_fits = atomic && fixed && printer.promise_shared(fixed);
    model.scratch = printer.request(model.text, bytes, file.ast.getTypeAlign(target.element) / 8,
                                    atomic ? KPAR_PER_BLOCK : KPAR_PER_LANE,
                                    !atomic       ? KPAR_LEVEL_GLOBAL
                                    : surely_fits ? KPAR_LEVEL_SHARED
                                                  : KPAR_LEVEL_OPTIONAL);
    reach.synchronises = true;
  }

  void add_targets() {
    for (size_t i = 0; i < nest.targets.size(); i++)
      add_target(nest.targets[i], kernel.parallel->targets.items[i]);
    kernel.partial_bytes = partial_bytes(file, nest);
  }

  void pass_steps() {
    for (size_t i = 0; i < nest.headers.size(); i++) {
      struct loop &loop = kernel.parallel->loops.items[i];
      QualType type = nest.headers[i].index->getType();
      string step = "kpar_l" + to_string(loop.id) + "_step";
      if (!loop.step) add_root(KPAR_ARGUMENT_VALUE, step, "the step", file.ast.LongTy, step);
      if (!loop.pointer) continue;
      printer.types.name(type->getPointeeType());
      if (type->getPointeeType()->isVariableArrayType())
        loop.device_scale = keep(printer.extent(type->getPointeeType(), nest.headers[i].index));
    }
  }

  std::optional<string> launch_trips(const Nest &inner) {
    vector<string> counts;
    for (const Header &header : inner.headers) {
      auto first = captures.launch_value(header.first), bound = captures.launch_value(header.bound);
      if (!first || !bound || !header.model.step) return std::nullopt;
      bool inclusive = header.model.relation == AT_MOST || header.model.relation == AT_LEAST;
      counts.push_back("(((long)" + *bound + " - (long)" + *first + ") / " +
                       to_string(header.model.step) + (inclusive ? " + 1)" : ")"));
    }
    return llvm::join(counts, " * ");
  }

  // One loop of unknown length makes the longest unknown.
  void estimate_trips(unsigned level, string_list &list) {
    bool known = true;
    *APPEND(list) = "1";
    each_nest(nest, [&](const Nest &inner) {
      if (inner.level != level || inner.serial) return;
      std::optional<string> trips = launch_trips(inner);
      known &= models[&inner]->regular = trips.has_value();
      if (trips) *APPEND(list) = keep(*trips);
    });
    if (!known) list = {};
  }

  void print() {
    pass_steps();
    build_tree(file, printer, reach, nest, models, kernel);
    kernel.reach.flags =
        device.print_functions(*nest.callees, {nest.directive, "in this kernel"}) | printer.flags;
    if (!on_device) return;
    file.unit.has_device_code = true;
    device.types.add_layouts(kernel.layouts, &nest);
    check_constant_addresses(file, reach);
    if (nest.is_team())
      estimate_trips(1, kernel.thread_trips), estimate_trips(2, kernel.vector_trips);
    each_nest(nest, [&](const Nest &inner) {
      size_t most = inner.is_scan() ? most_scan_bytes : most_partial_bytes;
      if (!inner.serial && partial_bytes(file, inner) > most)
        file.error(inner.directive, "on a GPU the targets of this loop may take " +
                                        to_string(most) + " bytes, but they take " +
                                        to_string(partial_bytes(file, inner)) +
                                        "; split it into several loops");
    });
  }

  // Threads of a team, and atomics, see each other's stores, which `restrict` lets a compiler
  // delay.
  bool may_restrict(const Root &root) const {
    Cell *cell = Cells::find(root.cell);
    Cell *reached = root.kind == KPAR_ARGUMENT_OBJECT    ? cell
                    : cell && root.type->isPointerType() ? cell->target
                                                         : nullptr;
    unsigned uses = reached ? Cells::uses(reached) : 0;
    return uses && (uses == KPAR_READ ||
                    (!nest.is_team() && !reach.synchronises && nest.callees->external.empty()));
  }

  string device_type(const Root &root) {
    if (root.kind == KPAR_ARGUMENT_OBJECT) return printer.types.name(root.type) + " *";
    const ConstantArrayType *array = file.ast.getAsConstantArrayType(root.type);
    if (!array) return printer.types.value_name(root.type);
    return "kpar::values<" + printer.types.value_name(array->getElementType()) + ", " +
           to_string(array->getZExtSize()) + ">";
  }

  void add_arguments() {
    size_t bytes = sizeof(struct kpar_grid) + kernel.scratch.count * sizeof(struct kpar_scratch);
    for (Root &root : captures.roots) {
      if (root.global) continue;
      struct argument argument = describe_root(file, reach.cells, root);
      if (on_device && root.passed) {
        argument.name = keep(printer.name_of(root));
        argument.type = keep(device_type(root));
        argument.restricted = may_restrict(root);
        bytes += llvm::alignTo(argument.size, 8) +
                 (root.kind == KPAR_ARGUMENT_TARGET ? 2 * sizeof(void *) : 0);
      }
      *APPEND(kernel.arguments) = argument;
    }
    if (on_device && bytes > most_parameter_bytes)
      file.error(nest.directive, "this kernel takes " + to_string(bytes) +
                                     " bytes of values from outside, and a GPU allows " +
                                     to_string(most_parameter_bytes) +
                                     "; put some into an array, or split the kernel");
  }

  // A copy tells the host compiler that no store in the loop changes the variable.
  bool is_copied(const Root &root) const {
    const VarDecl *variable = root.variable;
    if (!variable || root.global || variable->getTLSKind() != VarDecl::TLS_None ||
        file.thread_private.count(root.text))
      return false;
    if (variable->hasGlobalStorage() && nest.callees->calls_unknown()) return false;
    return root.kind == KPAR_ARGUMENT_VALUE ||
           (root.type->isRecordType() && file.size_of(root.type) <= most_host_copy_bytes &&
            captures.is_stable(variable));
  }

  // The launch takes its address.
  void drop_register(const VarDecl *variable) const {
    const StringRef word = "register";
    size_t at = StringRef(file.unit.source.text, file.offset(variable)).rfind(word);
    if (at != StringRef::npos) file.replace({at, at + word.size()}, string(word.size(), ' '));
  }

  void list_variables() {
    for (const Private &own : nest.privates)
      *APPEND(kernel.privates) = keep(own.variable->getName().str());
    for (const Root &root : captures.roots) {
      Cell *cell = Cells::find(root.cell);
      bool object = root.kind == KPAR_ARGUMENT_OBJECT;
      if (object && root.variable && root.variable->getStorageClass() == SC_Register)
        drop_register(root.variable);
      if (is_copied(root))
        *APPEND(kernel.copied) = keep(root.text);
      else if (object && root.variable)
        *APPEND(kernel.shared) = keep(root.text);
      Cell *reached = object ? cell : cell ? cell->target : nullptr;
      unsigned uses = reached ? Cells::uses(reached) : 0;
      if (uses & KPAR_READ) *APPEND(kernel.read) = keep(object ? root.text : "*" + root.text);
      if (uses & KPAR_WRITTEN) *APPEND(kernel.written) = keep(object ? root.text : "*" + root.text);
    }
  }
};

} // namespace

void describe_kernel(File &file, DeviceFile &device, const Nest &nest, const Liveness &liveness) {
  KernelBuilder(file, device, nest, liveness).build();
}

void describe_function(File &file, DeviceFile &device, const FunctionDecl *function) {
  Callees callees(file, function->getBody());
  Captures captures(file, nullptr, nullptr);
  Reach reach(file, captures);
  vector<Cell *> pointers = reach.analyse_exported(function);
  check_constant_addresses(file, reach);
  Note reason = {function, "in this 'kpar function'"};
  struct exported_function exported = {keep(summary_symbol(function)), {}};
  exported.reach.flags =
      device.print_function(function, {reason}) | device.print_functions(callees, reason);
  describe_reach(file, device, reach.cells, captures, callees, exported.reach);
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

} // namespace kpar
