// The forms of `x = x op e`, which reductions, scans and atomics all ask for.
#include "updates.h"

namespace kpar {
namespace {

std::optional<reduce_operator> operator_of(BinaryOperatorKind kind) {
  switch (kind) {
  case BO_Add:
  case BO_Sub: return REDUCE_ADD;
  case BO_Mul: return REDUCE_MULTIPLY;
  case BO_And: return REDUCE_AND;
  case BO_Or: return REDUCE_OR;
  case BO_Xor: return REDUCE_XOR;
  case BO_LAnd: return REDUCE_ALL;
  case BO_LOr: return REDUCE_ANY;
  default: return std::nullopt;
  }
}

const BinaryOperator *as_assignment(const Stmt *statement) {
  const auto *expression = dyn_cast<Expr>(statement);
  const auto *binary = expression ? dyn_cast<BinaryOperator>(bare(expression)) : nullptr;
  return binary && binary->getOpcode() == BO_Assign ? binary : nullptr;
}

class Matcher {
public:
  Matcher(const File &file, const Stmt *statement, const Expr *object)
      : file(file), key(spelling_key(file, object)), update{statement, object->IgnoreParens()} {
    update.mentions.push_back(update.object);
  }

  // x = value
  Update assignment(const Expr *value) {
    Update store = update;
    store.operands = {value};
    value = without_own_cast(value);
    bool matched = false;
    if (const auto *binary = dyn_cast<BinaryOperator>(value)) matched = chain(binary);
    if (const auto *call = dyn_cast<CallExpr>(value)) matched = extreme_call(call);
    if (const auto *choice = dyn_cast<ConditionalOperator>(value)) matched = selection(choice);
    return matched ? update : store;
  }

  // if (comparison) x = value
  std::optional<Update> replacement(const Expr *condition, const Expr *value,
                                    const BinaryOperator *companion) {
    const auto *both = dyn_cast<BinaryOperator>(bare(condition));
    update.guarded = both && both->getOpcode() == BO_LAnd;
    update.companion = companion;
    // What follows the comparison runs only if that holds, so it must not matter how often.
    Update before = update;
    if (comparison(update.guarded ? both->getRHS() : condition, value, true)) return update;
    update = before;
    if (!update.guarded || both->getRHS()->HasSideEffects(file.ast) ||
        !comparison(both->getLHS(), value, true))
      return std::nullopt;
    return update;
  }

private:
  const File &file;
  string key;
  Update update;

  // A cast to the object's own type only spells out what the assignment does.
  const Expr *without_own_cast(const Expr *value) const {
    const auto *cast = dyn_cast<CStyleCastExpr>(bare(value));
    bool own = cast && file.ast.hasSameUnqualifiedType(cast->getType(), update.object->getType());
    return bare(own ? cast->getSubExpr() : value);
  }

  bool take_mention(const Expr *candidate) {
    if (!bare(candidate)->isLValue() || spelling_key(file, candidate) != key) return false;
    update.mentions.push_back(bare(candidate));
    return true;
  }

  // x + a - b, a * x * b, ...
  void terms(const Expr *node, bool negated, bool &found) {
    const auto *binary = dyn_cast<BinaryOperator>(bare(node));
    if (binary && operator_of(binary->getOpcode()) == update.op) {
      bool minus = binary->getOpcode() == BO_Sub, before = found;
      size_t operands = update.operands.size();
      terms(binary->getLHS(), negated, found);
      terms(binary->getRHS(), negated != minus, found);
      if (found != before) return;
      update.operands.truncate(operands);
    } else if (!found && !negated && take_mention(node)) {
      found = true;
      return;
    }
    update.operands.push_back(node);
    update.subtracts = negated;
  }

  bool chain(const BinaryOperator *binary) {
    bool found = false;
    update.op = operator_of(binary->getOpcode());
    if (update.op) terms(binary, false, found);
    if (found) return true;
    update.op.reset();
    if (binary->isAssignmentOp() || binary->isCommaOp()) return false;
    bool left = take_mention(binary->getLHS());
    update.operands = {left ? binary->getRHS() : binary->getLHS()};
    return left || take_mention(binary->getRHS());
  }

  bool extreme_call(const CallExpr *expression) {
    Call call = classify(file, expression);
    StringRef name = call.library ? call.library->name : "";
    name.consume_back("f");
    if ((name != "fmin" && name != "fmax") || call.arguments.size() != 2) return false;
    update.op = name == "fmin" ? REDUCE_MIN : REDUCE_MAX;
    update.nan_rule = NAN_LOSES;
    bool first = take_mention(call.arguments[0]);
    update.operands = {call.arguments[first]};
    return first || take_mention(call.arguments[1]);
  }

  // e > x ? e : x, and its mirror images
  bool selection(const ConditionalOperator *choice) {
    if (take_mention(choice->getFalseExpr()))
      return comparison(choice->getCond(), choice->getTrueExpr(), true);
    return take_mention(choice->getTrueExpr()) &&
           comparison(choice->getCond(), choice->getFalseExpr(), false);
  }

  // The object becomes `value` where the condition is `when`.
  bool comparison(const Expr *condition, const Expr *value, bool when) {
    const auto *test = dyn_cast<BinaryOperator>(bare(condition));
    if (!test || !test->isRelationalOp()) return false;
    bool object_first = take_mention(test->getLHS());
    if (!object_first && !take_mention(test->getRHS())) return false;
    const Expr *compared = without_own_cast(object_first ? test->getRHS() : test->getLHS());
    value = without_own_cast(value);
    if (spelling_key(file, compared) != spelling_key(file, value)) return false;
    BinaryOperatorKind kind = test->getOpcode();
    bool value_above = (kind == BO_GT || kind == BO_GE) != object_first;
    update.op = value_above == when ? REDUCE_MAX : REDUCE_MIN;
    update.strict = (kind == BO_GT || kind == BO_LT) == when;
    update.compares_unsigned = test->getLHS()->getType()->isUnsignedIntegerType();
    update.nan_rule = when ? NAN_KEEPS_OLD : NAN_TAKES_NEW;
    update.operands = {compared, value};
    return true;
  }
};

std::optional<Update> match_branch(const File &file, const IfStmt *branch) {
  if (branch->getElse()) return std::nullopt;
  const Stmt *body = only_statement(branch->getThen());
  const auto *pair = isa<Expr>(body) ? dyn_cast<BinaryOperator>(bare(cast<Expr>(body))) : nullptr;
  Statements parts = {body};
  if (isa<CompoundStmt>(body)) parts.assign(body->child_begin(), body->child_end());
  if (pair && pair->isCommaOp()) parts = {pair->getLHS(), pair->getRHS()};
  if (parts.size() > 2 || !llvm::all_of(parts, as_assignment)) return std::nullopt;
  for (size_t i = 0; i < parts.size(); i++) {
    const BinaryOperator *store = as_assignment(parts[i]);
    const BinaryOperator *other = parts.size() == 2 ? as_assignment(parts[1 - i]) : nullptr;
    if (auto update = Matcher(file, branch, store->getLHS())
                          .replacement(branch->getCond(), store->getRHS(), other))
      return update;
  }
  return std::nullopt;
}

} // namespace

std::optional<Update> match_update(const File &file, const Stmt *statement) {
  if (const auto *branch = dyn_cast<IfStmt>(statement)) return match_branch(file, branch);
  if (const auto *unary = dyn_cast<UnaryOperator>(statement);
      unary && unary->isIncrementDecrementOp()) {
    const Expr *object = unary->getSubExpr()->IgnoreParens();
    return Update{statement, object, {object}, {}, REDUCE_ADD, unary->isDecrementOp()};
  }
  const auto *binary = dyn_cast<BinaryOperator>(statement);
  if (!binary || !binary->isAssignmentOp()) return std::nullopt;
  const Expr *object = binary->getLHS()->IgnoreParens();
  if (binary->getOpcode() == BO_Assign)
    return Matcher(file, statement, object).assignment(binary->getRHS());
  BinaryOperatorKind kind = BinaryOperator::getOpForCompoundAssignment(binary->getOpcode());
  return Update{statement, object, {object}, {binary->getRHS()}, operator_of(kind), kind == BO_Sub};
}

std::optional<AtomicUpdate> match_atomic(const File &file, const Stmt *statement) {
  statement = only_statement(statement);
  if (const auto *expression = dyn_cast<Expr>(statement)) statement = expression->IgnoreParens();
  if (const BinaryOperator *capture = as_assignment(statement))
    if (auto update = match_update(file, bare(capture->getRHS())))
      return AtomicUpdate{*update, capture->getLHS()};
  auto update = match_update(file, statement);
  if (!update || update->guarded || update->companion) return std::nullopt;
  return AtomicUpdate{*update};
}

const char *AtomicUpdate::native() const {
  QualType type = without_atomic(update.object->getType());
  bool whole = update.operands.empty() || bare(update.operands[0])->getType()->isIntegerType();
  if (!update.op || !type->isIntegerType() || type->isBooleanType() || !whole) return nullptr;
  switch (*update.op) {
  case REDUCE_ADD: return update.subtracts ? "sub" : "add";
  case REDUCE_AND: return "and";
  case REDUCE_OR: return "or";
  case REDUCE_XOR: return "xor";
  default: return nullptr;
  }
}

} // namespace kpar
