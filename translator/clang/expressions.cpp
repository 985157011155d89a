// Expressions.
#include "lowering.h"

namespace kpar {

// Clang finds the start of `a + b + c` or `p->q->r` by way of its first part, so asking at each
// step would take quadratic time.
static const Expr *leading_part(const Expr *node) {
  if (const auto *operation = dyn_cast<BinaryOperator>(node)) return operation->getLHS();
  if (const auto *access = dyn_cast<MemberExpr>(node)) return access->getBase();
  if (const auto *access = dyn_cast<ArraySubscriptExpr>(node)) return access->getLHS();
  const auto *cast = dyn_cast<ImplicitCastExpr>(node);
  return cast ? cast->getSubExpr() : nullptr;
}

SourceLocation Lowering::begin_of(const Expr *node) {
  const Expr *first = leading_part(node);
  if (!first) return node->getBeginLoc();
  SourceLocation known = beginnings.lookup(node);
  if (known.isInvalid()) known = begin_of(first);
  return beginnings[node] = known;
}

Node *Lowering::new_expression(node_kind kind, const Expr *node,
                               std::initializer_list<Node *> parts) {
  // The parentheses that carry a clause are not in the text.
  const Expr *written = isa<ImplicitCastExpr>(node) ? node->IgnoreParenImpCasts() : node;
  SourceRange tokens(begin_of(written), written->getEndLoc());
  bool is_lvalue = node->isLValue() && !node->getType()->isFunctionType();
  QualType type = is_lvalue || !node->getType()->isAtomicType()
                      ? node->getType()
                      : node->getType().getAtomicUnqualifiedType();
  Node *made = new_node(kind, type_of(type), range(tokens));
  made->is_lvalue = is_lvalue;
  for (Node *part : parts) add_child(made, part);
  if (clause_of && word_numbers.count(tokens.getBegin()) && word_numbers.count(tokens.getEnd())) {
    made->first_word = &clause_of->words.items[word_numbers.lookup(tokens.getBegin())];
    made->last_word = &clause_of->words.items[word_numbers.lookup(tokens.getEnd())];
  }
  return made;
}

// It may do anything to the objects that it names.
Node *Lowering::other(const Stmt *node, const char *problem) {
  const auto *value = dyn_cast<Expr>(node);
  Node *made = value ? new_expression(NODE_OTHER, value) : new_statement(NODE_OTHER, node, {});
  made->text = problem;
  made->is_broken = value && value->containsErrors();
  for (const Stmt *part : node->children()) {
    Node *own = isa_and_nonnull<InitListExpr>(part) ? other(part, problem) : lower(part);
    if (own) add_child(made, made->is_broken ? own : as_value(own));
  }
  return made;
}

void Lowering::add_unevaluated(Node *parent, const Stmt *part) {
  const size_t own_slots = 4;
  if (!part || isa<IntegerLiteral>(part)) return;
  Node *holder = wrap(NODE_OTHER, nullptr, lower(part));
  holder->is_dead = true;
  set_child(parent, std::max(parent->children.count, own_slots), holder);
}

// Lvalues.

Node *Lowering::name(const DeclRefExpr *node) {
  const auto *named = dyn_cast<FunctionDecl>(node->getDecl());
  Node *made = new_expression(named ? NODE_FUNCTION : NODE_VARIABLE, node);
  if (named) {
    made->function = function_of(named);
    return made;
  }
  made->is_lvalue = true;
  made->variable = variable_of(cast<VarDecl>(node->getDecl()));
  made->is_broken = node->getDecl()->isInvalidDecl();
  add_table(cast<VarDecl>(node->getDecl()));
  return made;
}

Node *Lowering::element(const Expr *node, const Expr *pointer, const Expr *subscript) {
  const auto *sum = subscript ? nullptr : dyn_cast<BinaryOperator>(pointer->IgnoreParens());
  if (sum && sum->getOpcode() == BO_Add)
    return sum->getLHS()->getType()->isPointerType() ? element(node, sum->getLHS(), sum->getRHS())
                                                     : element(node, sum->getRHS(), sum->getLHS());
  Node *made = new_expression(NODE_ELEMENT, node, {expression(pointer)});
  made->is_lvalue = true;
  if (!subscript) return made;
  add_child(made, expression(subscript));
  if (Node *scale = scale_of(child(made, 0)->type, made->range)) add_child(made, scale);
  return made;
}

Node *Lowering::member(const MemberExpr *access) {
  Node *base = nullptr;
  if (access->isArrow()) {
    base = element(access->getBase(), access->getBase(), nullptr);
    base->type = type_of(access->getBase()->getType()->getPointeeType());
    base->is_implicit = true;
  }
  Node *made = new_expression(NODE_MEMBER, access, {base ? base : expression(access->getBase())});
  made->field = field_of(cast<FieldDecl>(access->getMemberDecl()));
  return made;
}

// Operators.

Node *Lowering::conversion(const CastExpr *cast) {
  if (cast->getCastKind() == CK_ToUnion)
    return other(cast, "kpar does not translate a cast to a union");
  if (isa<BuiltinBitCastExpr>(cast))
    return other(cast, "kpar does not translate __builtin_bit_cast (memcpy would do)");
  // `(size_t)&((struct s *)0)->m`
  if (Node *value = cast->getCastKind() == CK_PointerToIntegral ? constant(cast) : nullptr)
    return value;
  Node *operand = expression(cast->getSubExpr());
  switch (cast->getCastKind()) {
  case CK_AtomicToNonAtomic:
  case CK_NonAtomicToAtomic: return operand;
  case CK_LValueToRValue:
    if (cast->getSubExpr()->isXValue()) return operand; // a member of a struct value
    return new_expression(NODE_LOAD, cast, {operand});
  case CK_FunctionToPointerDecay:
    if (operand->kind != NODE_FUNCTION) return operand;
    [[fallthrough]];
  case CK_ArrayToPointerDecay: return new_expression(NODE_DECAY, cast, {operand});
  default: break;
  }
  // DBL_MAX and its kind are long double literals under a cast.
  if (Node *value =
          operand->is_constant && !exists_on_gpu(operand->type) ? constant(cast) : nullptr)
    return value;
  // Clang does not read an object of type nullptr_t.
  if (operand->is_lvalue && cast->getCastKind() == CK_NullToPointer) operand = load_of(operand);
  Node *made = new_expression(NODE_CAST, cast, {as_value(operand)});
  const auto *written = dyn_cast<CStyleCastExpr>(cast);
  made->is_implicit = !written;
  return written ? with_extents(written->getTypeAsWritten(), made) : made;
}

Node *Lowering::unary(const UnaryOperator *operation) {
  static const std::map<UnaryOperatorKind, enum operation> operations = {
      {UO_Minus, OP_NEGATE},    {UO_Plus, OP_PLUS},   {UO_Not, OP_COMPLEMENT},
      {UO_LNot, OP_NOT},        {UO_Real, OP_REAL},   {UO_Imag, OP_IMAGINARY},
      {UO_PreInc, OP_ADD},      {UO_PostInc, OP_ADD}, {UO_PreDec, OP_SUBTRACT},
      {UO_PostDec, OP_SUBTRACT}};
  const Expr *operand = operation->getSubExpr();
  QualType type = operand->getType().getAtomicUnqualifiedType();
  UnaryOperatorKind kind = operation->getOpcode();
  if (kind == UO_Deref && !operation->getType()->isFunctionType())
    return element(operation, operand, nullptr);
  if (kind == UO_Deref || (kind == UO_Real && !type->isAnyComplexType()))
    return expression(operand);
  Node *made = new_expression(NODE_UNARY, operation, {expression(operand)});
  if (kind == UO_AddrOf) return made->kind = NODE_ADDRESS, made;
  made->op = operations.at(kind);
  if (kind == UO_Imag && !type->isAnyComplexType())
    return binary(
        OP_COMMA, made->type, child(made, 0),
        wrap(NODE_CAST, made->type, integer_constant(unit.types.int_type, 0, made->range)));
  if (kind == UO_Real || kind == UO_Imag) made->kind = NODE_HALF;
  if (!operation->isIncrementDecrementOp()) return made;
  made->kind = NODE_UPDATE;
  made->is_postfix = operation->isPostfix();
  made->computed_as =
      type_of(ast.isPromotableIntegerType(type) ? ast.getPromotedIntegerType(type) : type);
  if (Node *scale = scale_of(made->type, made->range)) set_child(made, SCALE, scale);
  return made;
}

static enum operation operation_of(BinaryOperatorKind kind) {
  int op = OP_ADD;
  while (BinaryOperator::getOpcodeStr(kind) != operation_text(static_cast<enum operation>(op)))
    op++;
  return static_cast<enum operation>(op);
}

Node *Lowering::binary_operation(const BinaryOperator *operation) {
  BinaryOperatorKind kind = operation->getOpcode();
  Node *made = new_expression(kind == BO_Assign ? NODE_ASSIGN : NODE_BINARY, operation,
                              {expression(operation->getLHS()), expression(operation->getRHS())});
  if (const auto *compound = dyn_cast<CompoundAssignOperator>(operation)) {
    kind = BinaryOperator::getOpForCompoundAssignment(kind);
    made->kind = NODE_UPDATE;
    made->computed_as = type_of(compound->getComputationLHSType().getAtomicUnqualifiedType());
  }
  if (kind != BO_Assign) made->op = operation_of(kind);
  if (is_logical(made->op)) drop_dead_sides(operation->getLHS(), made);
  const struct type *pointer = is_pointer(made->type) ? made->type : child(made, 0)->type;
  if (Node *scale = is_additive(made->op) ? scale_of(pointer, made->range) : nullptr)
    add_child(made, scale);
  return made;
}

// `a ?: b` evaluates a once.
Node *Lowering::short_choice(const BinaryConditionalOperator *choice) {
  Node *tested = declare_hidden("tested", expression(choice->getCommon()));
  hidden[choice->getOpaqueValue()] = tested->variable;
  return new_expression(
      NODE_SEQUENCE, choice,
      {tested, new_expression(NODE_CHOICE, choice,
                              {expression(choice->getCond()), expression(choice->getTrueExpr()),
                               expression(choice->getFalseExpr())})});
}

Node *Lowering::sequence(const StmtExpr *node) {
  Node *made = new_expression(NODE_SEQUENCE, node);
  llvm::SaveAndRestore inner(block_end, made->range.end);
  const Stmt *last = nullptr; // it gives the value
  for (const Stmt *part : node->getSubStmt()->body())
    if (!is_void(made->type) && !isa<NullStmt>(part)) last = part;
  for (const Stmt *part : node->getSubStmt()->body()) {
    if (part == last) break;
    add_child(made, statement(part));
  }
  // Labels before the value become statements of their own.
  for (; const auto *place = dyn_cast_or_null<LabelStmt>(last); last = place->getSubStmt()) {
    size_t at = offset(place->getBeginLoc());
    latest_entry = std::max(latest_entry, at);
    add_child(made, wrap(NODE_LABEL, nullptr, new_node(NODE_BLOCK, nullptr, {at, at})))->label =
        label_of(place->getDecl());
  }
  if (last) add_child(made, lower(last));
  return made;
}

// Of an array of variable size.
Node *Lowering::size(const UnaryExprOrTypeTraitExpr *operation) {
  QualType type = operation->getTypeOfArgument();
  Node *place = new_expression(NODE_CAST, operation),
       *bytes = bytes_of(type_of(type), place->range);
  if (!bytes) return other(operation, "kpar does not translate this size");
  add_child(place, bytes);
  if (operation->isArgumentType()) return with_extents(type, place);
  const Expr *operand = operation->getArgumentExpr();
  if (!needs_evaluating(operand)) return add_unevaluated(place, operand), place;
  Node *both = new_expression(NODE_BINARY, operation, {as_value(expression(operand)), place});
  both->op = OP_COMMA;
  return both;
}

// With a variable subscript.
Node *Lowering::member_offset(const OffsetOfExpr *operation) {
  Node *made = new_expression(NODE_CAST, operation);
  const struct type *type = type_of(operation->getTypeSourceInfo()->getType());
  Node *fixed = integer_constant(made->type, 0, made->range), *sum = fixed;
  for (unsigned i = 0; i < operation->getNumComponents(); i++) {
    const OffsetOfNode &step = operation->getComponent(i);
    if (step.getKind() == OffsetOfNode::Field) {
      fixed->integer += field_of(step.getField())->bit_offset / 8;
      type = field_of(step.getField())->type;
      continue;
    }
    type = type->element;
    Node *count =
        wrap(NODE_CAST, made->type, expression(operation->getIndexExpr(step.getArrayExprIndex())));
    sum = binary(OP_ADD, made->type, sum,
                 binary(OP_MULTIPLY, made->type, count,
                        integer_constant(made->type, type->size, made->range)));
  }
  add_child(made, sum);
  return made;
}

// Any expression.

// Those whose value is one of their parts.
Node *Lowering::chosen_part(const Expr *node) {
  if (const auto *full = dyn_cast<FullExpr>(node)) return expression(full->getSubExpr());
  if (const auto *held = dyn_cast<MaterializeTemporaryExpr>(node))
    return expression(held->getSubExpr());
  const Expr *inner = clang::IgnoreParensSingleStep(const_cast<Expr *>(node));
  if (inner == node || isa<PredefinedExpr>(node)) return nullptr;
  Node *made = expression(inner);
  made->is_parenthesised = true;
  for (const Stmt *part : node->children())
    if (part != inner) add_unevaluated(made, part);
  return made;
}

Node *Lowering::compound_literal(const CompoundLiteralExpr *node) {
  QualType written = node->getTypeSourceInfo()->getType();
  Node *made = new_expression(NODE_LITERAL, node, {initialiser(node->getInitializer())});
  made->variable = new_variable("literal", made->type, offset_of(made));
  made->variable->is_address_taken = true;
  if (!written->isVariablyModifiedType()) return add_mentions_in(written, made), made;
  // Only a value can come after the sizes.
  return new_expression(NODE_ELEMENT, node, {with_extents(written, as_value(made))});
}

Node *Lowering::literal(const Expr *node) {
  if (const auto *compound = dyn_cast<CompoundLiteralExpr>(node)) return compound_literal(compound);
  const auto *name = dyn_cast<PredefinedExpr>(node);
  const auto *text = name ? name->getFunctionName() : dyn_cast<StringLiteral>(node);
  if (!text) return nullptr;
  // In C, GCC's __PRETTY_FUNCTION__ is only the name.
  StringRef bytes = name && !unit.clang_host && function ? function->name : text->getBytes();
  Node *place = new_expression(NODE_STRING, node);
  place->is_lvalue = true;
  place->string = string_node(place->type, bytes, text->getCharByteWidth(), place->range)->string;
  return place;
}

Node *Lowering::expression_by_kind(const Expr *node) {
  if (const auto *cast = dyn_cast<CastExpr>(node)) return conversion(cast);
  if (const auto *named = dyn_cast<DeclRefExpr>(node);
      named && isa<VarDecl, FunctionDecl>(named->getDecl()))
    return name(named);
  if (const auto *operation = dyn_cast<BinaryOperator>(node)) return binary_operation(operation);
  if (const auto *operation = dyn_cast<UnaryOperator>(node)) return unary(operation);
  if (const auto *access = dyn_cast<MemberExpr>(node)) return member(access);
  if (const auto *access = dyn_cast<ArraySubscriptExpr>(node);
      access && access->getBase()->getType()->isPointerType())
    return element(node, access->getBase(), access->getIdx());
  if (const auto *invocation = dyn_cast<CallExpr>(node)) return call(invocation);
  if (const auto *choice = dyn_cast<ConditionalOperator>(node)) {
    Node *made = new_expression(NODE_CHOICE, node,
                                {expression(choice->getCond()), expression(choice->getTrueExpr()),
                                 expression(choice->getFalseExpr())});
    drop_dead_sides(choice->getCond(), made);
    return made;
  }
  if (const auto *choice = dyn_cast<BinaryConditionalOperator>(node)) return short_choice(choice);
  if (isa<OpaqueValueExpr>(node) && hidden.count(node))
    return load_of(name_of(hidden[node], range(node->getSourceRange())));
  if (const auto *operation = dyn_cast<AtomicExpr>(node)) return atomic(operation);
  if (const auto *parts = dyn_cast<StmtExpr>(node)) return sequence(parts);
  if (Node *made = literal(node)) return made;
  if (node->getStmtClass() == Stmt::CXXNullPtrLiteralExprClass)
    return new_expression(
        NODE_CAST, node, {integer_constant(unit.types.int_type, 0, range(node->getSourceRange()))});
  if (Node *value = constant(node)) return value;
  if (const auto *operation = dyn_cast<UnaryExprOrTypeTraitExpr>(node)) return size(operation);
  if (const auto *operation = dyn_cast<OffsetOfExpr>(node)) return member_offset(operation);
  return other(node, format("kpar does not translate this expression for a GPU (%s)",
                            node->getStmtClassName()));
}

Node *Lowering::expression(const Expr *node) {
  if (node->containsErrors()) return other(node, "Clang cannot read this");
  if (Node *chosen = chosen_part(node)) return chosen;
  Node *made = expression_by_kind(node);
  promote_as_gcc(made);
  fold(node, made);
  if (!made->gpu_problem) made->gpu_problem = gpu_problem(node);
  return made;
}

} // namespace kpar
