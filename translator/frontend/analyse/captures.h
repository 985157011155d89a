// What a kernel takes from outside: variables, and member paths such as `s->mesh->n` that the
// launch can follow once for all iterations.
#ifndef KPAR_FRONTEND_CAPTURES_H
#define KPAR_FRONTEND_CAPTURES_H

#include "changes.h"
#include "globals.h"

namespace kpar {

struct Cell;

struct Root {
  kpar_argument_kind kind;
  string text;
  QualType type; // of the value or the object
  const VarDecl *variable = nullptr;
  string host = {}, bytes = "0"; // see struct argument
  Root *parent = nullptr;
  size_t offset = 0;
  bool passed = false;
  bool global = false; // a called function names it
  Cell *cell = nullptr;
  string name = {}; // on the device
  size_t number = 0;
};

class Captures {
public:
  Captures(const File &file, const Nest &kernel, const Liveness &liveness);
  explicit Captures(const File &file) : file(file) {} // of a function that other files call

  Root &add(Root root);
  Root *variable(const VarDecl *variable, bool in_function); // null if the host cannot name it
  Root *path(const Expr *lvalue);                            // null unless the launch loads it

  // A host expression for the number of innermost elements, if the type is from outside.
  std::optional<string> outer_extent(const VariableArrayType *type) const;

  std::deque<Root> roots;
  const Nest *kernel = nullptr;
  std::optional<Changes> changes; // of a kernel

private:
  std::optional<size_t> loadable_steps(const Place &place) const;
  Root &path(const Place &place, size_t steps);
  void find_outer_extents();
  void find_extents(QualType type, const string &expression);

  const File &file;
  std::map<std::pair<const VarDecl *, bool>, Root *> variables;
  std::map<string, Root *> paths;
  llvm::DenseMap<const Expr *, std::pair<const Place *, size_t>> loadable;
  llvm::DenseMap<const Expr *, string> extents;
  size_t argument_count = 0, large_bytes = 0;
};

} // namespace kpar

#endif
