// Decides, for each variable from outside a parallel loop, whether iterations may share it.
#include "liveness.h"

namespace kpar {

bool Nest::is_index(const VarDecl *variable) const {
  return llvm::any_of(headers, [&](const Header &header) { return header.index == variable; });
}

const Private *Nest::find_private(const VarDecl *variable) const {
  auto found =
      llvm::find_if(privates, [&](const Private &own) { return own.variable == variable; });
  return found == privates.end() ? nullptr : &*found;
}

bool Nest::owns(const File &file, const VarDecl *variable) const {
  return (variable->hasLocalStorage() && file.within(variable, range)) || is_index(variable) ||
         find_private(variable);
}

namespace {

string private_problem(const File &file, const Nest &nest, const Private &own) {
  QualType type = own.variable->getMostRecentDecl()->getType();
  if (nest.find_private(own.variable)) return "is named twice";
  if (own.count && !(type->isPointerType() && file.size_of(type->getPointeeType())))
    return "is not a pointer to elements of a fixed size";
  if (type->isIncompleteType()) return "has no known size";
  if (!own.count && file.ast.getBaseElementType(type).isConstQualified())
    return "is const, and its copy would have no value; remove it from the clause";
  bool written = llvm::any_of(nest.uses, [&](const Use &use) {
    return use.place.storage() == own.variable && use.kind != Use::Read;
  });
  bool read =
      llvm::any_of(nest.uses, [&](const Use &use) { return use.place.storage() == own.variable; });
  if (own.count || written || !read) return "";
  return type->isPointerType() ? "is a pointer that the body never sets; to give each iteration "
                                 "its own elements, name a section such as " +
                                     own.variable->getName().str() + "[0:COUNT]"
                               : "is never written in the body, so its copy would have no value; "
                                 "remove it from the clause";
}

bool is_thread_private(const File &file, const VarDecl *variable) {
  return variable->hasGlobalStorage() && file.thread_private.count(variable->getName().str());
}

bool is_thread_local(const File &file, const VarDecl *variable) {
  if (variable->getTLSKind() != VarDecl::TLS_None) return true;
  return file.options.openmp && is_thread_private(file, variable);
}

Fate fate(const File &file, const Use &use, const FunctionDecl *function) {
  if (use.atomic) return Fate::Atomic;
  if (use.kind == Use::Address) return fate_of(file, function, use.by);
  return use.writes() ? Fate::Written : Fate::Read;
}

string racing_write(const VarDecl *variable, const FunctionDecl *function) {
  return "iterations that run at once would all write " + quote(variable) + " through " +
         quote(function) +
         "; make it a local variable or a parameter, or put '#pragma kpar atomic' before the "
         "update";
}

class SharingChecker {
public:
  SharingChecker(File &file, Nest &nest, Liveness &liveness)
      : file(file), nest(nest), liveness(liveness) {}

  void check() {
    for (const Private &own : nest.privates)
      if (!own.count && is_scalar(own.variable->getType())) check_explicit(own.variable);
    llvm::MapVector<const VarDecl *, vector<const Use *>> scalars;
    for (const Use &use : nest.uses) {
      const VarDecl *variable = use.place.storage();
      if (!variable || use.is_hidden()) continue;
      check_index(use);
      if (nest.owns(file, variable)) continue;
      check_thread_local(use, nullptr);
      if (is_scalar(variable->getType()) && !nest.target_of(use)) scalars[variable].push_back(&use);
    }
    for (const auto &[variable, uses] : scalars) decide(variable, uses);
    for (const FunctionDecl *function : nest.callees->functions())
      for (const Use &use : uses_in(file, function->getBody())) check_callee_use(use, function);
  }

private:
  File &file;
  Nest &nest;
  Liveness &liveness;

  void share(const VarDecl *variable) {
    nest.shared_scalars.insert(variable);
    if (variable->hasGlobalStorage()) file.shared_globals.insert(variable);
  }

  void check_explicit(const VarDecl *variable) const {
    if (const Expr *read = liveness.read_after(nest, variable, false))
      file.error(read,
                 quote(variable) +
                     " is private in the loop, so its last value does not reach this line; "
                     "compute it again here, or keep it with 'reduce'",
                 {{nest.directive, "made private here"}});
  }

  void check_index(const Use &use) const {
    if (nest.is_index(use.place.root) && fate(file, use, nest.function) == Fate::Written)
      file.error(use.lvalue, "the body changes the index " + quote(use.place.root) +
                                 " of a parallel loop; change a copy of it instead");
  }

  void check_thread_local(const Use &use, const FunctionDecl *function) const {
    if (!file.options.openmp && is_thread_private(file, use.place.root) && use.kind != Use::Read)
      file.error(use.lvalue,
                 quote(use.place.root) +
                     " is threadprivate only with -fopenmp, so iterations would share it; make it "
                     "a local variable, or add on(host) and -fopenmp",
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
        file.within(variable, nest.range))
      return true;
    bool named = false;
    for (const Decl *other : file.ast.getTranslationUnitDecl()->decls()) {
      const auto *initialised = dyn_cast<VarDecl>(other);
      const auto *function = dyn_cast<FunctionDecl>(other);
      const Stmt *code = initialised ? initialised->getInit()
                         : function && function->doesThisDeclarationHaveABody()
                             ? function->getBody()
                             : nullptr;
      if (other != nest.function)
        named |= contains(file, code, [&](const Stmt *node) {
          return isa<DeclRefExpr>(node) && named_variable(cast<Expr>(node)) == variable;
        });
    }
    return named;
  }

  std::optional<Note> obstacle_to_privacy(const VarDecl *variable) const {
    if (const Expr *read = liveness.read_in_body(nest, variable))
      return Note{read, "this may read the value that an earlier iteration left"};
    if (const Expr *read = liveness.read_after(nest, variable, true))
      return Note{read, "this may read the value that the last iteration left"};
    if (const Expr *address = liveness.escape(variable, nest.range))
      return Note{address, "its address is taken here, so any code may read it"};
    if (may_be_read_elsewhere(variable) || !liveness.understands(variable))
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
      Fate own = fate(file, *use, nest.function);
      if (own > worst) worst = own, culprit = use;
      in_memory |= use->kind == Use::Address;
    }
    if (worst == Fate::Read && !in_memory) return;
    // A team block runs once, so it may write what it likes.
    if (worst <= Fate::Atomic || nest.headers.empty() || is_thread_local(file, variable))
      return share(variable);
    std::optional<Note> obstacle = obstacle_to_privacy(variable);
    if (!obstacle) return nest.privates.push_back({variable});
    if (worst == Fate::Unknown) return share(variable);
    string name = variable->getName().str();
    file.error(culprit->lvalue,
               "iterations that run at once would all write " + quote(name) +
                   "; add reduce(op: " + name + ") to combine their values, private(" + name +
                   ") if it is a temporary, or '#pragma kpar atomic' before the update",
               {*obstacle});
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
    Fate own = fate(file, use, function);
    if (own != Fate::Read || use.kind == Use::Address || variable->getType().isVolatileQualified())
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

vector<Private> named_privates(const Directive &directive) {
  vector<Private> privates;
  for (const struct clause *clause : directive.all(CLAUSE_PRIVATE)) {
    EACH(item, clause->items) {
      const Expr *base = directive.expression(item->base);
      Private own = {named_variable(base), base};
      if (own.variable && item->section && !own.variable->getType()->isArrayType())
        own = {own.variable,
               base,
               directive.expression(item->first),
               directive.expression(item->count),
               directive.text(item->first),
               directive.text(item->count)};
      privates.push_back(own);
    }
  }
  return privates;
}

void read_privates(const File &file, Nest &nest) {
  for (const Private &own : named_privates(nest.directive)) {
    if (!own.variable) {
      file.error(own.named,
                 "'private' takes variables; copy this to one before the loop, and use that");
    } else if (!nest.is_index(own.variable)) {
      string problem = private_problem(file, nest, own);
      if (problem.empty())
        nest.privates.push_back(own);
      else
        file.error(own.named, "the private variable " + quote(own.variable) + " " + problem);
    }
  }
}

// Its callers cannot see what it does to its file's variables.
void check_exported(File &file, const FunctionDecl *function) {
  Callees callees(file, function->getBody());
  vector<const FunctionDecl *> functions = callees.functions();
  functions.push_back(function);
  for (const FunctionDecl *reached : functions)
    for (const Use &use : uses_in(file, reached->getBody())) {
      const VarDecl *variable = use.place.storage();
      if (!variable || variable->hasLocalStorage() || use.is_hidden()) continue;
      Fate own = fate(file, use, reached);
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

void check_sharing(File &file, Nest &nest, Liveness &liveness) {
  SharingChecker(file, nest, liveness).check();
}

} // namespace kpar
