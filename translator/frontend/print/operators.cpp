// C's unary and binary operators for the device.
#include "printer.h"

namespace kpar {

// A pointer moves by the size of what it points to, which C++ does not know of every C type.
Printed Printer::moved(const Expr *pointer, const string &sign, const Expr *distance) {
  QualType target = pointer->getType()->getPointeeType();
  string type = types.value_name(pointer->getType());
  if (target->isVoidType())
    return in_order({"((", type, ")((char *)", tight(pointer), sign, tight(distance), "))"});
  return in_order(
      {"(", tight(pointer), sign, tight(distance), " * ", extent(target, pointer), ")"});
}

static bool has_odd_stride(QualType pointer) {
  return pointer->isPointerType() && (pointer->getPointeeType()->isVoidType() ||
                                      pointer->getPointeeType()->isVariableArrayType());
}

// ++, -- and compound assignment, where C++ has no such operator or another meaning.
Printed Printer::modify(const Expr *node, const Expr *lvalue, BinaryOperatorKind kind,
                        const Expr *operand, bool postfix) {
  QualType type = without_atomic(lvalue->getType());
  const auto *compound = dyn_cast<CompoundAssignOperator>(node);
  QualType left = compound ? compound->getComputationLHSType() : type;
  QualType result = compound ? compound->getComputationResultType() : type;
  string name = types.value_name(type), op = " " + BinaryOperator::getOpcodeStr(kind).str() + " ";
  string amount = operand                    ? expression(operand)
                  : type->isAnyComplexType() ? convert(type, file.ast.IntTy, "1")
                                             : "1";
  string next = convert(type, result, "(" + convert(left, type, "kpar_old") + op + "kpar_by)");
  if (type->isPointerType() && type->getPointeeType()->isVoidType())
    next = "(" + name + ")((char *)kpar_old" + op + "kpar_by)";
  else if (has_odd_stride(type))
    amount = "(" + amount + ") * " + extent(type->getPointeeType(), node);

  string text = "({\nauto *kpar_at = &" + tight(lvalue) + ";\nauto kpar_by = " + amount + ";\n";
  text += "auto kpar_next = [&](" + name + " kpar_old) -> " + name + " { return " + next +
          "; };\n" + name + " kpar_was = ";
  if (!is_atomic_object(lvalue)) {
    text += "*kpar_at;\n*kpar_at = kpar_next(kpar_was);\n";
  } else {
    const char *native =
        AtomicUpdate{match_update(file, node).value_or(Update{node, lvalue})}.native();
    text += native ? "kpar::fenced(kpar::atomic_" + string(native) +
                         "(kpar::fenced(kpar_at), kpar_by));\n"
                   : "kpar::fenced(kpar::atomic_update(kpar::fenced(kpar_at), kpar_next));\n";
  }
  return text + (postfix ? "kpar_was" : "kpar_next(kpar_was)") + ";\n})";
}

Printed Printer::increment(const UnaryOperator *operation) {
  const Expr *operand = operation->getSubExpr();
  QualType type = operand->getType();
  string op = operation->isIncrementOp() ? "++" : "--";
  types.define_pointee(type);
  if (type->isBooleanType() && operand->refersToBitField()) {
    if (operation->isPostfix() && !is_discarded(file.parents(function), operation))
      return refuse(operation, "kpar does not translate this use of a _Bool bit-field");
    return "(" + tight(operand) + " " + op[0] + "= 1)";
  }
  if (type->isBooleanType() || type->isAnyComplexType() || type->isAtomicType() ||
      has_odd_stride(type))
    return modify(operation, operand, operation->isIncrementOp() ? BO_Add : BO_Sub, nullptr,
                  operation->isPostfix());
  return operation->isPostfix() ? tight(operand) + op : op + tight(operand);
}

Printed Printer::unary(const UnaryOperator *operation) {
  const Expr *operand = operation->getSubExpr();
  QualType type = operand->getType();
  string op = UnaryOperator::getOpcodeStr(operation->getOpcode()).str();
  if (operation->isIncrementDecrementOp()) return increment(operation);
  switch (operation->getOpcode()) {
  case UO_AddrOf: return has_open_size(type) ? expression(operand) : "&" + tight(operand);
  case UO_Deref:
    return has_open_size(operation->getType()) || operation->getType()->isVoidType()
               ? expression(operand)
               : "*" + tight(operand);
  case UO_Real: return type->isAnyComplexType() ? tight(operand) + ".re" : expression(operand);
  case UO_Imag:
    return type->isAnyComplexType() ? tight(operand) + ".im"
                                    : in_order({"(", expression(operand), ", ",
                                                convert(type, file.ast.IntTy, "0"), ")"});
  case UO_Plus: return expression(operand);
  case UO_Not:
    return type->isAnyComplexType() ? "kpar::conjugate(" + expression(operand) + ")"
                                    : "~" + tight(operand);
  case UO_LNot:
    return "!" + (type->isAnyComplexType() ? as(file.ast.BoolTy, operand) : tight(operand));
  case UO_Minus: return "-" + tight(operand);
  default: return refuse(operation, "kpar does not translate the operator " + quote(op));
  }
}

Printed Printer::logical(const BinaryOperator *operation) {
  const Expr *left = operation->getLHS(), *right = operation->getRHS();
  bool is_and = operation->getOpcode() == BO_LAnd;
  std::optional<bool> known = constant_condition(file, operation);
  if (!known) return in_order({condition(left), is_and ? " && " : " || ", condition(right)});
  if (*known == is_and) return "(!!" + condition(right, true) + ")";
  return *known ? "1" : "0";
}

Printed Printer::assignment(const Expr *lvalue, const Expr *value) {
  QualType type = lvalue->getType();
  if (!is_atomic_object(lvalue)) return in_order({expression(lvalue), " = ", as(type, value)});
  return in_order({"({\nauto kpar_value = ", as(type, value),
                   ";\nkpar::atomic_store(kpar::fenced(&", tight(lvalue),
                   "), kpar_value);\nkpar::fenced(kpar_value);\n})"});
}

Printed Printer::odd_difference(const Expr *left, const Expr *right) {
  QualType type = left->getType();
  if (type->getPointeeType()->isVoidType())
    return in_order({"((char *)", tight(left), " - (char *)", tight(right), ")"});
  return in_order({"((", tight(left), " - ", convert(type, right->getType(), tight(right)), ") / ",
                   extent(type->getPointeeType(), left), ")"});
}

Printed Printer::binary(const BinaryOperator *operation) {
  const Expr *left = operation->getLHS(), *right = operation->getRHS();
  QualType type = left->getType();
  string op = " " + operation->getOpcodeStr().str() + " ";
  if (operation->isAdditiveOp() || operation->isCompoundAssignmentOp())
    for (const Expr *side : {left, right}) types.define_pointee(side->getType());
  if (operation->isCommaOp()) return in_order({effect(left), ", ", expression(right)});
  if (operation->isLogicalOp()) return logical(operation);
  if (operation->getOpcode() == BO_Assign) return assignment(left, right);
  if (const auto *compound = dyn_cast<CompoundAssignOperator>(operation)) {
    if (type->isAtomicType() || has_odd_stride(type) ||
        compound->getComputationResultType()->isAnyComplexType())
      return modify(operation, left,
                    BinaryOperator::getOpForCompoundAssignment(operation->getOpcode()), right,
                    false);
  } else if (type->isPointerType() && right->getType()->isPointerType()) {
    if (!operation->isComparisonOp() && has_odd_stride(type)) return odd_difference(left, right);
    return in_order({expression(left), op, as(type, right)});
  } else if (has_odd_stride(operation->getType())) {
    return type->isPointerType() ? moved(left, op, right) : moved(right, op, left);
  }
  return in_order({expression(left), op, expression(right)});
}

} // namespace kpar
