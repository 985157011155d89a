// Declarations and initialisers for the device.
#include "printer.h"

namespace kpar {

string Printer::define(const string &type, const string &name, const string &value) const {
  return has_jumps ? type + " " + name + ";\n" + name + " = " + value + ";\n"
                   : type + " " + name + " = " + value + ";\n";
}

Printed Printer::declare_extents(QualType type) {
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
  if (isa<ImplicitValueInitExpr>(value)) return;
  if (text) {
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

Printed Printer::compound_literal(const CompoundLiteralExpr *literal) {
  QualType type = literal->getType();
  const VarDecl *placed = names.literals.lookup(literal);
  string name = placed ? names.variables[placed] : fresh_name("literal");
  if (!placed) temporaries += types.name(type) + " " + name + ";\n";
  vector<string> steps = {"kpar::clear(" + name + ")"};
  stores(name, type, literal->getInitializer(), steps);
  return "(*(" + llvm::join(steps, ", ") + ", &" + name + "))";
}

Declaration Printer::declare(const Decl *declaration, std::optional<kpar_scratch_owner> owner) {
  Declaration result = {declare_extents(declared_type(declaration)), ""};
  const auto *variable = dyn_cast<VarDecl>(declaration);
  if (!variable || !variable->hasLocalStorage()) return result;
  if (variable->hasAttr<CleanupAttr>())
    refuse(variable, "kpar does not translate the cleanup attribute");
  result.declare += place(variable, owner);
  const Expr *value = variable->getInit();
  string object = names.variables[variable];
  if (!value && host.zeroes_locals) {
    QualType type = variable->getType();
    result.initialise = !has_open_size(type)
                            ? "kpar::clear(" + object + ");\n"
                            : "::memset((void *)" + object + ", 0, " +
                                  string(extent(type, variable)) + " * sizeof *" + object + ");\n";
  }
  if (!value) return result;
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

} // namespace kpar
