// Visits the parts of a statement.
#include "walk.h"

namespace kpar {

static SmallVector<QualType, 2> spelled_types(const Stmt *statement) {
  if (const auto *cast = dyn_cast<CStyleCastExpr>(statement)) return {cast->getTypeAsWritten()};
  if (const auto *literal = dyn_cast<CompoundLiteralExpr>(statement))
    return {literal->getTypeSourceInfo()->getType()};
  if (const auto *next = dyn_cast<VAArgExpr>(statement))
    return {next->getWrittenTypeInfo()->getType()};
  if (const auto *size = dyn_cast<UnaryExprOrTypeTraitExpr>(statement))
    if (size->isArgumentType()) return {size->getArgumentType()};
  SmallVector<QualType, 2> types;
  if (const auto *declarations = dyn_cast<DeclStmt>(statement))
    for (const Decl *declaration : declarations->decls())
      types.push_back(declared_type(declaration));
  return types;
}

static Statements chosen_children(const Stmt *statement, bool condition) {
  if (const auto *branch = dyn_cast<IfStmt>(statement))
    return {condition ? branch->getThen() : branch->getElse()};
  if (const auto *choice = dyn_cast<ConditionalOperator>(statement))
    return {condition ? choice->getTrueExpr() : choice->getFalseExpr()};
  const auto *logic = cast<BinaryOperator>(statement);
  return {condition == (logic->getOpcode() == BO_LAnd) ? logic->getRHS() : nullptr};
}

static Statements directive_children(const Directive &directive) {
  Statements children;
  EACH(clause, directive.syntax.clauses) {
    if (clause->kind == CLAUSE_REDUCE) children.push_back(directive.expression(clause->value));
    if (clause->kind != CLAUSE_REDUCE && clause->kind != CLAUSE_PRIVATE) continue;
    EACH(item, clause->items) {
      children.append({directive.expression(item->first), directive.expression(item->count)});
    }
  }
  children.push_back(directive.statement());
  return children;
}

static Statements operands(const File &file, const Stmt *statement) {
  if (const Directive *directive = file.directive(statement)) return directive_children(*directive);
  if (auto condition = constant_condition(file, statement))
    return chosen_children(statement, *condition);
  if (const auto *generic = dyn_cast<GenericSelectionExpr>(statement))
    return {generic->getResultExpr()};
  if (const auto *choice = dyn_cast<ChooseExpr>(statement)) return {choice->getChosenSubExpr()};
  if (const auto *choice = dyn_cast<BinaryConditionalOperator>(statement))
    return {choice->getCommon(), choice->getFalseExpr()};
  const auto *loop = dyn_cast<ForStmt>(statement);
  if (never_loops(file, statement)) return {loop ? loop->getInit() : nullptr};
  if (loop) return {loop->getInit(), loop->getCond(), loop->getInc(), loop->getBody()};
  if (const auto *call = dyn_cast<CallExpr>(statement);
      call && call->isUnevaluatedBuiltinCall(file.ast))
    return {};
  if (isa<UnaryExprOrTypeTraitExpr, PredefinedExpr>(statement)) return {};
  const auto *declarations = dyn_cast<DeclStmt>(statement);
  if (!declarations) return {statement->child_begin(), statement->child_end()};
  Statements initialisers;
  for (const Decl *declaration : declarations->decls())
    if (const auto *variable = dyn_cast<VarDecl>(declaration);
        variable && variable->hasLocalStorage())
      initialisers.push_back(variable->getInit());
  return initialisers;
}

Statements live_children(const File &file, const Stmt *statement) {
  Statements children;
  for (QualType type : spelled_types(statement))
    for (const VariableArrayType *array : own_variable_arrays(type))
      children.push_back(array->getSizeExpr());
  llvm::copy_if(operands(file, statement), std::back_inserter(children),
                [](const Stmt *child) { return child; });
  return children;
}

bool is_branch(const File &file, const Stmt *statement) {
  if (file.directive(statement) || constant_condition(file, statement)) return false;
  const auto *logic = dyn_cast<BinaryOperator>(statement);
  return logic ? logic->isLogicalOp()
               : isa<IfStmt, SwitchStmt, WhileStmt, AbstractConditionalOperator>(statement);
}

void walk(const File &file, const Stmt *statement, llvm::function_ref<bool(const Stmt *)> visit) {
  if (!statement || !visit(statement)) return;
  for (const Stmt *child : live_children(file, statement)) walk(file, child, visit);
}

void walk_text(const File &file, const Stmt *statement,
               llvm::function_ref<void(const Stmt *)> visit) {
  if (!statement) return;
  visit(statement);
  llvm::SmallSetVector<const Stmt *, 4> children(statement->child_begin(), statement->child_end());
  for (QualType type : spelled_types(statement))
    for (; !type.isNull(); type = made_from(type)) {
      if (const auto *array = dyn_cast<VariableArrayType>(type.getTypePtr()))
        children.insert(array->getSizeExpr());
      if (const auto *array = dyn_cast<ConstantArrayType>(type.getTypePtr()))
        children.insert(array->getSizeExpr());
      if (const auto *of = dyn_cast<TypeOfExprType>(type.getTypePtr()))
        children.insert(of->getUnderlyingExpr());
    }
  for (const Stmt *child : children) walk_text(file, child, visit);
}

bool contains(const File &file, const Stmt *statement,
              llvm::function_ref<bool(const Stmt *)> test) {
  bool found = false;
  walk(file, statement, [&](const Stmt *node) { return !(found = found || test(node)); });
  return found;
}

} // namespace kpar
