// Which variables and members keep their values while a kernel runs.
//
// A member is stable if the kernel changes no member of that name in any struct of that type, so it
// does not matter which pointers are equal.
#ifndef KPAR_FRONTEND_CHANGES_H
#define KPAR_FRONTEND_CHANGES_H

#include "../check/liveness.h"

namespace kpar {

class Changes {
public:
  Changes(const File &file, const Nest &kernel, const Liveness &liveness);

  bool is_reassigned(const VarDecl *variable) const { return reassigned.count(variable); }
  bool is_stable(const VarDecl *variable) const;
  bool is_stable(const Place &place, size_t steps) const; // what its first steps lead to

private:
  void note_escapes(const Stmt *code);
  void note_use(const Use &use, bool in_function);
  void mark_changed(QualType type, bool through_pointers);
  bool is_changed(const FieldDecl *field) const;
  bool is_changed(QualType type) const;

  const File &file;
  const Nest &kernel;
  const Liveness &liveness;
  llvm::DenseSet<const Decl *> changed; // fields and records
  llvm::DenseSet<const VarDecl *> reassigned;
  llvm::DenseSet<const Type *> stored_types; // through pointers
};

} // namespace kpar

#endif
