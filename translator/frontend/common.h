// What every file of the front end uses: the libraries, the model, and the quoting of names.
#ifndef KPAR_FRONTEND_COMMON_H
#define KPAR_FRONTEND_COMMON_H

#include "libraries.h"

extern "C" {
#include "../model/library.h"
#include "../model/model.h"
}

namespace kpar {

using namespace clang;
using std::string;
using std::to_string;
using std::vector;

// A copy for the model, which outlives the front end's strings.
inline const char *keep(const string &text) { return copy_string(text.data(), text.size()); }

// For messages.
inline string quote(StringRef text) { return "'" + text.str() + "'"; }
inline string quote(const NamedDecl *declaration) { return quote(declaration->getName()); }
inline string quote(QualType type) { return quote(type.getAsString()); }

} // namespace kpar

#endif
