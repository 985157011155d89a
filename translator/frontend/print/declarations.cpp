// Variables on the device: where they live, and their initialisers.
#include "printer.h"

namespace kpar {

// Larger arrays would make the driver reserve gigabytes of local memory for all resident threads.
static const size_t most_local_bytes = 2048, most_function_bytes = 16384;
static const size_t surely_shared_bytes = 40 << 10;

string Printer::define(const string &type, const string &name, const string &value) const {
  return has_jumps ? type + " " + name + ";\n" + name + " = " + value + ";\n"
                   : type + " " + name + " = " + value + ";\n";
}

string Printer::declare_extents(QualType type) {
  string text;
  for (const VariableArrayType *array : own_variable_arrays(type)) {
    const Expr *size = array->getSizeExpr();
    string count = "(long)" + tight(size), inner = extent(array->getElementType(), size);
    text += define("long", extents[size] = fresh_name("extent"),
                   inner == "1" ? count : count + " * " + inner);
  }
  return text;
}

// Initialisers become stores into cleared memory, since C++ has neither C's designators nor its
// conversions.
void Printer::stores(const string &object, QualType type, const Expr *value, vector<string> &out) {
  const auto *list = dyn_cast<InitListExpr>(value);
  const auto *text = type->isArrayType() ? dyn_cast<StringLiteral>(value->IgnoreParens()) : nullptr;

  if (isa<ImplicitValueInitExpr>(value) || text) {

    if (text)
      out.push_back("::memcpy(&" + object + ", " +
                    quoted_bytes(text->getBytes().data(), text->getByteLength()) + ", " +
                    to_string(std::min<size_t>(text->getByteLength(), file.size_of(type))) + ")");
  } else if (isa<DesignatedInitUpdateExpr>(value)) {
    refuse(value, "compilers disagree on an initialiser that overrides part of a struct value (an "
                  "assignment afterwards would do)");
  } else if (!list) {
    out.push_back(object + " = " + as(type, value));
  } else if (list->getNumInits() == 1 &&
             (list->isTransparent() || list->isStringLiteralInit() || is_scalar(type))) {
    stores(object, type, list->getInit(0), out);
  } else if (type->isRecordType()) {
    for (auto [field, element] : initialised_members(list))
      stores(object + "." + DeviceTypes::member(field), field->getType(), element, out);
  } else if (const ArrayType *array = file.ast.getAsArrayType(type)) {
    for (unsigned i = 0; i < list->getNumInits(); i++)
      stores(object + "[" + to_string(i) + "]", array->getElementType(), list->getInit(i), out);
  } else if (list->getNumInits()) {
    refuse(value, "kpar does not translate this initialiser");
  }
}

string Printer::compound_literal(const CompoundLiteralExpr *literal) {
  QualType type = literal->getType();
  string name = fresh_name("literal");
  temporaries += types.name(type) + " " + name + ";\n";
  vector<string> steps = {"kpar::clear(" + name + ")"};
  stores(name, type, literal->getInitializer(), steps);
  return "(*(" + llvm::join(steps, ", ") + ", &" + name + "))";
}

// See is_constant for what may stand here.
string Printer::constant(QualType type, const Expr *value) {
  vector<string> elements;
  const auto *list = dyn_cast<InitListExpr>(value);
  if (isa<ImplicitValueInitExpr>(value)) return "{}";
  if (const auto *text = dyn_cast<StringLiteral>(bare(value))) {
    if (type->isPointerType())
      return "(" + types.value_name(type) + ")" +
             quoted_bytes(text->getBytes().data(), text->getByteLength());
    string element = types.value_name(file.ast.getBaseElementType(type));
    for (char c : text->getBytes().take_front(file.size_of(type)))
      elements.push_back("(" + element + ")" + to_string(c));
  } else if (!list) {
    return type->isPointerType() ? "nullptr" : folded(value).value_or("0");
  } else if (list->isStringLiteralInit() || (is_scalar(type) && list->getNumInits() == 1)) {
    return constant(type, list->getInit(0));
  } else {
    for (const Expr *element : list->inits())
      elements.push_back(constant(element->getType(), element));
  }
  return "{" + llvm::join(elements, ", ") + "}";
}

// Shared memory that every GPU has is promised now, so that its own instructions can be used.
bool Printer::promise_shared(size_t bytes) {
  if (demands_shared || shared_bytes + bytes > surely_shared_bytes) return false;
  shared_bytes += llvm::alignTo(bytes, 16);
  return true;
}

// Points `name` at memory of the runtime's. `known` is the size at launch, as a host expression.
string Printer::storage(const VarDecl *variable, const string &name, const string &type,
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
  bool bounded = (!known && bound) || captures->guesses;
  if (!known && bound) known = captures->launch_value(bound);
  if (!known && file.options.cuda)
    file.error(bound ? Where(bound) : Where(variable),
               "the size of " + quote(variable) +
                   " cannot be computed before the launch; give an upper bound that can, with "
                   "'#pragma kpar scratch bytes(...)' before the declaration");
  kpar_scratch_level level = owner ? KPAR_LEVEL_ANY : KPAR_LEVEL_GLOBAL;
  auto alignment = static_cast<size_t>(file.ast.getDeclAlign(variable).getQuantity());
  size_t fixed = file.size_of(variable->getType());
  bool has_fixed_size = known == to_string(fixed) + "UL";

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
string Printer::place(const VarDecl *variable, std::optional<kpar_scratch_owner> owner) {
  QualType type = variable->getMostRecentDecl()->getType();
  string name = fresh_name(variable->getName());
  size_t bytes = file.size_of(fixed_element(file.ast, type));
  bool large = bytes > (kernel ? most_local_bytes : most_function_bytes) && (kernel || !has_jumps);
  if (!types.is_supported(type)) refuse(variable, "a GPU has no type " + quote(type.getAsString()));
  if (owner || large || has_open_size(type) ||
      (kernel && file.scratch_directives.count(variable))) {
    string text = storage(variable, name, types.name(type) + " *",
                          extent(type, variable) + " * " + to_string(bytes) + "UL",
                          captures ? captures->launch_bytes(type) : std::nullopt, owner);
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

Declaration Printer::declare(const Decl *declaration, std::optional<kpar_scratch_owner> owner) {
  Declaration result = {declare_extents(declared_type(declaration)), ""};
  const auto *variable = dyn_cast<VarDecl>(declaration);
  if (!variable || !variable->hasLocalStorage()) return result;
  if (variable->hasAttr<CleanupAttr>())
    refuse(variable, "kpar does not translate the cleanup attribute");
  result.declare += place(variable, owner);
  const Expr *value = variable->getInit();
  if (!value) return result;
  string object = names.variables[variable];
  vector<string> steps;
  bool listed = isa<InitListExpr>(value) || variable->getType()->isArrayType();
  if (listed)
    steps.push_back(has_open_size(variable->getType())
                        ? refuse(value, "kpar does not translate this initialiser")
                        : "kpar::clear(" + object + ")");
  stores(object, variable->getType(), value, steps);
  for (const string &step : steps) result.initialise += step + ";\n";
  return result;
}

string Printer::declare_private(const Private &own, std::optional<kpar_scratch_owner> owner) {
  if (!own.count) return place(own.variable, owner);
  QualType type = own.variable->getType();
  string name = fresh_name(own.variable->getName()),
         size = " * " + to_string(file.size_of(type->getPointeeType())) + "UL";
  // The host evaluates the kernel's own clauses.
  bool outermost = captures && !file.within(own.count, kernel->parallel->body);
  std::optional<string> count = outermost  ? "(" + own.count_text + ")"
                                : captures ? captures->launch_value(own.count)
                                           : std::nullopt;
  string first = "0";
  if (own.first && outermost)
    first = pass("first", own.first_text);
  else if (own.first)
    first = tight(own.first);
  string text =
      storage(own.variable, name, types.value_name(type), outermost ? "0" : tight(own.count) + size,
              count ? std::optional(*count + size) : std::nullopt, owner);
  names.variables[own.variable] = name;
  return own.first ? text + name + " -= " + first + ";\n" : text;
}

} // namespace kpar
