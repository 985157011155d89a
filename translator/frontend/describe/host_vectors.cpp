// Which loops the host may run in vector lanes.
#include "../check/rules.h"
#include "kernel.h"

namespace kpar {

namespace {

// Whether neighbouring iterations use neighbouring elements, or the same ones.
bool has_unit_stride(const File &file, const Nest &nest) {
  auto names_index = [&](const Expr *part) {
    return contains(file, part, [&](const Stmt *node) {
      return variable_at(node) == nest.headers.back().index;
    });
  };
  std::function<bool(const Expr *)> is_added = [&](const Expr *part) {
    const auto *sum = dyn_cast<BinaryOperator>(bare(part));
    return !names_index(part) || named_variable(part) ||
           (sum && sum->getOpcode() == BO_Add && is_added(sum->getLHS()) &&
            is_added(sum->getRHS()));
  };
  return nest.headers.back().model.step == 1 && llvm::all_of(nest.uses, [&](const Use &use) {
           return llvm::all_of(use.place.steps, [&](const Place::Step &step) {
             return !step.index || (&step == &use.place.steps.back() ? is_added(step.index)
                                                                     : !names_index(step.index));
           });
         });
}

// The lanes of a team's loop can run a short fixed loop in step, as in a tile's product.
bool runs_in_step(const File &file, const Nest &nest, const ForStmt *loop) {
  const long most_steps = 32;
  std::optional<Header> header = read_header(file, loop, false);
  return nest.outer && header && !header->model.outlives && header->trips &&
         *header->trips <= most_steps && has_unit_stride(file, nest) &&
         !contains(file, loop->getBody(), [](const Stmt *node) { return isa<ForStmt>(node); });
}

bool is_straight(const File &file, const Nest &nest, const Stmt *code) {
  return !contains(file, code, [&](const Stmt *node) {
    const auto *value = dyn_cast<Expr>(node);
    if (const auto *declarations = dyn_cast<DeclStmt>(node))
      return llvm::any_of(declarations->decls(), [&](const Decl *d) {
        const auto *variable = dyn_cast<VarDecl>(d);
        return variable && (variable->getType()->isArrayType() ||
                            (code == nest.body && variable->isStaticLocal()));
      });
    if (const auto *loop = dyn_cast<ForStmt>(node))
      return code != nest.body || !runs_in_step(file, nest, loop);
    if (const Directive *directive = file.directive(node))
      return directive->kind() != DIRECTIVE_FINAL;
    return may_repeat(file, node) || isa<LabelStmt, AsmStmt, AtomicExpr>(node) ||
           (value && (value->getType().isVolatileQualified() || value->getType()->isAtomicType()));
  });
}

// Even one that cannot be reached would be defined twice in a second copy of the text.
bool has_label(const File &file, const Stmt *code) {
  bool found = false;
  walk_text(file, code, [&](const Stmt *node) { found |= isa<LabelStmt>(node); });
  return found;
}

} // namespace

// Lanes share what a thread has one of, and only plain operators have a vector form.
bool can_vectorize(const File &file, const Nest &nest) {
  const Callees &callees = *nest.callees;
  auto has_lanes = [](const Target &target) {
    const struct target &model = target.model;
    return !model.is_array && !target.passed_by_address && model.op != REDUCE_CUSTOM &&
           !has_location(model.op) && !model.order_matters && !target.mentions.empty();
  };
  // A target is a variable there, and a scan's `final` statements never run in lanes.
  auto is_exempt = [&](const Use &use) { return nest.target_of(use) || use.setting.in_final; };
  if (nest.in_order || (nest.is_scan() && nest.outer) || has_label(file, nest.body)) return false;
  return !nest.headers.empty() && !callees.calls_unknown() && !callees.calls(Call::Print) &&
         !callees.recursive && is_straight(file, nest, nest.body) &&
         llvm::all_of(nest.targets, has_lanes) &&
         llvm::all_of(callees.functions(),
                      [&](const FunctionDecl *function) {
                        return is_straight(file, nest, function->getBody());
                      }) &&
         llvm::all_of(
             nest.privates,
             [](const Private &own) { return !own.count && is_scalar(own.variable->getType()); }) &&
         suits_lanes(file, nest.body, &nest.headers.back(), is_exempt);
}

// Compilers vectorise a loop round straight code far more readily than one round another loop.
void unroll_inner_loops(File &file, const Nest &nest) {
  walk(file, nest.body, [&](const Stmt *node) {
    const auto *loop = dyn_cast<ForStmt>(node);
    if (!loop || !pragmas_before(file.unit.source, file.offset(loop)).empty()) return true;
    long trips = std::max(read_header(file, loop, false)->trips.value_or(1), 1L);
    file.add_site(SITE_HINTS, file.range(loop)).hints = {true, false, false, trips};
    return true;
  });
}

} // namespace kpar
