// Holds device code to what the host compiler's options, pragmas and attributes make of it.
#ifndef KPAR_FRONTEND_CHECK_SEMANTICS_H
#define KPAR_FRONTEND_CHECK_SEMANTICS_H

#include "checker.h"

namespace kpar {

// Refuses what a GPU would do differently, decides whether the file's device code may contract, and
// guards against functions that the linker replaces. It does nothing unless the target is CUDA.
void check_device_semantics(File &file, const Checked &checked);

} // namespace kpar

#endif
