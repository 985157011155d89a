// Applies the rules of the language to every directive of a file.
#ifndef KPAR_FRONTEND_CHECKER_H
#define KPAR_FRONTEND_CHECKER_H

#include "liveness.h"

namespace kpar {

struct Checked {
  std::deque<Nest> nests;
  vector<const Nest *> kernels;                   // the outermost nests in which no check failed
  llvm::SetVector<const FunctionDecl *> exported; // by `kpar function`
  llvm::DenseMap<const FunctionDecl *, bool> understood; // by Clang, of those that kernels reach
  std::map<const FunctionDecl *, Liveness> liveness;     // of those that hold nests
};

Checked check_directives(File &file);

} // namespace kpar

#endif
