// Where a variable lives on the device: in local memory, in scratch or on the heap.
#include "printer.h"

namespace kpar {

// Larger arrays would make the driver reserve gigabytes of local memory for all resident threads.
static const size_t most_local_bytes = 2048, most_function_bytes = 16384;
static const size_t surely_shared_bytes = 40 << 10;

size_t Printer::request(const string &text, const string &bytes, size_t alignment,
                        kpar_scratch_owner owner, kpar_scratch_level level) {
  *APPEND(kernel->scratch) = {keep(text), keep(bytes), alignment, owner, level};
  return kernel->scratch.count - 1;
}

// Shared memory that every GPU has is promised now, so that its own instructions can be used.
bool Printer::promise_shared(size_t bytes) {
  if (demands_shared || shared_bytes + bytes > surely_shared_bytes) return false;
  shared_bytes += llvm::alignTo(bytes, 16);
  return true;
}

// Points `name` at memory of the runtime's. `known` is the size at launch, as a host expression.
Printed Printer::storage(const VarDecl *variable, const string &name, const string &type,
                         const string &bytes, std::optional<string> known,
                         std::optional<kpar_scratch_owner> owner) {
  string label = quoted(variable->getName().str().c_str());
  if (!kernel) {
    flags |= KPAR_USES_HEAP | KPAR_MAY_FAIL;
    return "kpar::heap_array " + name + "heap(" + bytes + ", " + label + ");\n" +
           define(type, name, "(" + type + ")" + name + "heap.data");
  }
  const Directive *directive = file.scratch_directives.lookup(variable);
  const Expr *bound = directive ? directive->value(CLAUSE_BYTES) : nullptr;
  const Expr *asked = directive ? directive->value(CLAUSE_LEVEL) : nullptr;
  bool bounded = (!known && bound) || launch->guesses;
  if (!known && bound) known = launch->value_of(bound);
  if (!known && file.options.cuda)
    file.error(bound ? Where(bound) : Where(variable),
               "the size of " + quote(variable) +
                   " cannot be computed before the launch; give an upper bound that can, with "
                   "'#pragma kpar scratch bytes(...)' before the declaration");
  auto alignment = static_cast<size_t>(file.ast.getDeclAlign(variable).getQuantity());
  size_t fixed = file.size_of(variable->getType());
  bool has_fixed_size = known == to_string(fixed) + "UL";
  kpar_scratch_level level = owner ? KPAR_LEVEL_ANY : KPAR_LEVEL_GLOBAL;
  if (asked)
    level = constant_integer(file, asked) == 0 ? KPAR_LEVEL_SHARED : KPAR_LEVEL_GLOBAL;
  else if (owner == KPAR_PER_TEAM && has_fixed_size && promise_shared(fixed + 2 * alignment))
    level = KPAR_LEVEL_SHARED;
  string number = to_string(request(variable->getName().str(), known.value_or("0"), alignment,
                                    owner.value_or(KPAR_PER_LANE), level));
  if (bounded) flags |= KPAR_MAY_FAIL;
  return (bounded ? "kpar::check_scratch(" + bytes + ", kpar_places.at[" + number + "], " + label +
                        ");\n"
                  : "") +
         define(type, name, "(" + type + ")kpar_scratch" + number);
}

// Gives the variable a place and a name, but no value.
Printed Printer::place(const VarDecl *variable, std::optional<kpar_scratch_owner> owner) {
  QualType type = variable->getMostRecentDecl()->getType();
  string name = fresh_name(variable->getName());
  size_t bytes = file.size_of(fixed_element(file.ast, type));
  bool large = bytes > (kernel ? most_local_bytes : most_function_bytes) && (kernel || !has_jumps);
  if (!types.is_supported(type)) refuse(variable, "a GPU has no type " + quote(type));
  if (owner || large || has_open_size(type) ||
      (kernel && file.scratch_directives.count(variable))) {
    string pointer = types.name(type) + " *";
    string size = extent(type, variable) + " * " + to_string(bytes) + "UL";
    string text = storage(variable, name, pointer, size,
                          launch ? launch->bytes_of(type) : std::nullopt, owner);
    names.variables[variable] = has_open_size(type) ? name : "(*" + name + ")";
    return text;
  }
  names.variables[variable] = name;
  string aligned =
      variable->hasAttr<AlignedAttr>()
          ? "alignas(" + to_string(file.ast.getDeclAlign(variable).getQuantity()) + ") "
          : "";
  return aligned + types.name(type) + " " + name + ";\n";
}

Printed Printer::declare_private(const Private &own, std::optional<kpar_scratch_owner> owner) {
  if (!own.count) return place(own.variable, owner);
  QualType type = own.variable->getType();
  string name = fresh_name(own.variable->getName()),
         size = " * " + to_string(file.size_of(type->getPointeeType())) + "UL";
  // The host evaluates the kernel's own clauses.
  bool outermost = captures && !file.within(own.count, kernel->parallel->body);
  std::optional<string> count = outermost ? "(" + own.count_text + ")"
                                : launch  ? launch->value_of(own.count)
                                          : std::nullopt;
  string first = "0";
  if (own.first && outermost)
    first = pass("first", own.first_text);
  else if (own.first)
    first = tight(own.first);
  string pointer = types.value_name(type);
  string text = storage(own.variable, name, pointer, outermost ? "0" : tight(own.count) + size,
                        count ? std::optional(*count + size) : std::nullopt, owner);
  names.variables[own.variable] = name;
  return own.first ? text + name + " -= " + first + ";\n" : text;
}

} // namespace kpar
