// The threads that run one body of a nest together on the device.
//
// Each holds a copy of the body's plain variables. A statement that changes only those runs in
// every thread. Any other runs in the first, which then broadcasts the variables that it set.
// Arrays, and whatever is reached by address, live in scratch.
#ifndef KPAR_FRONTEND_GROUP_H
#define KPAR_FRONTEND_GROUP_H

#include "kernel.h"

namespace kpar {

// Adds it to the parent's children, if there is a parent.
struct node *add_node(struct node *parent, node_kind kind, const string &text = "");

class Group {
public:
  using ScratchBits = llvm::DenseMap<const VarDecl *, memory_set>; // of the whole kernel

  Group(Kernel &kernel, const Nest &nest, ScratchBits &bits)
      : kernel(kernel), nest(nest), bits(bits), file(kernel.file) {}

  // Says who shares the variable's memory; nobody if each thread holds a copy.
  std::optional<kpar_scratch_owner> home(const VarDecl *variable, bool section = false);
  // Gives scratch to the compound literals in the code that other threads may get a pointer to.
  void place_literals(const Stmt *code, struct node *parent);
  memory_set bits_of(Cell *cell) const;

  // Both add to the step what the code does. The first returns whether one thread alone may run it,
  // the second the bytes of the variables that it changes.
  bool note_memory(const Stmt *code, struct node *step) const;
  size_t note_effects(const Stmt *code, struct node *step) const;

  // Whether every thread may evaluate it, without a barrier.
  bool is_plain(const Expr *code) const;

  // `result` is a further variable that the text sets.
  struct node *add_step(struct node *parent, const Stmt *code, const string &text,
                        const string &result = "", size_t result_bytes = 0) const;
  void add_initialiser(struct node *parent, const VarDecl *variable, const string &text) const;

  Kernel &kernel;
  const Nest &nest;
  ScratchBits &bits;

private:
  bool is_reached_by_address(const VarDecl *variable) const;
  const Target *partial_of(const Use &use) const;
  void reserve_exchange(size_t bytes) const;
  kpar_scratch_owner share(const VarDecl *variable);

  const File &file;
  llvm::DenseSet<const VarDecl *> copies;
};

// device_loops.cpp
void name_indices_and_targets(Kernel &kernel, const Nest &nest);
// The steps of an inner loop, but for its own body, which `describe_body` fills in.
void add_inner_loop(const Group &group, const Nest &nest, struct node *parent,
                    llvm::function_ref<void()> describe_body);

} // namespace kpar

#endif
