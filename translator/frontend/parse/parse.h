// Runs Clang over the preprocessed text.
#ifndef KPAR_FRONTEND_PARSE_H
#define KPAR_FRONTEND_PARSE_H

#include "file.h"

namespace kpar {

// Calls `translate` while the tree is alive.
void parse(struct unit &unit, const Options &options, Report &report,
           const std::function<void(File &)> &translate);

} // namespace kpar

#endif
