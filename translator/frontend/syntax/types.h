// Questions about C types.
#ifndef KPAR_FRONTEND_TYPES_H
#define KPAR_FRONTEND_TYPES_H

#include "../parse/file.h"

namespace kpar {

inline bool is_scalar(QualType type) { return !type->isArrayType() && !type->isRecordType(); }
inline QualType without_atomic(QualType type) { return type.getAtomicUnqualifiedType(); }
inline bool has_open_size(QualType type) {
  return type->isVariableArrayType() || type->isIncompleteArrayType();
}
bool holds_pointers(const ASTContext &ast, QualType type);

QualType declared_type(const Decl *declaration); // null unless a variable or a typedef

// What one subscript of an array or a pointer gives.
QualType row_type(const ASTContext &ast, QualType type);

// The type of what a variable-size array is made of, which has a fixed size.
QualType fixed_element(const ASTContext &ast, QualType type);

// The type that this one is directly made from; null for the name of a type.
QualType made_from(QualType type);

// The variable-size array types that this type spells out itself, the innermost first.
SmallVector<const VariableArrayType *, 2> own_variable_arrays(QualType type);

// A flexible array member, or the older idiom for one.
bool runs_to_end(const ASTContext &ast, const FieldDecl *field);

} // namespace kpar

#endif
