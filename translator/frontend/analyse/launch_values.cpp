// Host expressions for values of a kernel's body.
#include "launch_values.h"

namespace kpar {

static string host_value(const Root &root) {
  if (!root.parent || root.parent->kind == KPAR_ARGUMENT_OBJECT) return root.text;
  string parent = host_value(*root.parent), type = "__typeof__(" + root.text + ")";
  return "(" + parent + " ? *(" + type + " *)kpar_readable((const char *)" + parent + " + " +
         to_string(root.offset) + ", sizeof(" + type + ")) : 0)";
}

std::optional<string> LaunchValues::variable_value(const VarDecl *variable) {
  if (captures.changes->is_reassigned(variable) || kernel.is_index(variable)) return std::nullopt;
  if (!file.within(variable, kernel.range)) return variable->getName().str();
  return variable->hasInit() ? value_of(variable->getInit()) : std::nullopt;
}

std::optional<string> LaunchValues::element_value(const Expr *lvalue) {
  Place place = place_of(lvalue);
  const VarDecl *storage = place.storage();
  if (!storage || captures.changes->is_reassigned(storage) || file.within(storage, kernel.range))
    return std::nullopt;
  string text = storage->getName().str(), inside = "1";
  for (const Place::Step &step : place.steps) {
    std::optional<string> index = step.index ? value_of(step.index) : "0";
    if (!index) return std::nullopt;
    if (!step.field)
      inside += " && (unsigned long)" + *index + " < sizeof " + text + " / sizeof " + text + "[0]";
    text += !step.field                     ? "[" + *index + "]"
            : step.field->getName().empty() ? ""
                                            : "." + step.field->getName().str();
  }
  guesses++;
  return "(" + inside + " ? " + text + " : 0)";
}

std::optional<string> LaunchValues::call_value(const CallExpr *expression) {
  Call call = classify(file, expression);
  if (!call.library && !(call.kind == Call::Visible && is_pure(file, expression)))
    return std::nullopt;
  vector<string> values;
  for (const Expr *argument : call.arguments) {
    std::optional<string> value = value_of(argument);
    if (!value) return std::nullopt;
    values.push_back(*value);
  }
  guesses++;
  return call.function->getName().str() + "(" + llvm::join(values, ", ") + ")";
}

std::optional<string> LaunchValues::operation_value(const Expr *expression) {
  const auto *binary = dyn_cast<BinaryOperator>(expression);
  const auto *unary = dyn_cast<UnaryOperator>(expression);
  if (!isa<CastExpr, ConditionalOperator>(expression) && !(binary && !binary->isAssignmentOp()) &&
      !(unary && unary->isArithmeticOp()))
    return std::nullopt;
  vector<string> parts;
  for (const Stmt *child : live_children(file, expression)) {
    std::optional<string> part = value_of(cast<Expr>(child));
    if (!part) return std::nullopt;
    parts.push_back(*part);
  }
  if (constant_condition(file, expression)) return binary ? "!!" + parts[0] : parts[0];
  if (unary)
    return "(" + UnaryOperator::getOpcodeStr(unary->getOpcode()).str() + " " + parts[0] + ")";
  if (parts.size() == 3) return "(" + parts[0] + " ? " + parts[1] + " : " + parts[2] + ")";
  if (!binary) {
    QualType type = expression->getType().getCanonicalType().getUnqualifiedType();
    bool same =
        cast<CastExpr>(expression)->getCastKind() == CK_LValueToRValue || type->isEnumeralType();
    return same ? parts[0] : "(" + type.getAsString() + ")" + parts[0];
  }
  guesses += expression->getType()->isFloatingType();
  string result = "(" + parts[0] + " " + binary->getOpcodeStr().str() + " " + parts[1] + ")";
  bool divides = (binary->getOpcode() == BO_Div || binary->getOpcode() == BO_Rem) &&
                 !constant_integer(file, binary->getRHS());
  return divides ? "(" + parts[1] + " ? " + result + " : 0)" : result;
}

std::optional<string> LaunchValues::value_of(const Expr *expression) {
  const int deepest = 32;
  if (auto value = constant_integer(file, expression)) return to_string(*value) + "L";
  expression = expression->IgnoreParens();
  if (depth == deepest || !expression->getType()->isRealType()) return std::nullopt;
  if (isa<FloatingLiteral>(expression) && file.in_code(expression)) return file.code(expression);
  llvm::SaveAndRestore deeper(depth, depth + 1);
  if (Root *root = captures.path(expression)) return host_value(*root);
  if (isa<DeclRefExpr>(expression)) return variable_value(named_variable(expression));
  if (isa<ArraySubscriptExpr, MemberExpr>(expression)) return element_value(expression);
  if (const auto *call = dyn_cast<CallExpr>(expression)) return call_value(call);
  if (const auto *size = dyn_cast<UnaryExprOrTypeTraitExpr>(expression))
    return bytes_of(size->getTypeOfArgument());
  return operation_value(expression);
}

std::optional<string> LaunchValues::bytes_of(QualType type) {
  const VariableArrayType *array = file.ast.getAsVariableArrayType(type);
  if (!array) return to_string(file.size_of(type)) + "UL";
  if (auto extent = captures.outer_extent(array))
    return "(" + *extent + " * " + *bytes_of(fixed_element(file.ast, type)) + ")";
  if (!file.within(array->getSizeExpr(), kernel.range)) return std::nullopt;
  auto count = value_of(array->getSizeExpr()), element = bytes_of(array->getElementType());
  return count && element ? std::optional(*count + " * " + *element) : std::nullopt;
}

} // namespace kpar
