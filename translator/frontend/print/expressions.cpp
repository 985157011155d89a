// Expressions for the device. The user's parentheses stay, and whatever is lowered gets its own.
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

string Printer::number(QualType type, const APValue &value, Where where) {
  string name = types.value_name(type);
  if (value.isInt()) return integer(value.getInt(), name);
  if (value.isFloat() && types.is_supported(type)) return real(value.getFloat(), name == "float");
  if (!value.isComplexFloat() || !types.is_supported(type))
    return refuse(where, "a GPU has no type " + quote(type.getAsString()));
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

// As the operand of a prefix or postfix operator.
string Printer::tight(const Expr *node) {
  string text = expression(node);
  const Expr *shown = node->IgnoreImpCasts();
  bool primary = !isa<UnaryOperator, BinaryOperator, AbstractConditionalOperator>(shown);
  return primary ? text : "(" + text + ")";
}

string Printer::convert(QualType to, QualType from, const string &value) {
  to = without_atomic(to);
  from = without_atomic(from);
  string type = types.value_name(to);
  if (type == types.value_name(from)) return value;
  const auto *complex = to->getAs<ComplexType>();
  if (complex && from->isAnyComplexType()) return "kpar::complex_cast<" + type + ">(" + value + ")";
  if (complex) return "(" + type + "{" + convert(complex->getElementType(), from, value) + ", 0})";
  if (from->isAnyComplexType() && !to->isVoidType())
    return to->isBooleanType() ? "(" + value + " != " + types.value_name(from) + "{})"
                               : "((" + type + ")" + value + ".re)";
  // C++ refuses a cast from a pointer that loses bits.
  bool narrows = from->isPointerType() && to->isIntegerType() && !to->isBooleanType();
  return "((" + type + ")" + (narrows ? "(unsigned long)" : "") + value + ")";
}

// Types that C calls compatible may still differ here.
string Printer::as(QualType type, const Expr *node) {
  bool same =
      types.value_name(without_atomic(type)) == types.value_name(without_atomic(node->getType()));
  return same ? expression(node) : convert(type, node->getType(), tight(node));
}

// Of an unsigned bit-field wider than int, GCC's sums wrap sooner than Clang's and nvcc's.
static bool computes_in_own_width(const File &file, const FunctionDecl *function,
                                  const CastExpr *load) {
  const FieldDecl *field = load->getSubExpr()->getSourceBitField();
  unsigned width = field ? field->getBitWidthValue(file.ast) : 0;
  if (width <= 32 || width >= 64 || !field->getType()->isUnsignedIntegerType()) return false;
  const Stmt *user =
      file.parents(function).getParentIgnoreParenImpCasts(const_cast<CastExpr *>(load));
  const auto *binary = dyn_cast_or_null<BinaryOperator>(user);
  return binary ? !binary->isAssignmentOp() && !binary->isLogicalOp()
                : isa_and_nonnull<UnaryOperator, ConditionalOperator>(user);
}

string Printer::conversion(const CastExpr *cast) {
  const Expr *operand = cast->getSubExpr();
  QualType type = cast->getType();
  string sizes = isa<CStyleCastExpr>(cast) ? declare_extents(type) : "";
  if (!sizes.empty()) return "({\n" + sizes + as(type, operand) + ";\n})";
  switch (cast->getCastKind()) {
  case CK_LValueToRValue:
    if (!file.unit.clang_host && computes_in_own_width(file, function, cast))
      return refuse(
          cast, "GCC computes with this bit-field in its own width (a cast to its type would do)");
    if (const VarDecl *named = named_variable(operand);
        named && !names.variables.count(named) && is_constant(file, named))
      if (auto value = folded(cast)) return *value;
    if (!operand->getType()->isAtomicType() || names.expressions.count(operand->IgnoreParens()))
      return expression(operand);
    return "kpar::fenced(kpar::atomic_load(&" + tight(operand) + "))";
  case CK_ArrayToPointerDecay:
  case CK_FunctionToPointerDecay: return expression(operand);
  case CK_NullToPointer: return "((" + types.value_name(type) + ")0)";
  case CK_ToVoid:
    return operand->isLValue() && isa<DeclRefExpr>(bare(operand))
               ? "((void)0)"
               : "((void)" + tight(operand) + ")";
  case CK_ToUnion: return refuse(cast, "kpar does not translate a cast to a union");
  default: break;
  }
  // DBL_MAX and its kind are long double literals under a cast.
  if (!types.is_supported(operand->getType()) || isa<IntegerLiteral, FloatingLiteral>(operand))
    if (auto value = folded(cast)) return *value;
  return isa<CStyleCastExpr>(cast) ? convert(type, operand->getType(), tight(operand))
                                   : as(type, operand);
}

// A pointer moves by the size of what it points to, which C++ does not know of every C type.
string Printer::moved(const Expr *pointer, const string &sign, const Expr *distance) {
  QualType target = pointer->getType()->getPointeeType();
  string type = types.value_name(pointer->getType());
  if (target->isVoidType())
    return "((" + type + ")((char *)" + tight(pointer) + sign + tight(distance) + "))";
  return "(" + tight(pointer) + sign + tight(distance) + " * " + extent(target, pointer) + ")";
}

static bool has_odd_stride(QualType pointer) {
  return pointer->isPointerType() && (pointer->getPointeeType()->isVoidType() ||
                                      pointer->getPointeeType()->isVariableArrayType());
}

// ++, -- and compound assignment, where C++ has no such operator or another meaning.
string Printer::modify(const Expr *node, const Expr *lvalue, BinaryOperatorKind kind,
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
  if (!lvalue->getType()->isAtomicType() || names.expressions.count(lvalue->IgnoreParens())) {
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

string Printer::unary(const UnaryOperator *operation) {
  const Expr *operand = operation->getSubExpr();
  QualType type = operand->getType();
  string op = UnaryOperator::getOpcodeStr(operation->getOpcode()).str();
  if (operation->isIncrementDecrementOp()) {
    if (type->isPointerType()) types.name(type->getPointeeType());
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
  switch (operation->getOpcode()) {
  case UO_AddrOf: return has_open_size(type) ? expression(operand) : "&" + tight(operand);
  case UO_Deref:
    return has_open_size(operation->getType()) || operation->getType()->isVoidType()
               ? expression(operand)
               : "*" + tight(operand);
  case UO_Real: return type->isAnyComplexType() ? tight(operand) + ".re" : expression(operand);
  case UO_Imag:
    return type->isAnyComplexType()
               ? tight(operand) + ".im"
               : "(" + expression(operand) + ", " + convert(type, file.ast.IntTy, "0") + ")";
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

string Printer::binary(const BinaryOperator *operation) {
  const Expr *left = operation->getLHS(), *right = operation->getRHS();
  QualType type = left->getType();
  string op = " " + operation->getOpcodeStr().str() + " ";
  for (const Expr *side : {left, right})
    if (side->getType()->isPointerType() &&
        (operation->isAdditiveOp() || operation->isCompoundAssignmentOp()))
      types.name(side->getType()->getPointeeType());
  if (operation->isCommaOp()) return effect(left) + ", " + expression(right);
  if (operation->isLogicalOp()) {
    if (auto known = constant_condition(file, operation))
      return *known == (operation->getOpcode() == BO_LAnd) ? "(!!" + condition(right, true) + ")"
             : *known                                      ? "1"
                                                           : "0";
    return condition(left) + op + condition(right);
  }
  if (operation->isCompoundAssignmentOp()) {
    if (type->isAtomicType() || has_odd_stride(type) ||
        cast<CompoundAssignOperator>(operation)->getComputationResultType()->isAnyComplexType())
      return modify(operation, left,
                    BinaryOperator::getOpForCompoundAssignment(operation->getOpcode()), right,
                    false);
  } else if (operation->isAssignmentOp()) {
    if (!type->isAtomicType() || names.expressions.count(left->IgnoreParens()))
      return expression(left) + op + as(type, right);
    return "({\nauto kpar_value = " + as(type, right) + ";\nkpar::atomic_store(kpar::fenced(&" +
           tight(left) + "), kpar_value);\nkpar::fenced(kpar_value);\n})";
  } else if (type->isPointerType() && right->getType()->isPointerType()) {
    if (operation->isComparisonOp() || !has_odd_stride(type))
      return expression(left) + op + as(type, right);
    if (type->getPointeeType()->isVoidType())
      return "((char *)" + tight(left) + " - (char *)" + tight(right) + ")";
    return "((" + tight(left) + " - " + convert(type, right->getType(), tight(right)) + ") / " +
           extent(type->getPointeeType(), left) + ")";
  } else if (has_odd_stride(operation->getType())) {
    return type->isPointerType() ? moved(left, op, right) : moved(right, op, left);
  }
  return expression(left) + op + expression(right);
}

string Printer::condition(const Expr *node, bool as_operand) {
  if (node->getType()->isAnyComplexType()) return as(file.ast.BoolTy, node);
  return as_operand ? tight(node) : expression(node);
}

string Printer::choice(const AbstractConditionalOperator *operation) {
  QualType type = operation->getType();
  auto arm = [&](const Expr *value) {
    return type->isVoidType() ? "(void)(" + effect(value) + ")" : as(type, value);
  };
  if (auto known = constant_condition(file, operation))
    return "(" + arm(*known ? operation->getTrueExpr() : operation->getFalseExpr()) + ")";
  string first;
  if (const auto *short_form = dyn_cast<BinaryConditionalOperator>(operation)) {
    string name = names.expressions[short_form->getOpaqueValue()] = fresh_name("tested");
    first = types.value_name(short_form->getCommon()->getType()) + " " + name + " = " +
            expression(short_form->getCommon()) + ";\n";
  }
  string text = condition(operation->getCond()) + " ? " + arm(operation->getTrueExpr()) + " : " +
                arm(operation->getFalseExpr());
  return first.empty() ? text : "({\n" + first + text + ";\n})";
}

string Printer::size(const UnaryExprOrTypeTraitExpr *operation) {
  QualType type = operation->getTypeOfArgument();
  if (!operation->isArgumentType() && operation->getArgumentExpr()->HasSideEffects(file.ast))
    return refuse(operation, "kpar does not translate a side effect under sizeof");
  string sizes = operation->isArgumentType() ? declare_extents(type) : "";
  string bytes = "(" + extent(type, operation) + " * " +
                 to_string(file.size_of(fixed_element(file.ast, type))) + "UL)";
  return sizes.empty() ? bytes : "({\n" + sizes + bytes + ";\n})";
}

string Printer::statement_expression(const StmtExpr *block) {
  string text = "({\n";
  const Stmt *last =
      block->getType()->isVoidType() ? nullptr : block->getSubStmt()->getStmtExprResult();
  for (const Stmt *child : block->getSubStmt()->body())
    text += child == last && isa<Expr>(child) ? as(block->getType(), cast<Expr>(child)) + ";\n"
                                              : statement(child);
  return text + (last ? "})" : "(void)0;\n})");
}

string Printer::effect(const Stmt *node) {
  auto merged = names.merges.find(node);
  if (merged != names.merges.end())
    return "(" + StringRef(merge(*merged->second.first, *merged->second.second)).rtrim().str() +
           ")";
  return expression(cast<Expr>(node));
}

// A typedef may lower a type's alignment, which the device's text has no way to say.
static bool is_unaligned_access(const File &file, const Expr *node) {
  QualType type = node->getType();
  return isa<UnaryOperator, ArraySubscriptExpr>(node) && node->isLValue() &&
         type->getAs<TypedefType>() && !type->isIncompleteType() &&
         file.ast.getTypeAlign(type) < file.ast.getTypeAlign(type.getCanonicalType());
}

string Printer::expression(const Expr *node) {
  if (string known = names.expressions.lookup(node); !known.empty()) return known;
  if (names.merges.count(node)) return effect(node);
  if (Root *root = captures ? captures->path(node) : nullptr)
    return name_of(*root) + (root->type->isArrayType() ? ".at" : "");
  QualType type = node->getType();
  if (!type->isFunctionType() && !types.is_supported(type) &&
      (!node->isLValue() || type->isAtomicType()))
    return refuse(node, "a GPU has no type " + quote(type.getAsString()));
  if (is_unaligned_access(file, node))
    return refuse(node, "a GPU cannot follow a pointer to the under-aligned type " +
                            quote(type.getAsString()) + " (memcpy or a packed struct would do)");
  types.name(type);

  if (const auto *inner = dyn_cast<ParenExpr>(node))
    return "(" + expression(inner->getSubExpr()) + ")";
  if (const Expr *inner = node->IgnoreParens(); inner != node) return "(" + expression(inner) + ")";
  if (const auto *full = dyn_cast<FullExpr>(node)) return expression(full->getSubExpr());
  if (const auto *cast = dyn_cast<CastExpr>(node)) return conversion(cast);
  if (const auto *operation = dyn_cast<UnaryOperator>(node)) return unary(operation);
  if (const auto *operation = dyn_cast<BinaryOperator>(node)) return binary(operation);
  if (const auto *operation = dyn_cast<AbstractConditionalOperator>(node)) return choice(operation);
  if (const auto *invocation = dyn_cast<CallExpr>(node)) return call(invocation);
  if (const auto *operation = dyn_cast<AtomicExpr>(node)) return atomic_builtin(operation);
  if (const auto *block = dyn_cast<StmtExpr>(node)) return statement_expression(block);
  if (const auto *literal = dyn_cast<CompoundLiteralExpr>(node)) return compound_literal(literal);
  if (const auto *name = dyn_cast<DeclRefExpr>(node);
      name && !isa<EnumConstantDecl>(name->getDecl()))
    return variable(name);
  if (const auto *member = dyn_cast<MemberExpr>(node)) {
    const auto *field = cast<FieldDecl>(member->getMemberDecl());
    types.name(file.ast.getRecordType(field->getParent()));
    return tight(member->getBase()) + (member->isArrow() ? "->" : ".") + DeviceTypes::member(field);
  }
  if (const auto *element = dyn_cast<ArraySubscriptExpr>(node);
      element && element->getBase()->getType()->isPointerType()) {
    if (has_open_size(type)) return moved(element->getBase(), " + ", element->getIdx());
    return tight(element->getBase()) + "[" + expression(element->getIdx()) + "]";
  }
  const auto *name = dyn_cast<PredefinedExpr>(node);
  // In C, GCC's __PRETTY_FUNCTION__ is only the name.
  if (name && !file.unit.clang_host)
    return "(*(" + types.name(type) + " *)" + quoted(function->getName().str().c_str()) + ")";
  const auto *text = name ? name->getFunctionName() : dyn_cast<StringLiteral>(node);
  if (text && text->getCharByteWidth() == 1)
    return "(*(" + types.name(type) + " *)" +
           quoted_bytes(text->getBytes().data(), text->getByteLength()) + ")";
  if (auto value = folded(node)) return *value;
  if (const auto *operation = dyn_cast<UnaryExprOrTypeTraitExpr>(node)) return size(operation);
  return refuse(node, "kpar does not translate this expression for a GPU (" +
                          string(node->getStmtClassName()) + ")");
}

} // namespace kpar
