// Variables, their declarations and their initialisers.
#include "lowering.h"

namespace kpar {

static bool is_at_file_scope(const VarDecl *declaration) {
  return declaration->getLexicalDeclContext()->isFileContext();
}

struct variable *Lowering::variable_of(const VarDecl *declaration) {
  declaration = declaration->getCanonicalDecl();
  if (struct variable *known = variables.lookup(declaration)) return known;
  const VarDecl *fullest = declaration;
  for (const VarDecl *other : declaration->redecls())
    if (!other->getType()->isIncompleteType() && is_at_file_scope(other)) fullest = other;
  struct variable *made = new_variable(keep(declaration->getName()), type_of(fullest->getType()),
                                       offset(declaration->getLocation()));
  made->is_hidden = false;
  if (!fullest->isInvalidDecl() && made->type->kind != TYPE_OTHER)
    made->alignment = ast.getDeclAlign(fullest).getQuantity();
  made->is_static = !declaration->hasLocalStorage();
  made->is_external = made->is_static && declaration->isExternallyVisible();
  made->is_thread_local = declaration->getTLSKind() != VarDecl::TLS_None;
  made->is_register = declaration->getStorageClass() == SC_Register;
  made->is_over_aligned = declaration->hasAttr<AlignedAttr>();
  made->has_cleanup = declaration->hasAttr<CleanupAttr>();
  made->has_file_scope =
      !made->is_thread_local && llvm::any_of(declaration->redecls(), is_at_file_scope);
  made->is_named_elsewhere =
      made->is_static && declaration->getMostRecentDecl()->hasAttr<UsedAttr>();
  if (made->is_static) *APPEND(unit.statics) = made;
  return variables[declaration] = made;
}

// Values of which the device can have a copy.

static bool is_literal(ASTContext &ast, const Expr *value) {
  if (const auto *list = dyn_cast<InitListExpr>(value))
    return !value->getType()->isUnionType() &&
           !(value->getType()->isAnyComplexType() && list->getNumInits() > 1) &&
           llvm::all_of(list->inits(),
                        [&](const Expr *element) { return is_literal(ast, element); });
  if (isa<ImplicitValueInitExpr, StringLiteral>(value->IgnoreParenImpCasts())) return true;
  if (value->getType()->isPointerType())
    return value->IgnoreParenCasts()->isNullPointerConstant(ast, Expr::NPC_NeverValueDependent);
  // An address that is cast to an integer is a constant too, but only the linker knows it.
  Expr::EvalResult result;
  return value->getType()->isArithmeticType() && value->EvaluateAsRValue(result, ast) &&
         !result.HasSideEffects && !result.Val.isLValue() && !result.Val.isAddrLabelDiff();
}

bool Lowering::has_plain_layout(QualType type) {
  const RecordDecl *record = ast.getBaseElementType(type)->getAsRecordDecl();
  return !record ||
         (!record->hasAttrs() && !record->hasFlexibleArrayMember() &&
          !record_of(record)->is_packed && llvm::all_of(record->fields(), [&](auto *field) {
            return !field->hasAttrs() && has_plain_layout(field->getType());
          }));
}

bool Lowering::has_literal_value(const VarDecl *declaration) {
  const size_t most_bytes = 1 << 16;
  const Expr *value = declaration->getAnyInitializer(declaration);
  if (!value || value->containsErrors() || declaration->isInvalidDecl() || declaration->isWeak())
    return false;
  const struct type *type = type_of(declaration->getType());
  return (declaration->isStaticLocal() ||
          (innermost_element(type)->is_const && type->size <= most_bytes)) &&
         !type->extent && is_literal(ast, value) && has_plain_layout(declaration->getType());
}

// Only for those that a function names, since tables can be large.
void Lowering::add_table(const VarDecl *declaration) {
  if (!valued.insert(declaration->getCanonicalDecl()).second || !has_literal_value(declaration))
    return;
  llvm::SaveAndRestore outside(clause_of, static_cast<const struct pragma *>(nullptr));
  llvm::SaveAndRestore folding(in_table, true);
  variable_of(declaration)->table = initialiser(declaration->getAnyInitializer());
}

// Initialisers.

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

Node *Lowering::list(const InitListExpr *list) {
  Node *made = new_expression(NODE_LIST, list);
  auto add = [&](const Expr *value, const FieldDecl *field, size_t number) {
    if (!value || isa<ImplicitValueInitExpr, NoInitExpr>(value)) return;
    const struct field *member = field ? field_of(field) : nullptr;
    Node *item = add_child(
        made, wrap(NODE_ITEM, member ? member->type : made->type->element, initialiser(value)));
    item->field = member;
    item->integer = number;
  };
  if (is_record(made->type))
    for (auto [field, value] : initialised_members(list)) add(value, field, 0);
  else
    for (unsigned i = 0; i < list->getNumInits(); i++) add(list->getInit(i), nullptr, i);
  made->gpu_problem = gpu_problem(list);
  return made;
}

Node *Lowering::initialiser(const Expr *value) {
  if (const auto *full = dyn_cast<ExprWithCleanups>(value)) return initialiser(full->getSubExpr());
  const auto *items = dyn_cast<InitListExpr>(value);
  if (isa<DesignatedInitUpdateExpr>(value))
    return other(value,
                 "compilers disagree on an initialiser that overrides part of a struct value "
                 "(an assignment afterwards would do)");
  if (Node *number = in_table && !items ? constant(value) : nullptr) return number;
  if (!items || value->containsErrors()) return expression(value);
  const struct type *type = type_of(items->getType());
  if (items->getNumInits() == 1 && type->kind != TYPE_OTHER &&
      (items->isTransparent() || items->isStringLiteralInit() || is_scalar(type)))
    return initialiser(items->getInit(0));
  if (is_scalar(type) && items->getNumInits())
    return other(value, "kpar does not translate this initialiser");
  return list(items);
}

// Declarations.

void Lowering::note_declarator(const VarDecl *declared) {
  struct variable *variable = variable_of(declared);
  variable->spelled = range(declared->getLocation());
  variable->declarator_end = variable->spelled.end;
  if (const TypeSourceInfo *written = declared->getTypeSourceInfo()) {
    variable->declarator_end =
        std::max(variable->spelled.end, range(written->getTypeLoc().getEndLoc()).end);
    variable->is_sized_by_value = written->getType()->isIncompleteArrayType();
  }
}

static bool is_zero(ASTContext &ast, const Expr *value) {
  if (const auto *list = dyn_cast_or_null<InitListExpr>(value))
    return llvm::all_of(list->inits(), [&](const Expr *part) { return is_zero(ast, part); });
  Expr::EvalResult result;
  if (!value || isa<ImplicitValueInitExpr>(value)) return true;
  return value->getType()->isArithmeticType() && value->EvaluateAsRValue(result, ast) &&
         (result.Val.isInt() ? result.Val.getInt().isZero()
                             : result.Val.isFloat() && result.Val.getFloat().isPosZero());
}

// Naming an unused one would keep it, and hide the compiler's warning.
void Lowering::add_static_object(const VarDecl *declared) {
  QualType type = declared->getType();
  if (declared->isInvalidDecl() || !(type->isArrayType() || type->isRecordType()) ||
      declared->getTLSKind() != VarDecl::TLS_None ||
      declared->hasDefinition() == VarDecl::DeclarationOnly || !type_of(type)->size ||
      !has_exact_size(type_of(type)) || !(declared->isUsed() || declared->isExternallyVisible()))
    return;
  struct variable *variable = *APPEND(unit.static_objects) = variable_of(declared);
  const VarDecl *definition = declared->getDefinition();
  for (const VarDecl *other : declared->redecls())
    if (!definition && other->isThisDeclarationADefinition()) definition = other;
  note_declarator(definition);
  variable->starts_as_zeros = is_zero(ast, declared->getAnyInitializer());
  variable->may_be_padded = !declared->hasAttrs() && !in_system_header(definition->getLocation()) &&
                            !(definition->getInit() && definition->getInit()->containsErrors());
}

Node *Lowering::declare(const VarDecl *declared) {
  struct variable *variable = variable_of(declared);
  struct range where = range(declared->getSourceRange());
  if (declared->isLocalVarDecl() && !declared->isLocalExternDecl()) variable->function = function;
  if (variable->is_static) {
    note_static_mentions(declared->getInit());
    return declaration(variable, nullptr, where);
  }
  note_declarator(declared);
  if (declared->getInit()) variable->initialiser = initialiser(declared->getInit());
  variable->is_deduced = declared->getType()->getContainedAutoType();
  Node *made = declaration(variable, variable->initialiser, where);
  set_child(made, 1, bytes_of(variable->type, where));
  made->gpu_problem = auto_problem(declared);
  return made;
}

Node *Lowering::declare_hidden(const char *name, Node *value) {
  struct variable *variable = new_variable(name, value->type, offset_of(value));
  variable->initialiser = value;
  return declaration(variable, value, value->range);
}

// The host checks the layout of a local record where it can still name it.
void Lowering::note_local_name(const NamedDecl *declared) {
  size_t at = offset(declared->getLocation());
  if (struct record *outer = local_records.lookup(declared->getName()))
    outer->scope.end = std::min(outer->scope.end, at);
  const auto *alias = dyn_cast<TypedefNameDecl>(declared);
  const auto *record =
      dyn_cast_or_null<RecordDecl>(alias ? alias->getAnonDeclWithTypedefName() : declared);
  if (!record || !record->isCompleteDefinition() || declared->getName().empty()) return;
  struct record *own = local_records[declared->getName()] = record_of(record);
  own->scope = {at, block_end};
}

Node *Lowering::declarations(const DeclStmt *statement) {
  Node *made = new_statement(NODE_DECLARATIONS, statement, {});
  for (const Decl *declared : statement->decls()) {
    made->is_broken |= declared->isInvalidDecl();
    if (const auto *named = dyn_cast<NamedDecl>(declared)) note_local_name(named);
    const auto *variable = dyn_cast<VarDecl>(declared);
    const auto *alias = dyn_cast<TypedefNameDecl>(declared);
    if (!variable && !alias) continue;
    QualType type = variable ? variable->getType() : alias->getUnderlyingType();
    Node *unevaluated = new_node(NODE_OTHER, nullptr, made->range);
    unevaluated->is_dead = true;
    add_mentions_in(type, unevaluated);
    if (unevaluated->children.count) add_child(made, unevaluated);
    declare_extents(type, made);
    if (variable) add_child(made, declare(variable));
    if (variable && variable->isStaticLocal()) {
      variable_of(variable)->statement_end = made->range.end;
      add_static_object(variable);
    }
    if (alias)
      name_extents(&unit.extent_texts, type_of(type), format("(*(%s *)0)", keep(alias->getName())));
  }
  return made;
}

} // namespace kpar
