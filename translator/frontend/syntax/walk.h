// Visits the parts of a statement: those that can run, or all of its text.
#ifndef KPAR_FRONTEND_WALK_H
#define KPAR_FRONTEND_WALK_H

#include "forms.h"

namespace kpar {

using Statements = SmallVector<const Stmt *, 4>;

// The children that can run: not those under sizeof, a constant false condition or the unchosen
// side of _Generic, and of a directive only its statement and the values in its clauses.
Statements live_children(const File &file, const Stmt *statement);

// Whether its first live child decides which of the others run.
bool is_branch(const File &file, const Stmt *statement);

// In preorder. A visitor that returns false skips what is below.
void walk(const File &file, const Stmt *statement, llvm::function_ref<bool(const Stmt *)> visit);

// Also what cannot run, and the expressions inside types.
void walk_text(const File &file, const Stmt *statement,
               llvm::function_ref<void(const Stmt *)> visit);

bool contains(const File &file, const Stmt *statement, llvm::function_ref<bool(const Stmt *)> test);

} // namespace kpar

#endif
