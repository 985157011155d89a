// Numbers, strings and constant tables for the device.
#include "printer.h"

namespace kpar {

static string integer(const llvm::APSInt &value, const string &type) {
  static const std::map<string, string> suffixes = {
      {"int", ""},         {"unsigned", "U"},
      {"long", "L"},       {"unsigned long", "UL"},
      {"long long", "LL"}, {"unsigned long long", "ULL"}};
  auto suffix = suffixes.find(type);
  if (suffix != suffixes.end() && !value.isNegative())
    return llvm::toString(value, 10) + suffix->second;
  llvm::APSInt wide = value.extOrTrunc(128);
  if (wide.isSignedIntN(63)) return "((" + type + ")" + llvm::toString(wide, 10, true) + ")";
  string low = to_string(wide.extractBitsAsZExtValue(64, 0)) + "UL";
  if (value.getBitWidth() <= 64) return "((" + type + ")" + low + ")";
  return "((" + type + ")((unsigned __int128)" + to_string(wide.extractBitsAsZExtValue(64, 64)) +
         "UL << 64 | " + low + "))";
}

static string real(const llvm::APFloat &value, bool single) {
  string suffix = single ? "f" : "", sign = value.isNegative() ? "-" : "";
  if (value.isNaN()) return "(" + sign + "__builtin_nan" + suffix + "(\"\"))";
  if (value.isInfinity()) return "(" + sign + "__builtin_huge_val" + suffix + "())";
  double exact = value.convertToDouble();
  string text;
  for (int digits = 1; text.empty() || (single ? strtof(text.c_str(), nullptr)
                                               : strtod(text.c_str(), nullptr)) != exact;
       digits++)
    text = format("%.*g", digits, exact);
  if (text.find_first_of(".e") == string::npos) text += ".0";
  return value.isNegative() ? "(" + text + suffix + ")" : text + suffix;
}

Printed Printer::number(QualType type, const APValue &value, Where where) {
  string name = types.value_name(type);
  if (value.isInt()) return integer(value.getInt(), name);
  if (value.isFloat() && types.is_supported(type)) return real(value.getFloat(), name == "float");
  if (!value.isComplexFloat() || !types.is_supported(type))
    return refuse(where, "a GPU has no type " + quote(type));
  bool single = file.size_of(type) == 8;
  return "(" + name + "{" + real(value.getComplexFloatReal(), single) + ", " +
         real(value.getComplexFloatImag(), single) + "})";
}

std::optional<string> Printer::folded(const Expr *node) {
  Expr::EvalResult result;
  if (!node->getType()->isArithmeticType() || !node->EvaluateAsRValue(result, file.ast) ||
      result.HasSideEffects || result.Val.isLValue())
    return std::nullopt;
  return number(node->getType(), result.Val, node);
}

// See is_constant for what may stand here.
Printed Printer::constant(QualType type, const Expr *value) {
  vector<string> elements;
  const auto *list = dyn_cast<InitListExpr>(value);
  if (isa<ImplicitValueInitExpr>(value)) return "{}";
  if (const auto *text = dyn_cast<StringLiteral>(bare(value))) {
    if (type->isPointerType() && text->getCharByteWidth() > 1)
      return in_order({"(", types.value_name(type), ")", table(text->getType(), text, "text")});
    if (type->isPointerType())
      return "(" + types.value_name(type) + ")" +
             quoted_bytes(text->getBytes().data(), text->getByteLength());
    string element = types.value_name(file.ast.getBaseElementType(type));
    size_t width = text->getCharByteWidth();
    for (size_t i = 0; i < std::min<size_t>(text->getLength(), file.size_of(type) / width); i++)
      elements.push_back("(" + element + ")" + to_string(text->getCodeUnit(i)));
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

// The name of the device's copy of a constant, which is declared when it is first needed.
Printed Printer::table(QualType type, const Expr *value, StringRef wanted) {
  if (string known = device.tables.lookup(value); !known.empty()) return known;
  string spelled = types.name(type), elements = constant(type, value);
  string name = device_identifier(wanted) + "c" + to_string(device.tables.size());
  device.declarations +=
      "static __device__ " + spelled + " const " + name + " = " + elements + ";\n";
  return device.tables[value] = name;
}

Printed Printer::table_lvalue(QualType type, const Expr *value, StringRef wanted) {
  return in_order({"const_cast<", types.name(type), " &>(", table(type, value, wanted), ")"});
}

Printed Printer::string_literal(const Expr *node) {
  const auto *name = dyn_cast<PredefinedExpr>(node);
  const auto *text = name ? name->getFunctionName() : cast<StringLiteral>(node);
  if (text->getCharByteWidth() > 1) return table_lvalue(node->getType(), text, "text");
  // In C, GCC's __PRETTY_FUNCTION__ is only the name.
  StringRef bytes = name && !file.unit.clang_host ? function->getName() : text->getBytes();
  return "(*(" + types.name(node->getType()) + " *)" + quoted_bytes(bytes.data(), bytes.size()) +
         ")";
}

} // namespace kpar
