// Turns what was checked into the model.
#ifndef KPAR_FRONTEND_DESCRIBE_H
#define KPAR_FRONTEND_DESCRIBE_H

#include "../check/checker.h"
#include "../print/printer.h"

namespace kpar {

// unit.cpp
void prepare_linking(DeviceFile &device, const Checked &checked);
void describe_function(DeviceFile &device, const FunctionDecl *function);
void finish_unit(DeviceFile &device);

// kernel.cpp
void describe_kernel(DeviceFile &device, const Nest &nest, const Liveness &liveness);

} // namespace kpar

#endif
