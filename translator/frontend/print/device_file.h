// What all kernels of a file share on the device: types, globals and functions.
#ifndef KPAR_FRONTEND_DEVICE_FILE_H
#define KPAR_FRONTEND_DEVICE_FILE_H

#include "device_types.h"

namespace kpar {

struct DeviceFile {
  explicit DeviceFile(File &file) : file(file), types(file) {}

  File &file;
  DeviceTypes types;
  string suffix; // keeps symbols apart where files are linked
  string declarations, functions;
  llvm::DenseMap<const FunctionDecl *, unsigned> printed; // with their KPAR_MAY_FAIL and such
  llvm::DenseMap<const Decl *, string> names;             // of functions and globals
  llvm::DenseMap<const Expr *, string> tables;            // the names of constants, by their values
  llvm::DenseSet<const FunctionDecl *> exported;
  std::map<string, unsigned> kernel_names; // how often each name and symbol was given

  Printed function_name(const FunctionDecl *function, bool defined);
  Printed global_name(const VarDecl *variable);
  unsigned print_functions(const Callees &callees, const Note &reason); // returns their flags
  unsigned print_function(const FunctionDecl *function, vector<Note> chain);
};

} // namespace kpar

#endif
