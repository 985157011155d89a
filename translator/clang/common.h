// What every file of the front end uses: the libraries, the IR, and the quoting of names.
#ifndef KPAR_CLANG_COMMON_H
#define KPAR_CLANG_COMMON_H

#include "libraries.h"

extern "C" {
#include "language/openmp.h"
#include "parse.h"
}

namespace kpar {

using namespace clang;
using std::string;
using std::vector;

// A copy for the IR, which outlives Clang.
inline const char *keep(StringRef text) { return copy_string(text.data(), text.size()); }

inline string quote(const NamedDecl *declaration) {
  return "'" + declaration->getName().str() + "'";
}

// In the preprocessed text; 0 for what Clang itself declares.
inline size_t flat_offset(const SourceManager &sources, SourceLocation location) {
  auto [id, offset] = sources.getDecomposedExpansionLoc(location);
  return id == sources.getMainFileID() ? offset : 0;
}

inline const struct semantics &file_semantics(const struct unit &unit) {
  return unit.semantics.items[0].semantics;
}

// Where Clang met each word of a directive.
using WordNumbers = llvm::DenseMap<SourceLocation, size_t>;

} // namespace kpar

#endif
