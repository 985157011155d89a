// Describes one kernel: the order of the steps, its names and flags, and its lists of variables.
#include "kernel.h"

#include "../analyse/scans.h"
#include "describe.h"

#include <llvm/Support/Path.h>

namespace kpar {

namespace {

const size_t most_scan_bytes = 384, most_partial_bytes = 1024, most_host_copy_bytes = 512;

const char *clause_text(const Directive &directive, clause_kind kind) {
  const struct clause *clause = directive.find(kind);
  return clause && clause->value ? keep("(" + directive.text(clause->value) + ")") : nullptr;
}

void read_clauses(const Directive &directive, struct kernel &model) {
  const struct clause *schedule = directive.find(CLAUSE_SCHEDULE);
  model.label = clause_text(directive, CLAUSE_NAME);
  model.chunk = clause_text(directive, CLAUSE_SCHEDULE);
  model.team_size = clause_text(directive, CLAUSE_TEAM_SIZE);
  model.vector_length = clause_text(directive, CLAUSE_VECTOR_LENGTH);
  model.dynamic = schedule && StringRef(schedule->word) == "dynamic";
}

unsigned flags_of(const Kernel &kernel) {
  unsigned flags = (kernel.nest.on_host() ? KPAR_KERNEL_ON_HOST : 0) |
                   (kernel.nest.in_order ? KPAR_KERNEL_IN_ORDER : 0) |
                   (kernel.nest.is_team() ? KPAR_KERNEL_TEAM : 0) |
                   (kernel.model.parallel->light ? KPAR_KERNEL_LIGHT : 0);
  kernel.nest.each([&](const Nest &nest) {
    if (nest.serial) return;
    if (nest.level == 2) flags |= KPAR_KERNEL_VECTOR;
    for (const Target &target : nest.targets)
      if (target.model.floating &&
          !(target.model.is_array && target.model.holding != HELD_IN_REGISTERS))
        flags |= KPAR_KERNEL_FIXED_ORDER;
  });
  return flags;
}

bool may_call_kernels(const File &file, const Callees &callees) {
  return callees.calls_unknown() ||
         llvm::any_of(callees.functions(), [&](const FunctionDecl *function) {
           return contains(file, function->getBody(),
                           [&](const Stmt *node) { return file.directive(node); });
         });
}

// generated name = function "@" file ":" line ["#" number] ["/" tag]
void give_names(Kernel &kernel) {
  const struct line *line = kernel.file.line(kernel.nest.directive);
  const struct clause *tag = kernel.nest.directive.find(CLAUSE_TAG);
  string function = kernel.nest.function->getName().str(), number = to_string(line->number);
  string name = function + "@" + llvm::sys::path::filename(line->file).str() + ":" + number;
  string symbol = "kpar_" + device_identifier(function) + "line" + number;
  auto ordinal = [&](const string &given, const char *separator) {
    unsigned count = ++kernel.device.kernel_names[given];
    return count > 1 ? separator + to_string(count) : "";
  };
  name += ordinal(name, "#");
  symbol += ordinal(symbol, "_");
  kernel.model.name = keep(tag ? name + "/" + tag->word : name);
  if (kernel.on_device) kernel.model.symbol = keep(symbol + kernel.device.suffix);
}

std::optional<string> launch_trips(Kernel &kernel, const Nest &nest) {
  LaunchValues launch(kernel.file, kernel.captures);
  vector<string> counts;
  for (const Header &header : nest.headers) {
    auto first = launch.value_of(header.first), bound = launch.value_of(header.bound);
    if (!first || !bound || !header.model.step) return std::nullopt;
    bool inclusive = header.model.relation == AT_MOST || header.model.relation == AT_LEAST;
    counts.push_back("(((long)" + *bound + " - (long)" + *first + ") / " +
                     to_string(header.model.step) + (inclusive ? " + 1)" : ")"));
  }
  return llvm::join(counts, " * ");
}

// One loop of unknown length makes the longest unknown.
string_list estimate_trips(Kernel &kernel, unsigned level) {
  string_list list = {};
  bool known = true;
  *APPEND(list) = "1";
  kernel.nest.each([&](const Nest &nest) {
    if (nest.level != level || nest.serial) return;
    std::optional<string> trips = launch_trips(kernel, nest);
    known &= kernel.parallels[&nest]->regular = trips.has_value();
    if (trips) *APPEND(list) = keep(*trips);
  });
  return known ? list : string_list{};
}

void check_partial_bytes(const File &file, const Nest &nest) {
  size_t most = nest.is_scan() ? most_scan_bytes : most_partial_bytes;
  size_t bytes = partial_bytes(file, nest);
  if (!nest.serial && bytes > most)
    file.error(nest.directive, "on a GPU the targets of this loop may take " + to_string(most) +
                                   " bytes, but they take " + to_string(bytes) +
                                   "; split it into several loops");
}

void print_body(Kernel &kernel) {
  pass_steps(kernel);
  build_tree(kernel);
  kernel.model.reach.flags =
      kernel.printer.flags | kernel.device.print_functions(*kernel.nest.callees, kernel.note());
}

void describe_for_device(Kernel &kernel) {
  const Nest &nest = kernel.nest;
  kernel.file.unit.has_device_code = true;
  kernel.device.types.add_layouts(kernel.model.layouts, &nest);
  check_constant_addresses(kernel.file, kernel.reach.cells);
  nest.each([&](const Nest &inner) { check_partial_bytes(kernel.file, inner); });
  if (nest.is_team()) {
    kernel.model.thread_trips = estimate_trips(kernel, 1);
    kernel.model.vector_trips = estimate_trips(kernel, 2);
  }
  describe_reach(kernel.device, kernel.reach.cells, kernel.captures, *nest.callees,
                 kernel.model.reach);
}

// A copy tells the host compiler that no store in the loop changes the variable.
bool is_copied(const Kernel &kernel, const Root &root) {
  const VarDecl *variable = root.variable;
  if (!variable || root.global || variable->getTLSKind() != VarDecl::TLS_None ||
      kernel.file.thread_private.count(root.text))
    return false;
  if (variable->hasGlobalStorage() && kernel.nest.callees->calls_unknown()) return false;
  return root.kind == KPAR_ARGUMENT_VALUE ||
         (root.type->isRecordType() && kernel.file.size_of(root.type) <= most_host_copy_bytes &&
          kernel.captures.changes->is_stable(variable));
}

// The launch takes its address.
void drop_register(File &file, const VarDecl *variable) {
  const StringRef word = "register";
  size_t at = StringRef(file.unit.source.text, file.offset(variable)).rfind(word);
  if (at != StringRef::npos) file.replace({at, at + word.size()}, string(word.size(), ' '));
}

void list_variables(Kernel &kernel) {
  struct kernel &model = kernel.model;
  for (const Private &own : kernel.nest.privates)
    *APPEND(model.privates) = keep(own.variable->getName().str());
  for (const Root &root : kernel.captures.roots) {
    bool object = root.kind == KPAR_ARGUMENT_OBJECT;
    if (object && root.variable && root.variable->getStorageClass() == SC_Register)
      drop_register(kernel.file, root.variable);
    if (is_copied(kernel, root))
      *APPEND(model.copied) = keep(root.text);
    else if (object && root.variable)
      *APPEND(model.shared) = keep(root.text);
    const char *reached = keep(object ? root.text : "*" + root.text);
    unsigned uses = Cells::uses_through(root);
    if (uses & KPAR_READ) *APPEND(model.read) = reached;
    if (uses & KPAR_WRITTEN) *APPEND(model.written) = reached;
  }
}

} // namespace

void describe_kernel(DeviceFile &device, const Nest &nest, const Liveness &liveness) {
  Kernel kernel(device, nest, liveness);
  File &file = kernel.file;
  struct kernel &model = *(*APPEND(file.unit.kernels) = &kernel.model);
  describe_for_host(kernel, nest);
  model.parallel = kernel.parallels[&nest];
  read_clauses(nest.directive, model);
  give_names(kernel);
  model.flags = flags_of(kernel);
  model.calls = may_call_kernels(file, *nest.callees);
  model.partial_bytes = partial_bytes(file, nest);

  kernel.reach.analyse(nest, kernel.on_device);
  nest.each([&](const Nest &inner) {
    if (inner.is_scan()) check_scan(file, inner, kernel.reach);
  });
  pass_targets(kernel);
  // The explanation lists scratch and barriers, which only the device's code has.
  if (kernel.on_device || (file.options.explain && !nest.on_host())) print_body(kernel);
  if (kernel.on_device) describe_for_device(kernel);
  describe_arguments(kernel);
  list_variables(kernel);
}

} // namespace kpar
