// What a single statement or expression amounts to.
#ifndef KPAR_FRONTEND_FORMS_H
#define KPAR_FRONTEND_FORMS_H

#include "types.h"

namespace kpar {

// The value of a condition that is constant, if skipping its other branch skips no label.
std::optional<bool> constant_condition(const File &file, const Stmt *statement);
bool never_loops(const File &file, const Stmt *statement); // likewise, a loop whose body never runs
std::optional<long> constant_integer(const File &file, const Expr *expression);

const Expr *bare(const Expr *expression); // without parentheses and implicit conversions
const VarDecl *named_variable(const Expr *expression);
const VarDecl *variable_at(const Stmt *node); // null unless this very node is its name

inline bool is_loop(const Stmt *node) { return isa<ForStmt, WhileStmt, DoStmt>(node); }
bool may_repeat(const File &file, const Stmt *node); // a loop, but not a macro's `do ... while (0)`
const Expr *loop_condition(const Stmt *loop);        // null if it has none
const Stmt *without_hints(const File &file, const Stmt *statement);
const Stmt *only_statement(const Stmt *statement); // looks into braces round a single one

// The members that an initialiser of a struct or union gives values.
vector<std::pair<const FieldDecl *, const Expr *>> initialised_members(const InitListExpr *list);

// Whether the value of an expression, or a statement, goes unused.
bool is_discarded(const ParentMap &parents, const Stmt *statement);

} // namespace kpar

#endif
