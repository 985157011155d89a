// The passes of the front end that follow parsing, in order.
#include "translate.h"

#include "describe/describe.h"

namespace kpar {

void translate(File &file) {
  Checked checked = check_directives(file);
  find_addressed_constants(file);
  DeviceFile device(file);
  prepare_linking(device, checked);
  for (const Nest *kernel : checked.kernels)
    describe_kernel(device, *kernel, checked.liveness.at(kernel->function));
  for (const FunctionDecl *function : checked.exported)
    if (file.options.cuda && checked.understood[function]) describe_function(device, function);
  finish_unit(device);
}

} // namespace kpar
