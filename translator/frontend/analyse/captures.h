// What a kernel takes from outside: variables, and member paths such as `s->mesh->n` that the
// launch can follow once for all iterations.
#ifndef KPAR_FRONTEND_CAPTURES_H
#define KPAR_FRONTEND_CAPTURES_H

#include "../check/nest.h"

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

// A variable whose initialiser the device can have a copy of.
bool is_constant(const File &file, const VarDecl *variable);
void find_addressed_constants(File &file); // first

// Whether device functions reach a global through its address, not by value.
bool is_global_object(const File &file, const VarDecl *variable);
bool has_file_scope(const VarDecl *variable);

class Captures {
public:
  // Without a kernel, of a function that other files call.
  Captures(const File &file, const Nest *kernel, const class Liveness *liveness);

  Root &add(Root root);
  Root *variable(const VarDecl *variable, bool in_function); // null if the host cannot name it
  Root *path(const Expr *lvalue);                            // null unless the launch loads it

  // A host expression for an integer that is known at launch.
  std::optional<string> launch_value(const Expr *expression);
  std::optional<string> launch_bytes(QualType type);
  std::optional<string> outer_extent(const VariableArrayType *type) const; // its innermost elements

  bool is_stable(const VarDecl *variable) const; // a struct that nothing in the kernel changes

  std::deque<Root> roots;
  unsigned guesses = 0; // launch values so far that the device might find otherwise

private:
  void find_changed_fields();
  void mark_changed(QualType type, bool through_pointers);
  bool is_changed(const FieldDecl *field) const;
  bool is_changed(QualType type) const;
  bool is_stable(const Place &place, size_t steps) const;
  size_t loadable_steps(const Place &place) const;
  Root &path(const Place &place, size_t steps);
  void find_extents(QualType type, const string &expression);
  string host_value(const Root &root) const;
  std::optional<string> variable_value(const VarDecl *variable);
  std::optional<string> element_value(const Expr *lvalue);
  std::optional<string> call_value(const CallExpr *expression);

  const File &file;
  const Nest *kernel;
  const Liveness *liveness;
  std::map<std::pair<const VarDecl *, bool>, Root *> variables;
  std::map<string, Root *> paths;
  llvm::DenseMap<const Expr *, std::pair<const Place *, size_t>> loadable;
  llvm::DenseSet<const Decl *> changed; // fields, records and variables
  llvm::DenseSet<const VarDecl *> reassigned;
  llvm::DenseSet<const Type *> stored_types; // through pointers
  llvm::DenseMap<const Expr *, string> extents;
  size_t argument_count = 0, large_bytes = 0;
  int depth = 0;
};

// The type of what a variable-size array is made of, which has a fixed size.
QualType fixed_element(const ASTContext &ast, QualType type);
inline bool has_open_size(QualType type) {
  return type->isVariableArrayType() || type->isIncompleteArrayType();
}
bool runs_to_end(const ASTContext &ast, const FieldDecl *field);

} // namespace kpar

#endif
