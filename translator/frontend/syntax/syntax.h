// Questions about C statements and expressions that several passes ask.
#ifndef KPAR_FRONTEND_SYNTAX_H
#define KPAR_FRONTEND_SYNTAX_H

#include "../parse/file.h"

namespace kpar {

using Statements = SmallVector<const Stmt *, 4>;

// The children that can run: not those under sizeof, a constant false condition or the unchosen
// side of _Generic, and of a directive only its statement and the values in its clauses.
Statements live_children(const File &file, const Stmt *statement);

// In preorder. A visitor that returns false skips what is below.
void walk(const File &file, const Stmt *statement, llvm::function_ref<bool(const Stmt *)> visit);

// Also what cannot run, and the expressions inside types.
void walk_text(const File &file, const Stmt *statement,
               llvm::function_ref<void(const Stmt *)> visit);

bool contains(const File &file, const Stmt *statement, llvm::function_ref<bool(const Stmt *)> test);

// The variable-size array types that this type spells out itself, the innermost first.
SmallVector<const VariableArrayType *, 2> own_variable_arrays(QualType type);
QualType declared_type(const Decl *declaration); // null unless a variable or a typedef

// The value of a condition that is constant, if skipping its other branch skips no label.
std::optional<bool> constant_condition(const File &file, const Stmt *statement);
std::optional<long> constant_integer(const File &file, const Expr *expression);

const Expr *bare(const Expr *expression); // without parentheses and implicit conversions
const VarDecl *named_variable(const Expr *expression);
const Stmt *without_hints(const File &file, const Stmt *statement);
const Stmt *only_statement(const Stmt *statement); // looks into braces round a single one

inline bool is_scalar(QualType type) { return !type->isArrayType() && !type->isRecordType(); }
inline QualType without_atomic(QualType type) { return type.getAtomicUnqualifiedType(); }
bool holds_pointers(const ASTContext &ast, QualType type);

// The members that an initialiser of a struct or union gives values.
vector<std::pair<const FieldDecl *, const Expr *>> initialised_members(const InitListExpr *list);

// Equal for expressions that are spelled alike, or differ only as `*p` and `p[0]` do.
string spelling_key(const File &file, const Expr *expression);

// An lvalue as a variable and the way from it.
struct Place {
  struct Step {
    const Expr *lvalue;     // where the way has led after this step
    const FieldDecl *field; // or else a subscript:
    const Expr *index;      // null for 0
    bool through_pointer;
  };
  const VarDecl *root = nullptr; // null if the way starts elsewhere
  const Expr *start = nullptr;
  SmallVector<Step, 4> steps;

  // The variable that holds the lvalue; null if it lies behind a pointer.
  const VarDecl *storage() const;
  // Whether any step, from the one with this number on, goes through a pointer.
  bool follows_pointer(size_t from) const;
};
Place place_of(const Expr *lvalue);

// Whether the value of an expression, or a statement, goes unused.
bool is_discarded(const ParentMap &parents, const Stmt *statement);

} // namespace kpar

#endif
