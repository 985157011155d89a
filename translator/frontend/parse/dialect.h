// Makes Clang read the file as the host compiler does.
#ifndef KPAR_FRONTEND_DIALECT_H
#define KPAR_FRONTEND_DIALECT_H

#include "file.h"

namespace clang {
class Preprocessor;
}

namespace kpar {

vector<string> dialect_options(const struct semantics &host);

// Adds GCC's keywords, its `target` attribute and its encoding of literals.
void adapt_preprocessor(Preprocessor &preprocessor, const Options &options);

// Called as soon as a struct or union is complete.
void adapt_record(RecordDecl *record, const Options &options);

// The settings for a function, type or typedef: the file's, then its pragmas' and attributes'.
struct semantics semantics_of(const File &file, const Decl *declaration);

// Whether the encoding of narrow literals has ASCII in it.
bool keeps_ascii(const struct semantics &host);

} // namespace kpar

#endif
