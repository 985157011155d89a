// One kernel on its way into the model, and the steps that take it there.
#ifndef KPAR_FRONTEND_KERNEL_H
#define KPAR_FRONTEND_KERNEL_H

#include "../analyse/reach.h"
#include "../print/printer.h"

namespace kpar {

struct Kernel {
  Kernel(DeviceFile &device, const Nest &nest, const Liveness &liveness)
      : file(device.file), device(device), nest(nest), captures(file, nest, liveness),
        reach(file, captures),
        printer(device, nest.function, nest.body, &captures, &model, {note()}) {}

  Note note() const { return {nest.directive, "in this kernel"}; }

  File &file;
  DeviceFile &device;
  const Nest &nest;
  const bool on_device = file.options.cuda && !nest.on_host();
  struct kernel &model = *NEW(struct kernel);
  llvm::DenseMap<const Nest *, struct parallel *> parallels; // its own, and those inside it
  Captures captures;
  Reach reach;
  Printer printer;
};

// host_loops.cpp: a nest as the host runs it, and those inside it.
void describe_for_host(Kernel &kernel, const Nest &nest);
// The operands that must set the target's flag if they are NaN; see restarts_at_nan.
llvm::SetVector<const Expr *> nan_sources(const Target &target);

// host_vectors.cpp
bool can_vectorize(const File &file, const Nest &nest);
void unroll_inner_loops(File &file, const Nest &nest);

// host_pools.cpp: arrays that would not fit a thread's stack.
bool needs_pool(const File &file, QualType type);
void name_through_pointer(File &file, const Stmt *code, const VarDecl *variable);
void pool_arrays(Kernel &kernel);

// arguments.cpp. The last two also serve a `kpar function`.
void pass_targets(Kernel &kernel);
void pass_steps(Kernel &kernel);
void describe_arguments(Kernel &kernel);
void describe_reach(DeviceFile &device, Cells &cells, const Captures &captures,
                    const Callees &callees, struct reach &reach);
void check_constant_addresses(const File &file, const Cells &cells);

// device_loops.cpp: the size of the struct that holds a loop's partial results.
size_t partial_bytes(const File &file, const Nest &nest);

// device_tree.cpp: fills in the device's side of the kernel's loops and targets.
void build_tree(Kernel &kernel);

} // namespace kpar

#endif
