// Makes Clang read the file as the host compiler does.
#ifndef KPAR_CLANG_DIALECT_H
#define KPAR_CLANG_DIALECT_H

#include "common.h"

namespace clang {
class Preprocessor;
}

namespace kpar {

vector<string> dialect_options(const struct semantics &host);

// Adds GCC's keywords, its `target` attribute and its encoding of literals.
void adapt_preprocessor(Preprocessor &preprocessor, const struct unit &unit);

// Called as soon as a struct or union is complete.
void adapt_record(RecordDecl *record, const struct unit &unit);

// The settings for a function, type or typedef: the file's, then its pragmas' and attributes'.
struct semantics semantics_of(const struct unit &unit, const Decl *declaration);

// Whether the encoding of narrow literals has ASCII in it.
bool keeps_ascii(const struct semantics &host);

} // namespace kpar

#endif
