// Which memory an lvalue is, and which a value points to.
#include "reach.h"

namespace kpar {

// Lvalues.

// As an offset. Taking a constant off an index, as a stencil does, does not count.
static bool looks_negative(const File &file, const Expr *offset) {
  if (auto value = constant_integer(file, offset)) return *value < 0;
  const auto *unary = dyn_cast<UnaryOperator>(bare(offset));
  const auto *binary = dyn_cast<BinaryOperator>(bare(offset));
  if (!binary) return unary && unary->getOpcode() == UO_Minus;
  if (binary->getOpcode() == BO_Sub && !constant_integer(file, binary->getRHS())) return true;
  return looks_negative(file, binary->getLHS()) || looks_negative(file, binary->getRHS());
}

static unsigned movement(bool backwards) { return KPAR_INDEXED | (backwards ? KPAR_BACKWARDS : 0); }

Cell *Reach::pointee(const Expr *pointer, unsigned moved) {
  Cell *cell = value(pointer);
  if (!cell) cell = cells.fresh();
  QualType type = pointer->getType()->getPointeeType();
  if (moved) cells.mark(cell, type->isVoidType() ? file.ast.CharTy : type, moved);
  return Cells::find(cell);
}

Cell *Reach::location(const Expr *lvalue) {
  lvalue = lvalue->IgnoreParens();
  Cell *cell = Cells::find(find_location(lvalue));
  if (!frame->function) locations[lvalue] = cell;
  if (!cell->example && lvalue->getType()->isPointerType()) cell->example = lvalue;
  return cell;
}

Cell *Reach::compound_literal(const CompoundLiteralExpr *made) {
  Cell *cell = cells.fresh();
  if (!frame->function) {
    auto *function = const_cast<FunctionDecl *>(captures.kernel->function);
    SourceLocation at = made->getBeginLoc();
    literals[made] = VarDecl::Create(file.ast, function, at, at, &file.ast.Idents.get("literal"),
                                     made->getType(), nullptr, SC_None);
    owned.emplace_back(literals[made], cell);
  }
  initialise(cell, made->getType(), made->getInitializer());
  return cell;
}

Cell *Reach::find_location(const Expr *lvalue) {
  if (Cell *partial = partials.lookup(lvalue)) return partial;
  if (Root *root = frame->function ? nullptr : captures.path(lvalue)) return root_cell(*root);
  if (const auto *name = dyn_cast<DeclRefExpr>(lvalue)) return variable(name);
  if (isa<StringLiteral, PredefinedExpr>(lvalue)) return literal(lvalue);
  if (const auto *member = dyn_cast<MemberExpr>(lvalue)) {
    const Expr *base = member->getBase();
    Cell *record = member->isArrow()  ? pointee(base, 0)
                   : base->isLValue() ? location(base)
                                      : value(base);
    return cells.part(record ? record : cells.fresh(), cast<FieldDecl>(member->getMemberDecl()));
  }
  if (const auto *element = dyn_cast<ArraySubscriptExpr>(lvalue)) {
    value(element->getIdx());
    if (!element->getBase()->getType()->isPointerType()) return location(element->getBase());
    return pointee(element->getBase(), constant_integer(file, element->getIdx()) == 0
                                           ? 0
                                           : movement(looks_negative(file, element->getIdx())));
  }
  if (const auto *unary = dyn_cast<UnaryOperator>(lvalue)) {
    if (unary->getOpcode() == UO_Deref) return pointee(unary->getSubExpr(), 0);
    Cell *whole = location(unary->getSubExpr());
    cells.mark(whole, unary->getSubExpr()->getType(), 0);
    return whole;
  }
  if (const auto *made = dyn_cast<CompoundLiteralExpr>(lvalue)) return compound_literal(made);
  Cell *cell = cells.fresh();
  any_operand(lvalue);
  return cell;
}

// Values.

// For everything that passes a value on, or makes none that matters.
Cell *Reach::any_operand(const Expr *expression) {
  QualType type = expression->getType();
  Cell *result = holds_pointers(file.ast, type) ? cells.fresh() : nullptr;
  const auto *choice = dyn_cast<ConditionalOperator>(expression);
  for (const Stmt *child : live_children(file, expression)) {
    const auto *operand = dyn_cast<Expr>(child);
    Cell *passed = operand ? value(operand) : (statement(child), nullptr);
    if (result && passed && !(choice && operand == choice->getCond()) &&
        operand->getType()->isRecordType() == type->isRecordType())
      cells.store(result, passed, type);
  }
  return result ? cells.load(result, type) : nullptr;
}

Cell *Reach::conversion(const CastExpr *cast) {
  const Expr *operand = cast->getSubExpr();
  switch (cast->getCastKind()) {
  case CK_LValueToRValue: {
    Cell *cell = location(operand);
    access(cast, cell, operand->getType(), KPAR_READ);
    return cells.load(cell, operand->getType());
  }
  case CK_ArrayToPointerDecay: return location(operand);
  case CK_PointerToIntegral: made_integers.push_back(value(operand)); return nullptr;
  case CK_IntegralToPointer:
    value(operand);
    from_integers = cells.unify(from_integers, cells.fresh());
    cells.mark(from_integers, file.ast.CharTy, KPAR_INDEXED);
    return from_integers;
  default: return any_operand(cast);
  }
}

Cell *Reach::modify(const Expr *node, const Expr *lvalue, const Expr *stored) {
  QualType type = lvalue->getType();
  Cell *cell = location(lvalue);
  if (stored) cells.store(cell, value(stored), type);
  access(node, cell, type, stored ? KPAR_WRITTEN : read_write);
  Cell *result = cells.load(cell, type);
  if (stored || !result) return result;
  std::optional<Update> update = match_update(file, node);
  cells.mark(result, without_atomic(type)->getPointeeType(), movement(update && update->subtracts));
  return result;
}

Cell *Reach::binary(const BinaryOperator *operation) {
  const Expr *left = operation->getLHS(), *right = operation->getRHS();
  if (operation->getOpcode() == BO_Assign) return modify(operation, left, right);
  if (operation->isCompoundAssignmentOp()) return value(right), modify(operation, left, nullptr);
  if (operation->isCommaOp()) return value(left), value(right);
  if (right->getType()->isPointerType() && !left->getType()->isPointerType())
    std::swap(left, right);
  if (!left->getType()->isPointerType() || operation->isLogicalOp()) return any_operand(operation);
  Cell *cell = pointee(
      left, !operation->getType()->isPointerType()
                ? 0
                : movement(operation->getOpcode() == BO_Sub || looks_negative(file, right)));
  // Two pointers that are compared must both be the host's, or both the device's.
  Cell *other = value(right);
  cell = cells.unify(cell, other);
  if (other) cell->compared_by = operation;
  return operation->getType()->isPointerType() ? cell : nullptr;
}

Cell *Reach::atomic(const AtomicExpr *operation) {
  QualType type = operation->getPtr()->getType()->getPointeeType();
  Cell *cell = pointee(operation->getPtr(), 0);
  synchronises = true;
  access(operation, cell, type, read_write);
  for (const Stmt *child : operation->children()) {
    const auto *operand = cast<Expr>(child);
    if (operand == operation->getPtr()) continue;
    Cell *given = value(operand);
    bool by_address =
        given && !file.ast.hasSameUnqualifiedType(operand->getType(), without_atomic(type));
    if (by_address) access(operation, given, without_atomic(type), read_write);
    cells.store(cell, by_address ? cells.load(given, type) : given, type);
  }
  Cell *result = cells.load(cell, type);
  if (result) Cells::find(result)->flags |= KPAR_INDEXED;
  return holds_pointers(file.ast, operation->getType()) ? result : nullptr;
}

Cell *Reach::value(const Expr *expression) {
  expression = expression->IgnoreParens();
  if (expression->getType()->isFloatingType()) cells.reach_flags |= KPAR_USES_FLOATS;
  if (expression->isLValue()) return location(expression), nullptr;
  if (const auto *cast = dyn_cast<CastExpr>(expression)) return conversion(cast);
  if (const auto *operation = dyn_cast<BinaryOperator>(expression)) return binary(operation);
  if (const auto *invocation = dyn_cast<CallExpr>(expression)) return call(invocation);
  if (const auto *operation = dyn_cast<AtomicExpr>(expression)) return atomic(operation);
  if (isa<MemberExpr, ArraySubscriptExpr>(expression))
    return cells.load(location(expression), expression->getType());
  if (const auto *unary = dyn_cast<UnaryOperator>(expression)) {
    if (unary->getOpcode() == UO_AddrOf) return location(unary->getSubExpr());
    if (unary->isIncrementDecrementOp()) return modify(unary, unary->getSubExpr(), nullptr);
  }
  const auto *block = dyn_cast<StmtExpr>(expression);
  if (!block) return any_operand(expression);
  Cell *last = nullptr;
  for (const Stmt *child : block->getSubStmt()->body())
    last = isa<Expr>(child) ? value(cast<Expr>(child)) : (statement(child), nullptr);
  return last;
}

} // namespace kpar
