// Builds the device's statement tree of a kernel.
#ifndef KPAR_FRONTEND_TREE_H
#define KPAR_FRONTEND_TREE_H

#include "../print/printer.h"
#include "../analyse/reach.h"

namespace kpar {

using Models = llvm::DenseMap<const Nest *, struct parallel *>;

// Fills in the device's side of the kernel's loops and targets, and of those inside it.
void build_tree(File &file, Printer &printer, const Reach &reach, const Nest &nest,
                const Models &models, struct kernel &kernel);

// Of the struct that holds a loop's partial results on the device.
size_t partial_bytes(const File &file, const Nest &nest);

} // namespace kpar

#endif
