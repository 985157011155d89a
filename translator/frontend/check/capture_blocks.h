// The two statements of OpenMP's and OpenACC's `atomic capture`, as one.
#ifndef KPAR_FRONTEND_CAPTURE_BLOCKS_H
#define KPAR_FRONTEND_CAPTURE_BLOCKS_H

#include "../parse/file.h"

namespace kpar {

// If the directive governs `{ v = x; update; }` or `{ update; v = x; }`, changes the tree to
// `{ v = update; }` and sets `directive.captured`. It must come before any analysis of the
// function.
void fold_capture_block(const File &file, Directive &directive);

} // namespace kpar

#endif
