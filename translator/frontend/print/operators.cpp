// C's unary and binary operators for the device.
#include "printer.h"

namespace kpar {

// The device's namespace for an operation that the host's options define in their own way, or null.
const char *Printer::special_rules(BinaryOperatorKind kind, QualType left, QualType right) const {
  bool is_product = kind == BO_Mul && left->isAnyComplexType();
  if (right->isAnyComplexType() && (is_product || kind == BO_Div))
    return host.complex_range == COMPLEX_LIMITED  ? "limited_range"
           : host.complex_range == COMPLEX_SCALED ? "scaled_range"
                                                  : nullptr;
  bool may_overflow = (kind == BO_Add || kind == BO_Sub || kind == BO_Mul) &&
                      left->isSignedIntegerType() && right->isSignedIntegerType() &&
                      !file.ast.isPromotableIntegerType(left);
  if (!may_overflow) return nullptr;
  return host.traps ? "trapping" : host.wraps ? "wrapping" : nullptr;
}

// The operands have had the usual arithmetic conversions, which leave a real one real.
Printed Printer::arithmetic(BinaryOperatorKind kind, QualType left_type, const string &left,
                            QualType right_type, const string &right) {
  static const std::map<BinaryOperatorKind, string> functions = {
      {BO_Add, "add"}, {BO_Sub, "subtract"}, {BO_Mul, "multiply"}, {BO_Div, "divide"}};
  const char *rules = special_rules(kind, left_type, right_type);
  if (!rules) return left + " " + BinaryOperator::getOpcodeStr(kind).str() + " " + right;
  string callee = "kpar::" + string(rules) + "::" + functions.at(kind);
  if (right_type->isAnyComplexType())
    return callee + "(" + convert(right_type, left_type, "(" + left + ")") + ", " + right + ")";
  if (host.traps) flags |= KPAR_STOPS;
  return callee + "<" + types.value_name(left_type) + ">(" + left + ", " + right + ")";
}

bool Printer::needs_integer_address(QualType pointer) const {
  return host.pointers_wrap && pointer->isPointerType();
}

// A pointer moves by the size of what it points to, which C++ does not know of every C type.
Printed Printer::moved(const Expr *pointer, const string &sign, const Expr *distance) {
  QualType target = pointer->getType()->getPointeeType();
  string type = types.value_name(pointer->getType());
  if (needs_integer_address(pointer->getType()))
    return in_order({"((", type, ")kpar::wrapping::moved(", target->isVoidType() ? "(char *)" : "",
                     tight(pointer), ", 0UL", sign, "(unsigned long)", tight(distance), " * ",
                     extent(target, pointer), "))"});
  if (target->isVoidType())
    return in_order({"((", type, ")((char *)", tight(pointer), sign, tight(distance), "))"});
  return in_order(
      {"(", tight(pointer), sign, tight(distance), " * ", extent(target, pointer), ")"});
}

static bool has_odd_stride(QualType pointer) {
  return pointer->isPointerType() && (pointer->getPointeeType()->isVoidType() ||
                                      pointer->getPointeeType()->isVariableArrayType());
}

// The member, if it is a bit-field or packed, so that no pointer of its type can reach it.
static const MemberExpr *unaddressable_member(const ASTContext &ast, const Expr *lvalue) {
  const auto *access = dyn_cast<MemberExpr>(lvalue->IgnoreParens());
  const auto *field = access ? cast<FieldDecl>(access->getMemberDecl()) : nullptr;
  return field && (field->isBitField() ||
                   ast.getDeclAlign(field) < ast.getTypeAlignInChars(field->getType()))
             ? access
             : nullptr;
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
  string old = convert(left, type, "kpar_old");
  QualType right = operand ? operand->getType() : type;
  string next = convert(type, result, "(" + arithmetic(kind, left, old, right, "kpar_by") + ")");
  bool by_bytes = type->isVoidPointerType();
  if (by_bytes) old = "(char *)" + old;
  if (needs_integer_address(type))
    next = "(" + name + ")kpar::wrapping::moved(" + old + ", 0UL" + op + "kpar_by)";
  else if (by_bytes)
    next = "(" + name + ")(" + old + op + "kpar_by)";
  if (!by_bytes && has_odd_stride(type))
    amount = "(" + amount + ") * " + extent(type->getPointeeType(), node);

  const MemberExpr *member = unaddressable_member(file.ast, lvalue);
  if (member && (names.expressions.count(member) || is_atomic_object(lvalue))) member = nullptr;
  string place = "*kpar_at", address;
  if (member) {
    place = "kpar_at->" + DeviceTypes::member(cast<FieldDecl>(member->getMemberDecl()));
    types.define_pointee(member->getBase()->getType());
    address = (member->isArrow() ? "" : "&") + tight(member->getBase());
  } else {
    address = "&" + tight(lvalue);
  }
  string text = "({\nauto *kpar_at = " + address + ";\nauto kpar_by = " + amount + ";\n";
  text += "auto kpar_next = [&](" + name + " kpar_old) -> " + name + " { return " + next +
          "; };\n" + name + " kpar_was = ";
  if (!is_atomic_object(lvalue))
    return text + place + ";\n" + name + " kpar_now = " + place + " = kpar_next(kpar_was);\n" +
           (postfix ? "kpar_was" : "kpar_now") + ";\n})";
  const char *native =
      AtomicUpdate{match_update(file, node).value_or(Update{node, lvalue})}.native();
  text += native ? "kpar::fenced(kpar::atomic_" + string(native) +
                       "(kpar::fenced(kpar_at), kpar_by));\n"
                 : "kpar::fenced(kpar::atomic_update(kpar::fenced(kpar_at), kpar_next));\n";
  return text + (postfix ? "kpar_was" : "kpar_next(kpar_was)") + ";\n})";
}

Printed Printer::increment(const UnaryOperator *operation) {
  const Expr *operand = operation->getSubExpr();
  QualType type = operand->getType();
  string op = operation->isIncrementOp() ? "++" : "--";
  types.define_pointee(type);
  if (type->isBooleanType() || type->isAnyComplexType() || type->isAtomicType() ||
      has_odd_stride(type) || special_rules(BO_Add, type, type))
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
  case UO_Minus:
    return special_rules(BO_Sub, type, type)
               ? arithmetic(BO_Sub, type, "0", type, expression(operand))
               : "-" + tight(operand);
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
    BinaryOperatorKind kind = BinaryOperator::getOpForCompoundAssignment(operation->getOpcode());
    QualType result = compound->getComputationResultType();
    if (type->isAtomicType() || has_odd_stride(type) || needs_integer_address(type) ||
        result->isAnyComplexType() || special_rules(kind, result, right->getType()) ||
        (host.saturates && type->isIntegerType() && result->isRealFloatingType()))
      return modify(operation, left, kind, right, false);
  } else if (type->isPointerType() && right->getType()->isPointerType()) {
    if (!operation->isComparisonOp() && has_odd_stride(type)) return odd_difference(left, right);
    return in_order({expression(left), op, as(type, right)});
  } else if (has_odd_stride(operation->getType()) || needs_integer_address(operation->getType())) {
    return type->isPointerType() ? moved(left, op, right) : moved(right, op, left);
  }
  string first = expression(left), second = expression(right);
  return arithmetic(operation->getOpcode(), type, first, right->getType(), second);
}

} // namespace kpar
