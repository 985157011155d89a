// Whether a scalar's value crosses into a loop's body or out of the loop, by one function's control
// flow.
#ifndef KPAR_FRONTEND_LIVENESS_H
#define KPAR_FRONTEND_LIVENESS_H

#include "nest.h"

namespace kpar {

class Liveness {
public:
  Liveness(File &file, const FunctionDecl *function);

  // Each returns the offset of a use that may see the value.
  using Read = std::optional<size_t>;
  Read read_in_body(const Nest &nest, const VarDecl *variable) const;
  Read read_after(const Nest &nest, const VarDecl *variable, bool count_addresses) const;
  Read read_on_entry(const VarDecl *variable) const;

  // Of `reads`, one that can follow the loop, and that can follow none of `writes` after the loop.
  const Expr *unwritten_read(const Nest &nest, ArrayRef<const Stmt *> reads,
                             ArrayRef<const Stmt *> writes) const;

  // Where the address of the variable is taken, outside the range.
  const Expr *escape(const VarDecl *variable, struct range except = {}) const;

private:
  // What the graph does not show of one variable.
  struct Hidden {
    llvm::DenseMap<const Stmt *, size_t> reads; // by the element of the graph where they happen
    vector<struct range> copies;                // OpenMP constructs that have their own
  };
  struct Search;

  void add(ArrayRef<Use> uses);
  const Stmt *element_at(size_t offset) const;
  const Hidden &hidden_uses(const VarDecl *variable) const;
  Read scan(Search &search, const CFGBlock *block, size_t first) const;
  Read first_read(const CFGBlock *start, size_t first, const CFGBlock *stop,
                  const VarDecl *variable, bool count_addresses) const;
  llvm::SetVector<const CFGBlock *> reachable(llvm::SetVector<const CFGBlock *> from,
                                              const Nest &nest) const;
  const CFGBlock *successor(const Header &header, unsigned number) const;

  File &file;
  const FunctionDecl *function;
  std::unique_ptr<CFG> graph;
  llvm::DenseMap<const Stmt *, const CFGBlock *> blocks; // by the statement that ends them
  llvm::DenseMap<const Stmt *, Use::Kind> kinds;         // of the names of variables
  llvm::DenseSet<const Stmt *> elements;                 // of the graph
  std::multimap<const VarDecl *, const Expr *> escapes, unplaced;
  vector<std::pair<const CFGBlock *, size_t>> landings; // of longjmp
  mutable std::map<const VarDecl *, Hidden> hidden;
  std::set<std::pair<const Stmt *, const VarDecl *>> outputs; // of calls
  mutable std::map<std::pair<const VarDecl *, bool>, llvm::DenseSet<const CFGBlock *>> dead_from;
};

// hidden_reads.cpp
ArrayRef<struct line> lines_of(const File &file, struct range range);
bool is_active_openmp(const File &file, const struct line &line);
vector<size_t> reads_by_clauses(const File &file, struct range range, const VarDecl *variable);
bool is_hidden_by_clause(const File &file, const struct line &line, const VarDecl *variable);
std::optional<size_t> unparsed_mention(const File &file, const FunctionDecl *function,
                                       const VarDecl *variable);

} // namespace kpar

#endif
