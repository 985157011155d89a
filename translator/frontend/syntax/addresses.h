// What becomes of an address, as far as the functions that it is passed to can be seen.
#ifndef KPAR_FRONTEND_ADDRESSES_H
#define KPAR_FRONTEND_ADDRESSES_H

#include "uses.h"

namespace kpar {

// The call that takes a value as an argument.
struct Receiver {
  const CallExpr *expression = nullptr; // null if none does
  Call call = {};
  const ParmVarDecl *parameter = nullptr; // of a visible function
  char access = 0;                        // of a library function; see struct library_function
};
Receiver receiver_of(const File &file, const FunctionDecl *function, const Expr *value);

enum class Fate { Read, Atomic, Unknown, Written }; // from the best to the worst
Fate fate_of(const File &file, const FunctionDecl *function, const Expr *address);
Fate fate_of(const File &file, const FunctionDecl *function, const Use &use); // of any kind

// Whether the function that gets this address always stores to it before anything else.
bool is_overwritten(const File &file, const FunctionDecl *function, const Expr *address);

} // namespace kpar

#endif
