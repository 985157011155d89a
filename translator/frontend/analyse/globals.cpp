// How a device reaches a variable with static storage.
#include "globals.h"

namespace kpar {

static const size_t most_constant_bytes = 1 << 16;

static bool is_literal(const File &file, const Expr *value) {
  if (const auto *list = dyn_cast<InitListExpr>(value))
    return !value->getType()->isUnionType() &&
           llvm::all_of(list->inits(),
                        [&](const Expr *element) { return is_literal(file, element); });
  if (isa<ImplicitValueInitExpr, StringLiteral>(bare(value))) return true;
  if (value->getType()->isPointerType())
    return value->IgnoreParenCasts()->isNullPointerConstant(file.ast,
                                                            Expr::NPC_NeverValueDependent);
  return value->getType()->isArithmeticType() && value->isEvaluatable(file.ast);
}

static bool has_plain_layout(const ASTContext &ast, QualType type) {
  const RecordDecl *record = ast.getBaseElementType(type)->getAsRecordDecl();
  return !record || (!record->hasAttrs() && !record->hasFlexibleArrayMember() &&
                     llvm::all_of(record->fields(), [&](const FieldDecl *field) {
                       return !field->hasAttrs() && has_plain_layout(ast, field->getType());
                     }));
}

// Of a static variable in a function, which no other function can name.
static bool is_only_read(const File &file, const VarDecl *variable) {
  const auto *function =
      variable->isStaticLocal() ? dyn_cast<FunctionDecl>(variable->getDeclContext()) : nullptr;
  return function && llvm::all_of(uses_of(file, function, variable), [&](const Use *use) {
           return !use->place.storage() ||
                  (use->kind == Use::Address ? fate_of(file, function, use->by) == Fate::Read
                                             : !use->writes());
         });
}

void find_addressed_constants(File &file) {
  for (const FunctionDecl *function : file.definitions())
    for (const Use &use : uses_in(file, function->getBody()))
      if (use.kind == Use::Address && use.place.storage())
        file.addressed_constants.insert(use.place.root);
}

bool is_constant(const File &file, const VarDecl *variable) {
  // A copy has another address than the one that the host's pointers hold. But a launch cannot name
  // another function's static variable, to send that instead.
  if (!variable->isStaticLocal() && file.addressed_constants.count(variable)) return false;
  const Expr *value = variable->getAnyInitializer(variable);
  QualType element = value ? file.ast.getBaseElementType(variable->getType()) : QualType();
  if (!value || isa<ParmVarDecl>(variable) || variable->isWeak() || element.isVolatileQualified() ||
      value->containsErrors())
    return false;
  if (!element.isConstQualified() && !is_only_read(file, variable)) return false;
  return (file.size_of(variable->getType()) <= most_constant_bytes || variable->isStaticLocal()) &&
         has_plain_layout(file.ast, element) && is_literal(file, value);
}

bool is_global_object(const File &file, const VarDecl *variable) {
  return !is_scalar(variable->getType()) || variable->getType()->isAtomicType() ||
         variable->getType().isVolatileQualified() || file.shared_globals.count(variable);
}

bool has_file_scope(const VarDecl *variable) {
  return variable->getTLSKind() == VarDecl::TLS_None &&
         llvm::any_of(variable->redecls(),
                      [](const VarDecl *d) { return d->getLexicalDeclContext()->isFileContext(); });
}

} // namespace kpar
