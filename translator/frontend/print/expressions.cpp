// Expressions for the device. The user's parentheses stay, and whatever is lowered gets its own.
#include "printer.h"

namespace kpar {

// As the operand of a prefix or postfix operator.
Printed Printer::tight(const Expr *node) {
  string text = expression(node);
  const Expr *shown = node->IgnoreImpCasts();
  bool primary = !isa<UnaryOperator, BinaryOperator, AbstractConditionalOperator>(shown);
  return primary ? text : "(" + text + ")";
}

// Under an `atomic` directive, the name of an _Atomic object stands for a plain copy.
bool Printer::is_atomic_object(const Expr *lvalue) const {
  return lvalue->getType()->isAtomicType() && !names.expressions.count(lvalue->IgnoreParens());
}

Printed Printer::convert(QualType to, QualType from, const string &value) {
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
  if (host.saturates && from->isRealFloatingType() && to->isIntegerType() && !to->isBooleanType())
    return "kpar::saturated<" + type + ">(" + value + ")";
  // C++ refuses a cast from a pointer that loses bits.
  bool narrows = from->isPointerType() && to->isIntegerType() && !to->isBooleanType();
  return "((" + type + ")" + (narrows ? "(unsigned long)" : "") + value + ")";
}

// Types that C calls compatible may still differ here.
Printed Printer::as(QualType type, const Expr *node) {
  string wanted = types.value_name(without_atomic(type));
  bool same = wanted == types.value_name(without_atomic(node->getType()));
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

Printed Printer::load(const CastExpr *cast) {
  const Expr *lvalue = cast->getSubExpr();
  if (!file.unit.clang_host && computes_in_own_width(file, function, cast))
    return refuse(
        cast, "GCC computes with this bit-field in its own width (a cast to its type would do)");
  if (const VarDecl *named = named_variable(lvalue);
      named && !names.variables.count(named) && is_constant(file, named))
    if (auto value = folded(cast)) return *value;
  if (!is_atomic_object(lvalue)) return expression(lvalue);
  return "kpar::fenced(kpar::atomic_load(&" + tight(lvalue) + "))";
}

Printed Printer::conversion(const CastExpr *cast) {
  const Expr *operand = cast->getSubExpr();
  QualType type = cast->getType();
  string sizes = isa<CStyleCastExpr>(cast) ? declare_extents(type) : "";
  if (!sizes.empty()) return "({\n" + sizes + as(type, operand) + ";\n})";
  switch (cast->getCastKind()) {
  case CK_LValueToRValue: return load(cast);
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

Printed Printer::condition(const Expr *node, bool as_operand) {
  if (node->getType()->isAnyComplexType()) return as(file.ast.BoolTy, node);
  return as_operand ? tight(node) : expression(node);
}

Printed Printer::choice(const AbstractConditionalOperator *operation) {
  QualType type = operation->getType();
  auto arm = [&](const Expr *value) {
    return type->isVoidType() ? "(void)(" + effect(value) + ")" : as(type, value);
  };
  if (auto known = constant_condition(file, operation))
    return "(" + arm(*known ? operation->getTrueExpr() : operation->getFalseExpr()) + ")";
  string first;
  if (const auto *short_form = dyn_cast<BinaryConditionalOperator>(operation)) {
    string name = names.expressions[short_form->getOpaqueValue()] = fresh_name("tested");
    const Expr *tested = short_form->getCommon();
    first = in_order(
        {types.value_name(tested->getType()), " ", name, " = ", expression(tested), ";\n"});
  }
  string text = in_order({condition(operation->getCond()), " ? ", arm(operation->getTrueExpr()),
                          " : ", arm(operation->getFalseExpr())});
  return first.empty() ? text : "({\n" + first + text + ";\n})";
}

Printed Printer::size(const UnaryExprOrTypeTraitExpr *operation) {
  QualType type = operation->getTypeOfArgument();
  if (!operation->isArgumentType() && operation->getArgumentExpr()->HasSideEffects(file.ast))
    return refuse(operation, "kpar does not translate a side effect under sizeof");
  string sizes = operation->isArgumentType() ? declare_extents(type) : "";
  string bytes = "(" + extent(type, operation) + " * " +
                 to_string(file.size_of(fixed_element(file.ast, type))) + "UL)";
  return sizes.empty() ? bytes : "({\n" + sizes + bytes + ";\n})";
}

// Only one with a variable subscript gets here.
Printed Printer::member_offset(const OffsetOfExpr *operation) {
  QualType type = operation->getTypeSourceInfo()->getType();
  size_t fixed = 0;
  string text;
  for (unsigned i = 0; i < operation->getNumComponents(); i++) {
    const OffsetOfNode &step = operation->getComponent(i);
    if (step.getKind() == OffsetOfNode::Field) {
      fixed += file.ast.getFieldOffset(step.getField()) / 8;
      type = step.getField()->getType();
      continue;
    }
    type = row_type(file.ast, type);
    text += "(unsigned long)" + tight(operation->getIndexExpr(step.getArrayExprIndex())) + " * " +
            to_string(file.size_of(type)) + " + ";
  }
  return "(" + text + to_string(fixed) + "UL)";
}

Printed Printer::statement_expression(const StmtExpr *block) {
  string text = "({\n";
  const Stmt *last =
      block->getType()->isVoidType() ? nullptr : block->getSubStmt()->getStmtExprResult();
  for (const Stmt *child : block->getSubStmt()->body())
    text += child == last && isa<Expr>(child) ? as(block->getType(), cast<Expr>(child)) + ";\n"
                                              : statement(child);
  return text + (last ? "})" : "(void)0;\n})");
}

Printed Printer::member(const MemberExpr *access) {
  const auto *field = cast<FieldDecl>(access->getMemberDecl());
  types.define(file.ast.getRecordType(field->getParent()));
  return tight(access->getBase()) + (access->isArrow() ? "->" : ".") + DeviceTypes::member(field);
}

Printed Printer::element(const ArraySubscriptExpr *access) {
  if (has_open_size(access->getType())) return moved(access->getBase(), " + ", access->getIdx());
  return in_order({tight(access->getBase()), "[", expression(access->getIdx()), "]"});
}

Printed Printer::effect(const Stmt *node) {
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

Printed Printer::expression(const Expr *node) {
  if (string known = names.expressions.lookup(node); !known.empty()) return known;
  if (names.merges.count(node)) return effect(node);
  if (string flag = names.watched.lookup(node); !flag.empty()) {
    llvm::SaveAndRestore once(names.watched, decltype(names.watched)());
    return "kpar::note_nan(" + flag + ", " + expression(node) + ")";
  }
  if (Root *root = captures ? captures->path(node) : nullptr)
    return name_of(*root) + (root->type->isArrayType() ? ".at" : "");
  QualType type = node->getType();
  if (!type->isFunctionType() && !types.is_supported(type) &&
      (!node->isLValue() || type->isAtomicType()))
    return refuse(node, "a GPU has no type " + quote(type));
  if (is_unaligned_access(file, node))
    return refuse(node, "a GPU cannot follow a pointer to the under-aligned type " + quote(type) +
                            " (memcpy or a packed struct would do)");
  types.define(type);
  return by_kind(node);
}

Printed Printer::by_kind(const Expr *node) {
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
  if (const auto *access = dyn_cast<MemberExpr>(node)) return member(access);
  if (const auto *access = dyn_cast<ArraySubscriptExpr>(node);
      access && access->getBase()->getType()->isPointerType())
    return element(access);
  if (isa<StringLiteral, PredefinedExpr>(node)) return string_literal(node);
  if (auto value = folded(node)) return *value;
  if (const auto *operation = dyn_cast<UnaryExprOrTypeTraitExpr>(node)) return size(operation);
  if (const auto *operation = dyn_cast<OffsetOfExpr>(node)) return member_offset(operation);
  return refuse(node, "kpar does not translate this expression for a GPU (" +
                          string(node->getStmtClassName()) + ")");
}

} // namespace kpar
