// How a device reaches a variable with static storage: as a constant of its own, by value or by
// address.
#ifndef KPAR_FRONTEND_GLOBALS_H
#define KPAR_FRONTEND_GLOBALS_H

#include "../syntax/addresses.h"

namespace kpar {

// A variable whose initialiser the device can have a copy of.
bool is_constant(const File &file, const VarDecl *variable);
void find_addressed_constants(File &file); // before any call of is_constant

// Whether device functions reach a global through its address, not by value.
bool is_global_object(const File &file, const VarDecl *variable);
bool has_file_scope(const VarDecl *variable);

} // namespace kpar

#endif
