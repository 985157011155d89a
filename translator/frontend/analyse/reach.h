// Which memory a kernel reaches, and how: a points-to analysis in the manner of Steensgaard (1996),
// by member, with a fresh copy of a function for each call.
#ifndef KPAR_FRONTEND_REACH_H
#define KPAR_FRONTEND_REACH_H

#include "cells.h"

namespace kpar {

struct Effect {
  enum Kind {
    Read,
    Write,
    Output, // or whatever else an unknown function does
    Stop    // harmless if repeated, but not for every thread of a team to do
  };
  Kind kind;
  Cell *cell; // of a Read or Write
};

// The symbol that a `kpar function` exports. It says what is missing when the link fails.
string summary_symbol(const FunctionDecl *function);
string pointer_symbol(const FunctionDecl *function, size_t number);

class Reach {
public:
  Reach(const File &file, Captures &captures) : cells(file), file(file), captures(captures) {}

  void analyse(const Nest &kernel, bool on_device);

  // Returns what each pointer in the parameters points to.
  vector<Cell *> analyse_exported(const FunctionDecl *function);

  // Of one node of the kernel's body, with the functions that it calls.
  ArrayRef<Effect> effects(const Stmt *node) const;
  Cell *cell_at(const Expr *lvalue) const { return Cells::find(locations.lookup(lvalue)); }

  // A compound literal in the kernel's body counts as a variable. Gives that, if a pointer to it
  // outlasts the expression; else null.
  const VarDecl *kept_literal(const Expr *lvalue) const;

  Cells cells;
  bool synchronises = false; // by atomic or volatile accesses

private:
  struct Frame {
    const FunctionDecl *function = nullptr; // null: the kernel's body
    llvm::DenseMap<const VarDecl *, Cell *> locals;
    Cell *result = nullptr;
    vector<Effect> effects;
    bool open = true;
  };

  // reach.cpp
  void finish();
  void record(const Stmt *node, Effect effect);
  void access(const Expr *node, Cell *cell, QualType type, unsigned flags);
  Cell *declare(const VarDecl *variable, bool section = false);
  void declare_index(const Header &header);
  Cell *variable(const DeclRefExpr *name);
  Cell *root_cell(Root &root);
  Cell *literal(const Expr *constant);
  void statement(const Stmt *node);
  void directive(const Directive &directive);
  void initialise(Cell *cell, QualType type, const Expr *value);

  // reach_expressions.cpp
  Cell *location(const Expr *lvalue);
  Cell *compound_literal(const CompoundLiteralExpr *made);
  Cell *find_location(const Expr *lvalue);
  Cell *pointee(const Expr *pointer, unsigned moved); // flags
  Cell *value(const Expr *expression);
  Cell *any_operand(const Expr *expression);
  Cell *conversion(const CastExpr *cast);
  Cell *binary(const BinaryOperator *operation);
  Cell *modify(const Expr *node, const Expr *lvalue, const Expr *stored);
  Cell *atomic(const AtomicExpr *operation);

  // reach_addresses.cpp
  void follow_addresses(const Stmt *body, const FunctionDecl *exported);

  // reach_calls.cpp
  Cell *call(const CallExpr *expression);
  void call_named(const Expr *name);
  Frame &enter(const FunctionDecl *function);
  Cell *visible_call(const Expr *node, const FunctionDecl *function, ArrayRef<Cell *> values);
  void copy_memory(const Call &call, Cell *to, Cell *from);
  Cell *library_call(const CallExpr *node, const Call &call, ArrayRef<Cell *> values);
  Cell *unknown_call(const CallExpr *node, const Call &call, ArrayRef<Cell *> values);

  const File &file;
  Captures &captures;
  std::deque<Frame> frames;
  Frame *frame = nullptr;
  llvm::DenseMap<const FunctionDecl *, Frame *> latest;
  llvm::DenseMap<const VarDecl *, Cell *> outer_variables;
  llvm::DenseMap<const Expr *, Cell *> locations, partials;
  llvm::DenseMap<const Stmt *, SmallVector<Effect, 2>> by_node;
  vector<std::pair<const VarDecl *, Cell *>> owned;
  llvm::DenseMap<const Expr *, const VarDecl *> literals;
  vector<Cell *> made_integers, results_from_outside;
  Cell *from_integers = nullptr;
  bool has_summaries = true; // of other files' functions
};

} // namespace kpar

#endif
