// The passes that follow parsing.
#ifndef KPAR_FRONTEND_TRANSLATE_H
#define KPAR_FRONTEND_TRANSLATE_H

#include "parse/file.h"

namespace kpar {

// Checks the file's directives and fills the model.
void translate(File &file);

} // namespace kpar

#endif
