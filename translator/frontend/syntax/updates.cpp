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

bool is_extreme(const Update &update) { return update.op == REDUCE_MIN || update.op == REDUCE_MAX; }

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
    if (const auto *call = dyn_cast<CallExpr>(value)) matched = invocation(classify(file, call));
    if (const auto *choice = dyn_cast<ConditionalOperator>(value)) matched = selection(choice);
    return matched && join_inner() ? update : store;
  }

  // if (comparison) x = value
  std::optional<Update> replacement(const Expr *condition, const Expr *value,
                                    const BinaryOperator *companion) {
    const auto *both = dyn_cast<BinaryOperator>(bare(condition));
    update.guarded = both && both->getOpcode() == BO_LAnd;
    update.companion = companion;
    // What follows the comparison runs only if that holds, so it must not matter how often.
    Update before = update;
    if (comparison(update.guarded ? both->getRHS() : condition, update.object, value, true))
      return update;
    update = before;
    if (!update.guarded || both->getRHS()->HasSideEffects(file.ast) ||
        !comparison(both->getLHS(), update.object, value, true))
      return std::nullopt;
    update.later_guard = both->getRHS();
    return update;
  }

private:
  const File &file;
  string key;
  Update update;
  vector<Update> inner; // extremes that stand where the object would, as in fmin(fmin(x, a), b)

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

  bool take_extreme(const Expr *candidate) {
    if (take_mention(candidate)) return true;
    Update part = Matcher(file, update.statement, update.object).assignment(candidate);
    if (!is_extreme(part) ||
        !file.ast.hasSameUnqualifiedType(bare(candidate)->getType(), update.object->getType()))
      return false;
    inner.push_back(part);
    return true;
  }

  bool join_inner() {
    for (const Update &part : inner) {
      if (part.op != update.op ||
          (part.nan_rule != update.nan_rule && update.object->getType()->isFloatingType()))
        return false;
      llvm::append_range(update.mentions, llvm::drop_begin(part.mentions));
      llvm::append_range(update.operands, part.operands);
      llvm::append_range(update.compared, part.compared);

      update.compares_unsigned |= part.compares_unsigned;
    }
    return true;
  }

  // What a function such as `double least(double a, double b) { return a < b ? a : b; }` does to
  // one of its parameters.
  std::optional<Update> returned_extreme(const FunctionDecl *function, unsigned number) const {
    const auto *exit = dyn_cast<ReturnStmt>(only_statement(function->getBody()));
    auto is_own_type = [&](QualType type) {
      return file.ast.hasSameUnqualifiedType(type, update.object->getType());
    };
    if (!exit || !exit->getRetValue() || function->getNumParams() != 2 ||
        !is_own_type(function->getReturnType()) ||
        !llvm::all_of(function->parameters(), [&](auto *p) { return is_own_type(p->getType()); }))
      return std::nullopt;
    const Expr *name = nullptr;
    bool calls_visible = contains(file, exit, [&](const Stmt *node) {
      if (variable_at(node) == function->getParamDecl(number)) name = cast<Expr>(node);
      return isa<CallExpr>(node) && !classify(file, cast<CallExpr>(node)).library;
    });
    if (!name || calls_visible) return std::nullopt;
    Update result = Matcher(file, exit, name).assignment(exit->getRetValue());
    auto is_other = [&](const Expr *operand) {
      return named_variable(operand) == function->getParamDecl(1 - number);
    };
    if (!is_extreme(result) || !llvm::all_of(result.operands, is_other)) return std::nullopt;
    return result;
  }

  bool invocation(const Call &call) {
    StringRef name = call.library ? call.library->name : "";
    name.consume_back("f");
    if (name == "fma" && call.arguments.size() == 3 && update.object->getType()->isFloatingType()) {
      update.op = REDUCE_ADD;
      update.operands = {call.arguments[0], call.arguments[1]};
      return take_mention(call.arguments[2]);
    }
    bool visible = call.kind == Call::Visible;
    if ((!visible && name != "fmin" && name != "fmax") || call.arguments.size() != 2) return false;
    bool first = take_extreme(call.arguments[0]);
    if (!first && !take_extreme(call.arguments[1])) return false;
    update.operands = {call.arguments[first]};
    update.op = name == "fmin" ? REDUCE_MIN : REDUCE_MAX;
    update.nan_rule = NAN_LOSES;
    if (!visible) return true;
    std::optional<Update> returned = returned_extreme(call.function, !first);
    if (!returned) return false;
    update.op = returned->op;
    update.nan_rule = returned->nan_rule;
    update.strict = returned->strict;
    return true;
  }

  // e > x ? e : x, and its mirror images
  bool selection(const ConditionalOperator *choice) {
    bool when = take_extreme(choice->getFalseExpr());
    if (!when && !take_extreme(choice->getTrueExpr())) return false;
    const Expr *kept = when ? choice->getFalseExpr() : choice->getTrueExpr();
    return comparison(choice->getCond(), kept,
                      when ? choice->getTrueExpr() : choice->getFalseExpr(), when);
  }

  // The object becomes `value` where the condition is `when`, and else `kept`.
  bool comparison(const Expr *condition, const Expr *kept, const Expr *value, bool when) {
    const auto *test = dyn_cast<BinaryOperator>(bare(condition));
    if (!test || !test->isRelationalOp()) return false;
    auto take_kept = [&](const Expr *side) {
      return spelling_key(file, side) == spelling_key(file, kept) && take_extreme(side);
    };
    bool object_first = take_kept(test->getLHS());
    if (!object_first && !take_kept(test->getRHS())) return false;
    update.compared = {object_first ? test->getRHS() : test->getLHS()};
    const Expr *compared = without_own_cast(update.compared[0]);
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
