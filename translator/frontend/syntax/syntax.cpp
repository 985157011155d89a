// Questions about C statements and expressions that several passes ask.
#include "syntax.h"

namespace kpar {

QualType declared_type(const Decl *declaration) {
  if (const auto *variable = dyn_cast<VarDecl>(declaration)) return variable->getType();
  if (const auto *name = dyn_cast<TypedefNameDecl>(declaration)) return name->getUnderlyingType();
  return {};
}

// The type that this one is directly made from. Names of types end the search.
static QualType part_of(QualType type) {
  const Type *outer = type.getTypePtr();
  if (const auto *array = dyn_cast<ArrayType>(outer)) return array->getElementType();
  if (const auto *pointer = dyn_cast<PointerType>(outer)) return pointer->getPointeeType();
  if (isa<ParenType, AdjustedType, AttributedType, TypeOfType>(outer))
    return outer->getLocallyUnqualifiedSingleStepDesugaredType();
  return {};
}

SmallVector<const VariableArrayType *, 2> own_variable_arrays(QualType type) {
  SmallVector<const VariableArrayType *, 2> arrays;
  for (; !type.isNull() && type->isVariablyModifiedType(); type = part_of(type))
    if (const auto *array = dyn_cast<VariableArrayType>(type.getTypePtr()))
      if (array->getSizeExpr()) arrays.insert(arrays.begin(), array);
  return arrays;
}

static SmallVector<QualType, 2> spelled_types(const Stmt *statement) {
  if (const auto *cast = dyn_cast<CStyleCastExpr>(statement)) return {cast->getTypeAsWritten()};
  if (const auto *size = dyn_cast<UnaryExprOrTypeTraitExpr>(statement))
    if (size->isArgumentType()) return {size->getArgumentType()};
  SmallVector<QualType, 2> types;
  if (const auto *declarations = dyn_cast<DeclStmt>(statement))
    for (const Decl *declaration : declarations->decls())
      types.push_back(declared_type(declaration));
  return types;
}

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

std::optional<bool> constant_condition(const File &file, const Stmt *statement) {
  const Expr *condition = deciding_expression(statement);
  Expr::EvalResult result;
  bool value = false;
  if (!condition || file.directive(statement) || condition->containsErrors() ||
      !condition->EvaluateAsRValue(result, file.ast) || result.HasSideEffects ||
      !condition->EvaluateAsBooleanCondition(value, file.ast) || has_label(statement, true))
    return std::nullopt;
  return value;
}

std::optional<long> constant_integer(const File &file, const Expr *expression) {
  Expr::EvalResult result;
  if (expression->containsErrors() || !expression->EvaluateAsInt(result, file.ast))
    return std::nullopt;
  return result.Val.getInt().extOrTrunc(64).getSExtValue();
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
  if (const auto *loop = dyn_cast<ForStmt>(statement))
    return {loop->getInit(), loop->getCond(), loop->getInc(), loop->getBody()};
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
    for (; !type.isNull(); type = part_of(type)) {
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

const Expr *bare(const Expr *expression) { return expression->IgnoreParenImpCasts(); }

const VarDecl *named_variable(const Expr *expression) {
  const auto *name = dyn_cast_or_null<DeclRefExpr>(expression ? bare(expression) : nullptr);
  const auto *variable = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
  return variable ? variable->getCanonicalDecl() : nullptr;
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

bool holds_pointers(const ASTContext &ast, QualType type) {
  type = without_atomic(ast.getBaseElementType(type));
  const RecordDecl *record = type->getAsRecordDecl();
  if (!record) return type->isPointerType();
  return llvm::any_of(record->fields(), [&](const FieldDecl *field) {
    return holds_pointers(ast, field->getType());
  });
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

static void descend(Place &place, const Expr *lvalue);

// The element `index` of whatever `pointer` points into.
static void descend_pointer(Place &place, const Expr *pointer, const Expr *index,
                            const Expr *lvalue) {
  const Expr *inner = pointer->IgnoreParens();
  while (isa<ImplicitCastExpr>(inner) && cast<CastExpr>(inner)->getCastKind() != CK_BitCast)
    inner = cast<CastExpr>(inner)->getSubExpr()->IgnoreParens();
  const auto *sum = dyn_cast<BinaryOperator>(inner);
  const auto *address = dyn_cast<UnaryOperator>(inner);
  if (!index && sum && sum->getOpcode() == BO_Add && sum->getLHS()->getType()->isPointerType())
    return descend_pointer(place, sum->getLHS(), sum->getRHS(), lvalue);
  if (!index && address && address->getOpcode() == UO_AddrOf)
    return descend(place, address->getSubExpr());
  descend(place, inner);
  place.steps.push_back({lvalue, nullptr, index, !inner->getType()->isArrayType()});
}

static void descend(Place &place, const Expr *lvalue) {
  lvalue = lvalue->IgnoreParens();
  const auto *unary = dyn_cast<UnaryOperator>(lvalue);
  if (const auto *member = dyn_cast<MemberExpr>(lvalue)) {
    if (member->isArrow())
      descend_pointer(place, member->getBase(), nullptr, nullptr);
    else
      descend(place, member->getBase());
    place.steps.push_back({lvalue, cast<FieldDecl>(member->getMemberDecl()), nullptr, false});
  } else if (const auto *element = dyn_cast<ArraySubscriptExpr>(lvalue);
             element && element->getBase()->getType()->isPointerType()) {
    descend_pointer(place, element->getBase(), element->getIdx(), lvalue);
  } else if (unary && unary->getOpcode() == UO_Deref) {
    descend_pointer(place, unary->getSubExpr(), nullptr, lvalue);
  } else if (unary && (unary->getOpcode() == UO_Real || unary->getOpcode() == UO_Imag) &&
             unary->isLValue()) {
    descend(place, unary->getSubExpr());
  } else {
    place.root = isa<DeclRefExpr>(lvalue) ? named_variable(lvalue) : nullptr;
    place.start = lvalue;
  }
}

Place place_of(const Expr *lvalue) {
  Place place;
  descend(place, lvalue);
  return place;
}

bool Place::follows_pointer(size_t from) const {
  return from < steps.size() &&
         llvm::any_of(
             llvm::drop_begin(steps, from), [](const Step &step) { return step.through_pointer; });
}

const VarDecl *Place::storage() const { return follows_pointer(0) ? nullptr : root; }

static string address_key(const void *node) {
  return llvm::utohexstr(reinterpret_cast<uintptr_t>(node));
}

// What tells a node from others with the same children. An unknown kind equals only itself.
static string operation_key(const Expr *node) {
  if (const auto *binary = dyn_cast<BinaryOperator>(node)) return binary->getOpcodeStr().str();
  if (const auto *unary = dyn_cast<UnaryOperator>(node)) return "u" + to_string(unary->getOpcode());
  if (const auto *name = dyn_cast<DeclRefExpr>(node))
    return address_key(name->getDecl()->getCanonicalDecl());
  string type = address_key(node->getType().getCanonicalType().getAsOpaquePtr());
  if (const auto *number = dyn_cast<FloatingLiteral>(node))
    return type + "f" + llvm::toString(number->getValue().bitcastToAPInt(), 16, false);
  bool plain = isa<CStyleCastExpr, CallExpr, ConditionalOperator, ImaginaryLiteral>(node);
  return plain ? node->getStmtClassName() + type : address_key(node);
}

string spelling_key(const File &file, const Expr *expression) {
  if (!expression) return "0";
  expression = bare(expression);
  if (const VarDecl *variable = named_variable(expression)) return "$" + address_key(variable);
  if (const auto *text = dyn_cast<StringLiteral>(expression))
    return quoted_bytes(text->getBytes().data(), text->getByteLength());
  if (!expression->isLValue())
    if (auto value = constant_integer(file, expression)) return to_string(*value);
  Place place = place_of(expression);
  if (!place.steps.empty()) {
    string key = spelling_key(file, place.start);
    for (const Place::Step &step : place.steps)
      key +=
          step.field ? "." + address_key(step.field) : "[" + spelling_key(file, step.index) + "]";
    const auto *half = dyn_cast<UnaryOperator>(expression);
    return half && half->getOpcode() != UO_Deref ? key + to_string(half->getOpcode()) : key;
  }
  string key = "(" + operation_key(expression);
  for (const Stmt *child : expression->children())
    if (const auto *operand = dyn_cast_or_null<Expr>(child))
      key += " " + spelling_key(file, operand);
  return key + ")";
}

bool is_discarded(const ParentMap &parents, const Stmt *statement) {
  const Stmt *parent = parents.getParent(statement);
  if (!parent) return true;
  if (const auto *block = dyn_cast<CompoundStmt>(parent)) {
    const Stmt *outer = parents.getParent(block);
    return !isa_and_nonnull<StmtExpr>(outer) || statement != block->body_back() ||
           is_discarded(parents, outer);
  }
  if (const auto *loop = dyn_cast<ForStmt>(parent)) return statement != loop->getCond();
  if (const auto *loop = dyn_cast<WhileStmt>(parent)) return statement != loop->getCond();
  if (const auto *loop = dyn_cast<DoStmt>(parent)) return statement != loop->getCond();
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
