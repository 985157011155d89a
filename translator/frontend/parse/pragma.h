// One `#pragma kpar`: its words, its syntax, and its expressions in Clang's tree.
#ifndef KPAR_FRONTEND_PRAGMA_H
#define KPAR_FRONTEND_PRAGMA_H

#include "../common.h"

namespace kpar {

// Which value of x an atomic gives to v: that of the expression in `v = x++`, or, for a block of
// two statements, the one before or after the update.
enum class Captured { Expression, Before, After };

// Clang meets a directive as `if ((void)(clause expression), ..., 0) {} else`, its carrier.
struct Directive {
  struct Word {
    string text;
    size_t offset;
    SourceLocation location;
  };
  struct directive syntax = {};
  vector<Word> words; // after `kpar`, with the macros in clauses expanded
  struct range line = {};
  size_t offset = 0;
  bool borrowed = false; // an `omp atomic` or `acc atomic`, which counts where a kernel reaches it
  Captured captured = Captured::Expression;
  const IfStmt *carrier = nullptr;
  vector<const Expr *> expressions;

  directive_kind kind() const { return syntax.kind; }
  string name() const { return quote(syntax.name); }
  const Stmt *statement() const { return carrier->getElse(); }
  const struct clause *find(clause_kind kind) const { return find_clause(&syntax, kind); }
  vector<const struct clause *> all(clause_kind kind) const;
  vector<const struct item *> items(clause_kind kind) const; // of all those clauses
  vector<const Expr *> operators() const; // the names of the functions that its targets join by
  const Expr *expression(expression_id id) const { return id ? expressions[id - 1] : nullptr; }
  const Expr *value(clause_kind kind) const;
  string text(expression_id id) const;
  // With each of some parts of it passed through `wrap`.
  string text(expression_id id, ArrayRef<const Expr *> parts,
              llvm::function_ref<string(const string &)> wrap) const;
  string text(const struct item &item) const;
  size_t at(const struct clause &clause) const { return words[clause.token].offset; }
};

} // namespace kpar

#endif
