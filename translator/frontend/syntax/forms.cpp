// What a single statement or expression amounts to.
#include "forms.h"

namespace kpar {

static bool has_label(const Stmt *statement, bool cases) {
  if (!statement) return false;
  if (isa<LabelStmt>(statement) || (cases && isa<SwitchCase>(statement))) return true;
  return llvm::any_of(statement->children(), [&](const Stmt *child) {
    return has_label(child, cases && !isa<SwitchStmt>(statement));
  });
}

static const Expr *deciding_expression(const Stmt *statement) {
  if (const auto *branch = dyn_cast<IfStmt>(statement)) return branch->getCond();
  if (const auto *choice = dyn_cast<ConditionalOperator>(statement)) return choice->getCond();
  const auto *logic = dyn_cast<BinaryOperator>(statement);
  return logic && logic->isLogicalOp() ? logic->getLHS() : nullptr;
}

static std::optional<bool> known_truth(const File &file, const Expr *condition) {
  Expr::EvalResult result;
  bool value = false;
  if (!condition || condition->containsErrors()) return std::nullopt;
  if (condition->EvaluateAsRValue(result, file.ast) && !result.HasSideEffects &&
      condition->EvaluateAsBooleanCondition(value, file.ast))
    return value;
  // The right side decides `i && DEBUG`.
  const auto *logic = dyn_cast<BinaryOperator>(bare(condition));
  if (!logic || !logic->isLogicalOp()) return std::nullopt;
  bool decisive = logic->getOpcode() == BO_LOr;
  if (known_truth(file, logic->getRHS()) != decisive || logic->getLHS()->HasSideEffects(file.ast))
    return std::nullopt;
  return decisive;
}

std::optional<bool> constant_condition(const File &file, const Stmt *statement) {
  if (file.directive(statement)) return std::nullopt;
  std::optional<bool> value = known_truth(file, deciding_expression(statement));
  return value && !has_label(statement, true) ? value : std::nullopt;
}

const Expr *loop_condition(const Stmt *loop) {
  if (const auto *counted = dyn_cast<ForStmt>(loop)) return counted->getCond();
  if (const auto *tested = dyn_cast<WhileStmt>(loop)) return tested->getCond();
  return cast<DoStmt>(loop)->getCond();
}

bool may_repeat(const File &file, const Stmt *node) {
  const auto *loop = dyn_cast<DoStmt>(node);
  return loop ? constant_integer(file, loop->getCond()) != 0 : is_loop(node);
}

bool never_loops(const File &file, const Stmt *statement) {
  return isa<ForStmt, WhileStmt>(statement) &&
         known_truth(file, loop_condition(statement)) == false && !has_label(statement, true);
}

std::optional<long> constant_integer(const File &file, const Expr *expression) {
  Expr::EvalResult result;
  if (expression->containsErrors() || !expression->EvaluateAsInt(result, file.ast))
    return std::nullopt;
  return result.Val.getInt().extOrTrunc(64).getSExtValue();
}

const Expr *bare(const Expr *expression) { return expression->IgnoreParenImpCasts(); }

const VarDecl *named_variable(const Expr *expression) {
  const auto *name = dyn_cast_or_null<DeclRefExpr>(expression ? bare(expression) : nullptr);
  const auto *variable = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
  return variable ? variable->getCanonicalDecl() : nullptr;
}

const VarDecl *variable_at(const Stmt *node) {
  return isa<DeclRefExpr>(node) ? named_variable(cast<Expr>(node)) : nullptr;
}

const Stmt *without_hints(const File &file, const Stmt *statement) {
  const Directive *directive = file.directive(statement);
  return directive && is_hint(directive->kind()) ? without_hints(file, directive->statement())
                                                 : statement;
}

const Stmt *only_statement(const Stmt *statement) {
  const auto *block = dyn_cast<CompoundStmt>(statement);
  if (!block) return statement;
  auto filled = llvm::to_vector(
      llvm::make_filter_range(block->body(), [](Stmt *s) { return !isa<NullStmt>(s); }));
  return filled.size() == 1 ? only_statement(filled[0]) : statement;
}

vector<std::pair<const FieldDecl *, const Expr *>> initialised_members(const InitListExpr *list) {
  vector<std::pair<const FieldDecl *, const Expr *>> members;
  const RecordDecl *record = list->getType()->getAsRecordDecl();
  for (const FieldDecl *field : record->fields()) {
    if (field->isUnnamedBitField() ||
        (record->isUnion() && field != list->getInitializedFieldInUnion()))
      continue;
    if (members.size() < list->getNumInits())
      members.emplace_back(field, list->getInit(members.size()));
  }
  return members;
}

bool is_discarded(const ParentMap &parents, const Stmt *statement) {
  const Stmt *parent = parents.getParent(statement);
  if (!parent) return true;
  if (const auto *block = dyn_cast<CompoundStmt>(parent)) {
    const Stmt *outer = parents.getParent(block);
    return !isa_and_nonnull<StmtExpr>(outer) || statement != block->body_back() ||
           is_discarded(parents, outer);
  }
  if (is_loop(parent)) return statement != loop_condition(parent);
  if (const auto *choice = dyn_cast<SwitchStmt>(parent)) return statement != choice->getCond();
  if (deciding_expression(parent))
    return statement != deciding_expression(parent) &&
           (isa<IfStmt>(parent) || is_discarded(parents, parent));
  if (const auto *pair = dyn_cast<BinaryOperator>(parent); pair && pair->isCommaOp())
    return statement == pair->getLHS() || is_discarded(parents, pair);
  if (const auto *conversion = dyn_cast<CastExpr>(parent))
    return conversion->getCastKind() == CK_ToVoid || is_discarded(parents, parent);
  if (const auto *wrapper = dyn_cast<Expr>(parent))
    return wrapper->IgnoreParens() != wrapper && is_discarded(parents, parent);
  return isa<LabelStmt, SwitchCase, AttributedStmt>(parent);
}

} // namespace kpar
