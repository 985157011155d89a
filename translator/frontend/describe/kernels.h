// Turns checked nests into the model.
#ifndef KPAR_FRONTEND_KERNELS_H
#define KPAR_FRONTEND_KERNELS_H

#include "../check/liveness.h"
#include "tree.h"

namespace kpar {

// host_model.cpp: the loops of a kernel as the host runs them, and the sites of those inside it.
void describe_for_host(File &file, const Nest &nest, Models &models, struct kernel &kernel);

// kernels.cpp
void describe_kernel(File &file, DeviceFile &device, const Nest &nest, const Liveness &liveness);
void describe_function(File &file, DeviceFile &device, const FunctionDecl *function);

} // namespace kpar

#endif
