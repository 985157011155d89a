// Whether a scalar's value crosses into a loop's body or out of the loop, by one function's control
// flow.
#ifndef KPAR_FRONTEND_LIVENESS_H
#define KPAR_FRONTEND_LIVENESS_H

#include "nest.h"

namespace kpar {

class Liveness {
public:
  Liveness(File &file, const FunctionDecl *function);

  // Each returns a use that may see the value, or null.
  const Expr *read_in_body(const Nest &nest, const VarDecl *variable) const;
  const Expr *read_after(const Nest &nest, const VarDecl *variable, bool count_addresses) const;
  const Expr *read_on_entry(const VarDecl *variable) const;

  // Of `reads`, one that can follow the loop, and that can follow none of `writes` after the loop.
  const Expr *unwritten_read(const Nest &nest, ArrayRef<const Stmt *> reads,
                             ArrayRef<const Stmt *> writes) const;

  // Where the address of the variable is taken, outside the range.
  const Expr *escape(const VarDecl *variable, struct range except = {}) const;

  // False if Clang could not follow some code that names the variable.
  bool understands(const VarDecl *variable) const;

private:
  void add(ArrayRef<Use> uses);
  const Expr *first_read(const CFGBlock *start, const CFGBlock *stop, const VarDecl *variable,
                         bool count_addresses) const;
  llvm::SetVector<const CFGBlock *> reachable(llvm::SetVector<const CFGBlock *> from,
                                              const Nest &nest) const;
  const CFGBlock *successor(const Header &header, unsigned number) const;

  File &file;
  const FunctionDecl *function;
  std::unique_ptr<CFG> graph;
  llvm::DenseMap<const Stmt *, const CFGBlock *> blocks; // by the statement that ends them
  llvm::DenseMap<const Stmt *, Use::Kind> kinds;         // of the names of variables
  std::multimap<const VarDecl *, const Expr *> escapes;
  std::set<std::pair<const Stmt *, const VarDecl *>> outputs; // of calls
  mutable std::map<std::pair<const VarDecl *, bool>, llvm::DenseSet<const CFGBlock *>> dead_from;
};

} // namespace kpar

#endif
