// Follows addresses that are held in integers.
//
// On a GPU an object's copy has another address, with the same low 8 bits. That does no harm while
// such an integer is only tested for alignment, compared with another, or moved a little and made
// a pointer again. Any other use lets the address be seen. And a pointer that is made from any
// other integer may lead anywhere.
#include "reach.h"

namespace kpar {

namespace {

const unsigned long kept_alignment = 256;

class Addresses {
public:
  Addresses(const File &file, const llvm::DenseSet<const VarDecl *> &locals)
      : file(file), locals(locals) {}

  void spread(const Stmt *body, const FunctionDecl *function);
  void judge(const Stmt *body, const FunctionDecl *function);

  llvm::DenseSet<const Decl *> holders; // variables, and functions by their results
  bool seen = false, foreign = false;

private:
  using Flow = llvm::function_ref<void(const Decl *to, const Expr *value)>;
  bool each_flow(const Stmt *node, const FunctionDecl *function, Flow flow) const;
  const Decl *local(const Expr *lvalue) const;
  bool is_address(const Expr *expression) const;
  bool stays_address(const BinaryOperator *operation) const;
  bool is_harmless(const Stmt *user) const;

  const File &file;
  const llvm::DenseSet<const VarDecl *> &locals;
};

const Decl *Addresses::local(const Expr *lvalue) const {
  const VarDecl *variable = named_variable(lvalue);
  return locals.contains(variable) ? variable : nullptr;
}

// Returns whether the node does nothing with its operands but hand them on.
bool Addresses::each_flow(const Stmt *node, const FunctionDecl *function, Flow flow) const {
  if (const auto *declarations = dyn_cast<DeclStmt>(node)) {
    for (const Decl *declaration : declarations->decls())
      if (const auto *variable = dyn_cast<VarDecl>(declaration); variable && variable->hasInit())
        flow(variable, variable->getInit());
    return true;
  }
  if (const auto *exit = dyn_cast<ReturnStmt>(node); exit && exit->getRetValue())
    return flow(function, exit->getRetValue()), true;
  if (const auto *store = dyn_cast<BinaryOperator>(node); store && store->getOpcode() == BO_Assign)
    return flow(local(store->getLHS()), store->getRHS()), true;
  const auto *invocation = dyn_cast<CallExpr>(node);
  Call call = invocation ? classify(file, invocation) : Call();
  if (call.kind != Call::Visible) return false;
  for (auto [parameter, given] : llvm::zip(call.function->parameters(), call.arguments))
    flow(parameter, given);
  return true;
}

bool Addresses::stays_address(const BinaryOperator *operation) const {
  const Expr *left = operation->getLHS(), *right = operation->getRHS();
  BinaryOperatorKind kind = operation->getOpcode();
  if (kind == BO_Assign || kind == BO_Comma) return is_address(right);
  if (operation->isCompoundAssignmentOp()) kind = BinaryOperator::getOpForCompoundAssignment(kind);
  if (kind != BO_Add && kind != BO_Sub && kind != BO_And && kind != BO_Or) return false;
  bool first = is_address(left), second = is_address(right);
  if (first == second || (second && (kind == BO_Sub || operation->isCompoundAssignmentOp())))
    return false;
  if (kind == BO_Add || kind == BO_Sub) return true;
  std::optional<long> bits = constant_integer(file, first ? right : left);
  return bits && static_cast<unsigned long>(kind == BO_And ? ~*bits : *bits) < kept_alignment;
}

bool Addresses::is_address(const Expr *expression) const {
  expression = expression->IgnoreParens();
  if (!expression->getType()->isIntegerType()) return false;
  if (const auto *cast = dyn_cast<CastExpr>(expression))
    return cast->getCastKind() == CK_PointerToIntegral ||
           (cast->getCastKind() != CK_IntegralToBoolean && is_address(cast->getSubExpr()));
  if (const auto *name = dyn_cast<DeclRefExpr>(expression))
    return holders.contains(name->getDecl());
  if (const auto *call = dyn_cast<CallExpr>(expression))
    return holders.contains(classify(file, call).function);
  if (const auto *operation = dyn_cast<BinaryOperator>(expression)) return stays_address(operation);
  const auto *unary = dyn_cast<UnaryOperator>(expression);
  return unary && (unary->isIncrementDecrementOp() || unary->getOpcode() == UO_Minus) &&
         is_address(unary->getSubExpr());
}

// Of a node that has an address among its operands.
bool Addresses::is_harmless(const Stmt *user) const {
  const auto *expression = dyn_cast<Expr>(user);
  if (!expression) return !isa<SwitchStmt>(user);
  if (is_address(expression)) return true;
  if (const auto *cast = dyn_cast<CastExpr>(user)) return !cast->getType()->isFloatingType();
  if (const auto *unary = dyn_cast<UnaryOperator>(user)) return unary->getOpcode() == UO_LNot;
  const auto *operation = dyn_cast<BinaryOperator>(user);
  if (!operation) return false;
  const Expr *left = operation->getLHS(), *right = operation->getRHS();
  BinaryOperatorKind kind = operation->getOpcode();
  if (operation->isLogicalOp() || kind == BO_Comma) return true;
  if (is_address(left) && is_address(right)) return kind == BO_Sub || operation->isComparisonOp();
  auto number = static_cast<unsigned long>(
      constant_integer(file, is_address(left) ? right : left).value_or(-1));
  if (kind == BO_Rem) return is_address(left) && number && kept_alignment % number == 0;
  return (kind == BO_And || operation->isComparisonOp()) && number < kept_alignment;
}

void Addresses::spread(const Stmt *body, const FunctionDecl *function) {
  walk(file, body, [&](const Stmt *node) {
    each_flow(node, function, [&](const Decl *to, const Expr *value) {
      if (to && is_address(value)) holders.insert(to);
    });
    return true;
  });
}

void Addresses::judge(const Stmt *body, const FunctionDecl *function) {
  auto is_number = [&](const Expr *value) {
    return !is_address(value) && !constant_integer(file, value);
  };
  walk(file, body, [&](const Stmt *node) {
    const auto *cast = dyn_cast<CastExpr>(node);
    if (cast && cast->getCastKind() == CK_IntegralToPointer)
      foreign |= is_number(cast->getSubExpr());
    bool flows = each_flow(node, function, [&](const Decl *to, const Expr *value) {
      seen |= !to && is_address(value);
      if (holders.contains(to) && is_number(value)) seen = foreign = true;
    });
    for (const Stmt *child : live_children(file, node))
      if (const auto *operand = dyn_cast<Expr>(child); !flows && operand && is_address(operand))
        seen |= !is_harmless(node);
    return true;
  });
}

} // namespace

void Reach::follow_addresses(const Stmt *body, const FunctionDecl *exported) {
  if (made_integers.empty() && !from_integers) return;
  llvm::DenseSet<const VarDecl *> locals;
  for (const Frame &each : frames) {
    auto variables = llvm::make_first_range(each.locals);
    locals.insert(variables.begin(), variables.end());
  }
  vector<std::pair<const Stmt *, const FunctionDecl *>> bodies;
  if (body) bodies.emplace_back(body, nullptr);
  for (const FunctionDecl *function : llvm::make_first_range(latest))
    bodies.emplace_back(function->getBody(), function);

  Addresses addresses(file, locals);
  for (size_t known = SIZE_MAX; known != addresses.holders.size();) {
    known = addresses.holders.size();
    for (auto [code, function] : bodies) addresses.spread(code, function);
  }
  for (auto [code, function] : bodies) addresses.judge(code, function);
  if (addresses.foreign && from_integers) cells.reach_flags |= KPAR_MAKES_POINTERS;
  if (addresses.seen || addresses.holders.contains(exported))
    for (Cell *cell : made_integers)
      if (cell) Cells::find(cell)->flags |= KPAR_ADDRESS_SEEN;
}

} // namespace kpar
