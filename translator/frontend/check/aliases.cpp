// Whether a loop may reach a scalar variable through a pointer.
#include "rules.h"

namespace kpar {

namespace {

bool is_kept(const File &file, const FunctionDecl *function, const Expr *address, int depth,
             bool by_unseen_code);

bool is_kept_through(const File &file, const FunctionDecl *function, const VarDecl *pointer,
                     int depth, bool by_unseen_code) {
  return llvm::any_of(uses_of(file, function, pointer), [&](const Use *use) {
    bool copies = use->place.steps.empty() ? use->kind == Use::Read : use->kind == Use::Address;
    return copies && is_kept(file, function, use->by, depth + 1, by_unseen_code);
  });
}

bool is_kept(const File &file, const FunctionDecl *function, const Expr *address, int depth,
             bool by_unseen_code) {
  const int deepest = 6;
  const ParentMap &parents = file.parents(function);
  const Stmt *consumer = parents.getParentIgnoreParenCasts(const_cast<Expr *>(address));
  const auto *binary = dyn_cast_or_null<BinaryOperator>(consumer);
  if (isa_and_nonnull<UnaryOperator, MemberExpr, ArraySubscriptExpr, AtomicExpr, IfStmt, AsmStmt>(
          consumer) ||
      (binary && (binary->isComparisonOp() || binary->isLogicalOp())))
    return false;
  Receiver receiver = receiver_of(file, function, address);
  if (!receiver.expression || depth == deepest) return true;
  if (receiver.parameter)
    return is_kept_through(file, receiver.call.function, receiver.parameter, depth, by_unseen_code);
  return by_unseen_code &&
         (receiver.call.kind == Call::External || receiver.call.kind == Call::Indirect);
}

bool may_be_same_object(const File &file, QualType accessed, QualType declared) {
  accessed = without_atomic(accessed);
  return accessed->isCharType() || file.ast.hasSameUnqualifiedType(accessed, declared) ||
         (accessed->isPointerType() && declared->isPointerType()) ||
         (accessed->isIntegerType() && declared->isIntegerType() &&
          file.size_of(accessed) == file.size_of(declared));
}

// Whether it is `*p` or `p[k]`, and not a part of something larger. With `surely_first`, k is 0.
bool may_be_whole_scalar(const File &file, const Place &place, bool surely_first) {
  if (place.steps.empty() || !place.steps.back().through_pointer) return false;
  const Expr *index = place.steps.back().index;
  std::optional<long> value = index ? constant_integer(file, index) : 0;
  return value ? *value == 0 : !surely_first;
}

bool comes_from_outside(const File &file, const Nest &nest, const FunctionDecl *function,
                        const Expr *pointer, int depth);

// Of a parameter: whether any call in the kernel gives it such a pointer.
bool is_given_from_outside(const File &file, const Nest &nest, const ParmVarDecl *parameter,
                           int depth) {
  auto gives_it = [&](const FunctionDecl *caller, const Stmt *code) {
    return contains(file, code, [&](const Stmt *node) {
      Call call = isa<CallExpr>(node) ? classify(file, cast<CallExpr>(node)) : Call();
      unsigned number = parameter->getFunctionScopeIndex();
      return call.function == parameter->getDeclContext() && number < call.arguments.size() &&
             comes_from_outside(file, nest, caller, call.arguments[number], depth + 1);
    });
  };
  return gives_it(nest.function, nest.body) ||
         llvm::any_of(nest.callees->functions(), [&](const FunctionDecl *caller) {
           return gives_it(caller, caller->getBody());
         });
}

// False for the address of an element, a member, a target or a variable of the iteration.
bool comes_from_outside(const File &file, const Nest &nest, const FunctionDecl *function,
                        const Expr *pointer, int depth) {
  const int deepest = 6;
  pointer = pointer->IgnoreParenCasts();
  const auto *unary = dyn_cast<UnaryOperator>(pointer);
  if (unary && unary->getOpcode() == UO_AddrOf) {
    Place place = place_of(unary->getSubExpr());
    return !place.storage() && may_be_whole_scalar(file, place, true);
  }
  if (pointer->getType()->isArrayType() || isa<BinaryOperator>(pointer)) return false;
  const VarDecl *variable = variable_at(pointer);
  if (!variable || depth == deepest) return true;
  if (const Expr *value = lasting_value(file, function, variable))
    return comes_from_outside(file, nest, function, value, depth + 1);
  const auto *parameter = dyn_cast<ParmVarDecl>(variable);
  return !parameter || function == nest.function ||
         is_given_from_outside(file, nest, parameter, depth);
}

bool is_through_outside_pointer(const File &file, const Nest &nest, const FunctionDecl *function,
                                const Use &use) {
  return may_be_whole_scalar(file, use.place, true) &&
         comes_from_outside(file, nest, function, use.place.after(use.place.steps.size() - 1), 0);
}

bool is_kept_in(const File &file, const FunctionDecl *function, const VarDecl *variable,
                bool by_unseen_code) {
  return llvm::any_of(uses_of(file, function, variable), [&](const Use *use) {
    return use->kind == Use::Address && use->place.storage() &&
           is_kept(file, function, use->by, 0, by_unseen_code);
  });
}

// Among the loop's accesses that have the right type.
const Expr *find_access(const File &file, const Nest &nest, const VarDecl *variable,
                        llvm::function_ref<bool(const FunctionDecl *, const Use &)> test) {
  auto search = [&](const FunctionDecl *function, ArrayRef<Use> uses) -> const Expr * {
    for (const Use &use : uses)
      if (use.kind != Use::Address && !nest.target_of(use) &&
          may_be_same_object(file, use.lvalue->getType(), variable->getType()) &&
          test(function, use))
        return use.lvalue;
    return nullptr;
  };
  if (const Expr *access = search(nest.function, nest.uses)) return access;
  for (const FunctionDecl *function : nest.callees->functions())
    if (const Expr *access = search(function, uses_in_body(file, function))) return access;
  return nullptr;
}

} // namespace

bool is_kept(const File &file, const FunctionDecl *function, const Expr *address) {
  return is_kept(file, function, address, 0, false);
}

bool is_address_stored(const File &file, const Nest &nest, const VarDecl *variable) {
  if (variable->hasLocalStorage()) return is_kept_in(file, nest.function, variable, false);
  auto [known, is_new] = file.stored_addresses.try_emplace(variable, false);
  if (!is_new) return known->second;
  auto names_it = [&](const Stmt *node) { return variable_at(node) == variable; };
  return known->second = llvm::any_of(file.ast.getTranslationUnitDecl()->decls(), [&](Decl *other) {
           if (const auto *initialised = dyn_cast<VarDecl>(other))
             return contains(file, initialised->getInit(), names_it);
           const auto *function = dyn_cast<FunctionDecl>(other);
           return function && function->doesThisDeclarationHaveABody() && function->getBody() &&
                  is_kept_in(file, function, variable, false);
         });
}

const Expr *read_through_pointer(const File &file, const Nest &nest, const VarDecl *variable) {
  if (!is_address_stored(file, nest, variable)) return nullptr;
  return find_access(file, nest, variable, [&](const FunctionDecl *function, const Use &use) {
    return is_through_outside_pointer(file, nest, function, use);
  });
}

// Where the address is seen to be stored, any store of the right type may be through it. Where only
// unseen code may have it, as with every external variable, that would slow most loops down. There
// a store counts if it is to the very object that a pointer from outside points to.
bool may_be_written_through_pointer(const File &file, const Nest &nest, const VarDecl *variable) {
  if (variable->getType().isConstQualified()) return false;
  bool stored = is_address_stored(file, nest, variable);
  bool local = variable->hasLocalStorage();
  if (!stored && local && !is_kept_in(file, nest.function, variable, true)) return false;
  if (stored && (nest.callees->calls(Call::External) || nest.callees->calls(Call::Indirect)))
    return true;
  return find_access(file, nest, variable, [&](const FunctionDecl *function, const Use &use) {
    return use.writes() && (stored ? may_be_whole_scalar(file, use.place, false)
                                   : is_through_outside_pointer(file, nest, function, use));
  });
}

} // namespace kpar
