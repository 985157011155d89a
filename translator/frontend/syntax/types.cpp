// Questions about C types.
#include "types.h"

namespace kpar {

bool holds_pointers(const ASTContext &ast, QualType type) {
  type = without_atomic(ast.getBaseElementType(type));
  const RecordDecl *record = type->getAsRecordDecl();
  if (!record) return type->isPointerType();
  return llvm::any_of(record->fields(), [&](const FieldDecl *field) {
    return holds_pointers(ast, field->getType());
  });
}

QualType row_type(const ASTContext &ast, QualType type) {
  return type->isArrayType() ? ast.getAsArrayType(type)->getElementType() : type->getPointeeType();
}

QualType fixed_element(const ASTContext &ast, QualType type) {
  while (has_open_size(type)) type = ast.getAsArrayType(type)->getElementType();
  return type;
}

bool runs_to_end(const ASTContext &ast, const FieldDecl *field) {
  const ConstantArrayType *array = ast.getAsConstantArrayType(field->getType());
  bool last = llvm::none_of(field->getParent()->fields(),
                            [&](auto *f) { return f->getFieldIndex() > field->getFieldIndex(); });
  return field->getType()->isIncompleteArrayType() || (array && last && array->getZExtSize() <= 1);
}

QualType declared_type(const Decl *declaration) {
  if (const auto *variable = dyn_cast<VarDecl>(declaration)) return variable->getType();
  if (const auto *name = dyn_cast<TypedefNameDecl>(declaration)) return name->getUnderlyingType();
  return {};
}

QualType made_from(QualType type) {
  const Type *outer = type.getTypePtr();
  if (const auto *array = dyn_cast<ArrayType>(outer)) return array->getElementType();
  if (const auto *pointer = dyn_cast<PointerType>(outer)) return pointer->getPointeeType();
  if (isa<ParenType, AdjustedType, AttributedType, TypeOfType>(outer))
    return outer->getLocallyUnqualifiedSingleStepDesugaredType();
  return {};
}

SmallVector<const VariableArrayType *, 2> own_variable_arrays(QualType type) {
  SmallVector<const VariableArrayType *, 2> arrays;
  for (; !type.isNull() && type->isVariablyModifiedType(); type = made_from(type))
    if (const auto *array = dyn_cast<VariableArrayType>(type.getTypePtr()))
      if (array->getSizeExpr()) arrays.insert(arrays.begin(), array);
  return arrays;
}

} // namespace kpar
