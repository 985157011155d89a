// Decides, for each variable from outside a parallel loop, whether iterations may share it.
#include "rules.h"

namespace kpar {

namespace {

bool is_thread_private(const File &file, const VarDecl *variable) {
  return variable->hasGlobalStorage() && file.thread_private.count(variable->getName().str());
}

bool is_thread_local(const File &file, const VarDecl *variable) {
  if (variable->getTLSKind() != VarDecl::TLS_None) return true;
  return file.options.openmp && is_thread_private(file, variable);
}

string racing_write(const VarDecl *variable, const FunctionDecl *function) {
  return "iterations that run at once would all write " + quote(variable) + " through " +
         quote(function) +
         "; make it a local variable or a parameter, or put '#pragma kpar atomic' before the "
         "update";
}

class SharingChecker {
public:
  SharingChecker(File &file, Nest &nest, const Liveness &liveness)
      : file(file), nest(nest), liveness(liveness) {}

  void check() {
    llvm::MapVector<const VarDecl *, vector<const Use *>> scalars;
    for (const Use &use : nest.uses) {
      const VarDecl *variable = use.place.storage();
      if (!variable || use.is_hidden()) continue;
      check_index(use);
      if (nest.owns(file, variable)) continue;
      check_thread_local(use, nullptr);
      if (is_scalar(variable->getType()) && !nest.target_of(use)) scalars[variable].push_back(&use);
    }
    for (const Header &header : nest.headers)
      if (header.model.outlives) check_index_address(header.index);
    for (const auto &[variable, uses] : scalars) decide(variable, uses);
    for (const FunctionDecl *function : nest.callees->functions())
      for (const Use &use : uses_in_body(file, function)) check_callee_use(use, function);
  }

private:
  File &file;
  Nest &nest;
  const Liveness &liveness;
  llvm::DenseSet<const VarDecl *> examined; // globals that called functions read

  void share(const VarDecl *variable) {
    nest.shared_scalars.insert(variable);
    if (variable->hasGlobalStorage()) file.shared_globals.insert(variable);
  }

  void check_index(const Use &use) const {
    if (nest.is_index(use.place.root) && fate_of(file, nest.function, use) == Fate::Written)
      file.error(use.lvalue, "the body changes the index " + quote(use.place.root) +
                                 " of a parallel loop; change a copy of it instead");
  }

  void check_index_address(const VarDecl *index) const {
    const Stmt *read = read_through_pointer(file, nest, index);
    if (!read && is_address_stored(file, nest, index))
      contains(file, nest.body, [&](const Stmt *node) {
        Call call =
            isa<CallExpr>(node) ? classify(file, cast<CallExpr>(node)) : Call{Call::Nothing};
        if (call.kind == Call::External || call.kind == Call::Indirect) read = node;
        return read != nullptr;
      });
    if (read)
      file.error(nest.directive,
                 "each iteration has its own " + quote(index) +
                     ", but a pointer to the original is kept; declare the index in the loop's "
                     "header, and pass its value to the code that needs it",
                 {{read, "this may read it through that pointer"}});
  }

  void check_thread_local(const Use &use, const FunctionDecl *function) const {
    if (!file.options.openmp && is_thread_private(file, use.place.root) && use.kind != Use::Read)
      file.error(use.lvalue,
                 quote(use.place.root) +
                     " is threadprivate only with -fopenmp, so iterations would share it; " +
                     (function ? "" : "add private(" + use.place.root->getName().str() + "), ") +
                     "make it a local variable, or add on(host) and -fopenmp",
                 nest.callees->chain(function));
    if (nest.on_host() || !is_thread_local(file, use.place.root)) return;
    file.error(use.lvalue,
               quote(use.place.root) +
                   " is thread-local, and other threads run the iterations; "
                   "copy it to a local variable before the loop, or add on(host)",
               nest.callees->chain(function));
  }

  // A static variable outlives the call, so only this function may name it, and never first to
  // read.
  bool may_be_read_elsewhere(const VarDecl *variable) const {
    if (variable->hasLocalStorage()) return false;
    if (variable->isExternallyVisible() || liveness.read_on_entry(variable) ||
        file.within(variable, nest.range) || variable->hasAttr<UsedAttr>() ||
        !reads_by_clauses(file, {0, file.unit.source.size}, variable).empty())
      return true;
    auto names_it = [&](const Stmt *code) {
      return contains(file, code, [&](const Stmt *node) { return variable_at(node) == variable; });
    };
    return llvm::any_of(file.ast.getTranslationUnitDecl()->decls(), [&](const Decl *other) {
      if (const auto *initialised = dyn_cast<VarDecl>(other))
        return names_it(initialised->getInit());
      const auto *function = dyn_cast<FunctionDecl>(other);
      return function && function != nest.function && function->doesThisDeclarationHaveABody() &&
             names_it(function->getBody());
    });
  }

  // Where the body stores the variable's address in memory from outside.
  const Expr *address_kept_outside(const VarDecl *variable) const {
    for (const Use &store : nest.uses) {
      const VarDecl *holder = store.place.storage();
      if (store.kind != Use::Write || !store.lvalue->getType()->isPointerType()) continue;
      const Expr *value = cast<BinaryOperator>(store.by)->getRHS()->IgnoreParenCasts();
      const auto *address = dyn_cast<UnaryOperator>(value);
      if (address && address->getOpcode() == UO_AddrOf &&
          named_variable(address->getSubExpr()) == variable &&
          (!holder || (!nest.owns(file, holder) && liveness.read_after(nest, holder, true))))
        return value;
    }
    return nullptr;
  }

  std::optional<Note> obstacle_to_privacy(const VarDecl *variable) const {
    if (auto read = liveness.read_in_body(nest, variable))
      return Note{*read, "this may read the value that an earlier iteration left"};
    if (auto read = liveness.read_after(nest, variable, true))
      return Note{*read, "this may read the value that the last iteration left"};
    if (const Expr *address = liveness.escape(variable, nest.range))
      return Note{address, "its address is taken here, so any code may read it"};
    if (const Expr *address = address_kept_outside(variable))
      return Note{address, "its address may outlive the iteration"};
    if (may_be_read_elsewhere(variable) || unparsed_mention(file, nest.function, variable))
      return Note{variable, "code that kpar cannot follow may read it"};
    return std::nullopt;
  }

  void decide(const VarDecl *variable, const vector<const Use *> &uses) {
    Fate worst = Fate::Read;
    const Use *culprit = nullptr;
    // A team block may also write it through a pointer, and read it back.
    bool in_memory = variable->getType().isVolatileQualified() ||
                     (nest.headers.empty() && !variable->getType().isConstQualified() &&
                      (variable->hasGlobalStorage() || liveness.escape(variable)));
    for (const Use *use : uses) {
      Fate own = fate_of(file, nest.function, *use);
      if (own > worst) worst = own, culprit = use;
      in_memory |= use->kind == Use::Address;
    }
    if (worst == Fate::Read && !in_memory && !may_be_written_through_pointer(file, nest, variable))
      return;
    // A team block runs once, so it may write what it likes.
    if (worst <= Fate::Atomic || nest.headers.empty() || is_thread_local(file, variable))
      return share(variable);
    std::optional<Note> obstacle = obstacle_to_privacy(variable);
    if (!obstacle) return nest.privates.push_back({variable});
    if (worst == Fate::Unknown) return share(variable);
    refuse_write(*culprit, *obstacle);
  }

  void refuse_write(const Use &write, const Note &obstacle) const {
    string name = write.place.root->getName().str();
    if (write.setting.atomic && write.kind == Use::Update)
      file.error(write.lvalue, "'atomic' covers the statement's own update, not this one of " +
                                   quote(name) + "; put 'v = " + file.code(write.by) +
                                   ";' under the directive, and use v afterwards");
    else
      file.error(write.lvalue,
                 "iterations that run at once would all write " + quote(name) +
                     "; add reduce(op: " + name + ") to combine their values, private(" + name +
                     ") if it is a temporary, or '#pragma kpar atomic' before the update",
                 {obstacle});
  }

  void check_callee_use(const Use &use, const FunctionDecl *function) {
    const VarDecl *variable = use.place.storage();
    if (!variable || variable->hasLocalStorage() || use.is_hidden()) return;
    check_thread_local(use, function);
    if (nest.is_index(variable) || nest.find_private(variable))
      return file.error(use.lvalue,
                        "each iteration has its own " + quote(variable) + ", but " +
                            quote(function) + " would use the global one; pass it as an argument",
                        nest.callees->chain(function));
    if (!is_scalar(variable->getType()) || is_thread_local(file, variable) || is_target(variable))
      return;
    Fate own = fate_of(file, function, use);
    if (own != Fate::Read || use.kind == Use::Address ||
        variable->getType().isVolatileQualified() ||
        (examined.insert(variable).second && may_be_written_through_pointer(file, nest, variable)))
      share(variable);
    if (own == Fate::Written && !nest.headers.empty())
      file.error(use.lvalue, racing_write(variable, function), nest.callees->chain(function));
  }

  bool is_target(const VarDecl *variable) const {
    return llvm::any_of(nest.targets, [&](const Target &target) {
      return named_variable(target.lvalue) == variable;
    });
  }
};

} // namespace

bool is_per_thread(const File &file, const VarDecl *variable) {
  return is_thread_local(file, variable) || is_thread_private(file, variable);
}

// Its callers cannot see what it does to its file's variables.
void check_exported(File &file, const FunctionDecl *function) {
  Callees callees(file, function->getBody());
  vector<const FunctionDecl *> functions = callees.functions();
  functions.push_back(function);
  for (const FunctionDecl *reached : functions)
    for (const Use &use : uses_in_body(file, reached)) {
      const VarDecl *variable = use.place.storage();
      if (!variable || variable->hasLocalStorage() || use.is_hidden()) continue;
      Fate own = fate_of(file, reached, use);
      if (own != Fate::Read || use.kind == Use::Address) file.shared_globals.insert(variable);
      if (is_thread_local(file, variable))
        file.error(use.lvalue,
                   quote(variable) + " is thread-local, and other threads run a kernel's "
                                     "iterations; pass its value as an argument",
                   callees.chain(reached));
      else if (own == Fate::Written && is_scalar(variable->getType()))
        file.error(use.lvalue, racing_write(variable, reached), callees.chain(reached));
    }
}

void check_sharing(File &file, Nest &nest, const Liveness &liveness) {
  SharingChecker(file, nest, liveness).check();
}

} // namespace kpar
