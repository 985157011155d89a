// What becomes of an address.
#include "addresses.h"

namespace kpar {

namespace {

// Skips what passes a value on unchanged.
const Stmt *consumer_of(const ParentMap &parents, const Expr *&value) {
  const Stmt *parent = parents.getParent(value);
  for (; isa_and_nonnull<ParenExpr, CastExpr>(parent); parent = parents.getParent(parent))
    value = cast<Expr>(parent);
  return parent;
}

// The local pointer that starts with this value and never gets another, if there is one.
const VarDecl *lasting_holder(const File &file, const FunctionDecl *function, const Expr *value) {
  const auto *declarations = dyn_cast_or_null<DeclStmt>(consumer_of(file.parents(function), value));
  if (!declarations || !value->getType()->isPointerType()) return nullptr;
  for (const Decl *declaration : declarations->decls()) {
    const auto *holder = dyn_cast<VarDecl>(declaration);
    if (holder && holder->getInit() == value && lasting_value(file, function, holder))
      return holder;
  }
  return nullptr;
}

Fate direct_fate(const Use &use) {
  return use.atomic ? Fate::Atomic : use.writes() ? Fate::Written : Fate::Read;
}

Fate follow_address(const File &file, const FunctionDecl *function, const Expr *address, int depth);

// What one use of a pointer variable does to the object that it points to.
Fate fate_by(const File &file, const FunctionDecl *function, const Use &use, int depth) {
  // `(*p)[i]` only reads `*p`, which is a use of its own.
  if (use.place.follows_pointer(1)) return Fate::Read;
  if (!use.place.steps.empty())
    return use.kind == Use::Address ? follow_address(file, function, use.by, depth)
                                    : direct_fate(use);
  if (use.kind != Use::Read) return Fate::Unknown;
  const Expr *value = use.by;
  bool followed_here = isa_and_nonnull<UnaryOperator, MemberExpr, ArraySubscriptExpr>(
      consumer_of(file.parents(function), value));
  return followed_here ? Fate::Read : follow_address(file, function, use.by, depth);
}

Fate fate_through(const File &file, const FunctionDecl *function, const VarDecl *pointer,
                  int depth) {
  auto known = file.fates.find({pointer, depth});
  if (known != file.fates.end()) return known->second;
  Fate fate = Fate::Read;
  for (const Use *use : uses_of(file, function, pointer))
    fate = std::max(fate, fate_by(file, function, *use, depth));
  return file.fates[{pointer, depth}] = fate;
}

Fate follow_address(const File &file, const FunctionDecl *function, const Expr *address,
                    int depth) {
  const int deepest = 6;
  const Expr *value = address;
  if (isa_and_nonnull<AtomicExpr>(consumer_of(file.parents(function), value))) return Fate::Atomic;
  if (value->getType()->isPointerType() && value->getType()->getPointeeType().isConstQualified())
    return Fate::Read;
  if (const VarDecl *holder = depth < deepest ? lasting_holder(file, function, address) : nullptr)
    return std::max(Fate::Unknown, fate_through(file, function, holder, depth + 1));
  Receiver receiver = receiver_of(file, function, address);
  if (receiver.call.kind == Call::Print) return Fate::Read;
  if (receiver.call.library)
    return llvm::toLower(receiver.access) == 'w' ? Fate::Written : Fate::Read;
  if (!receiver.parameter || depth == deepest) return Fate::Unknown;
  return fate_through(file, receiver.call.function, receiver.parameter, depth + 1);
}

} // namespace

Receiver receiver_of(const File &file, const FunctionDecl *function, const Expr *value) {
  const auto *expression = dyn_cast_or_null<CallExpr>(consumer_of(file.parents(function), value));
  if (!expression || !llvm::is_contained(expression->arguments(), value)) return {};
  auto number =
      static_cast<unsigned>(llvm::find(expression->arguments(), value) - expression->arg_begin());
  Receiver receiver = {expression, classify(file, expression)};
  const Call &call = receiver.call;
  if (call.kind == Call::Visible && number < call.function->getNumParams())
    receiver.parameter = call.function->getParamDecl(number);
  if (call.library && number < StringRef(call.library->pointers).size())
    receiver.access = call.library->pointers[number];
  return receiver;
}

Fate fate_of(const File &file, const FunctionDecl *function, const Expr *address) {
  return follow_address(file, function, address, 0);
}

Fate fate_of(const File &file, const FunctionDecl *function, const Use &use) {
  return use.kind == Use::Address && !use.atomic ? fate_of(file, function, use.by)
                                                 : direct_fate(use);
}

bool is_overwritten(const File &file, const FunctionDecl *function, const Expr *address) {
  Receiver receiver = receiver_of(file, function, address);
  if (!receiver.parameter) return receiver.access == 'w';
  ArrayRef<const Use *> uses = uses_of(file, receiver.call.function, receiver.parameter);
  if (uses.empty()) return false;
  const Use &first = *uses[0];
  if (first.kind != Use::Write || first.setting.conditional || !first.setting.loops.empty() ||
      first.place.steps.size() != 1 ||
      !file.ast.hasSameUnqualifiedType(first.lvalue->getType(),
                                       address->getType()->getPointeeType()))
    return false;
  struct range stored = file.range_of(cast<BinaryOperator>(first.by)->getRHS());
  return llvm::none_of(uses, [&](const Use *use) { return file.within(use->lvalue, stored); });
}

} // namespace kpar
