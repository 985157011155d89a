// Finds updates whose result depends on the order of the iterations.
//
// A floating minimum or maximum can show the order by a NaN or by the sign of a zero; its partial
// results are then joined in order. Where even that would not give the serial result, one thread
// runs the loop.
#include "intervals.h"
#include "targets.h"

namespace kpar {
namespace {

bool may_be_negative_zero(const File &file, const FunctionDecl *function, const Expr *value) {
  static const std::set<StringRef> unsigned_results = {"fabs", "fabsf", "cabs",  "cabsf",
                                                       "exp",  "expf",  "hypot", "hypotf"};
  auto may_be = [&](const Expr *part) { return may_be_negative_zero(file, function, part); };
  value = value->IgnoreParenCasts();
  if (value->getType()->isIntegerType() || isa<FloatingLiteral>(value)) return false;
  if (const auto *expression = dyn_cast<CallExpr>(value)) {
    Call call = classify(file, expression);
    StringRef name = call.library ? call.library->name : "";
    return name.starts_with("sqrt") ? may_be(call.arguments[0]) : !unsigned_results.count(name);
  }
  if (const auto *binary = dyn_cast<BinaryOperator>(value)) {
    const Expr *left = binary->getLHS(), *right = binary->getRHS();
    return binary->getOpcode() == BO_Add
               ? may_be(left) && may_be(right)
               : binary->getOpcode() != BO_Mul ||
                     spelling_key(file, left) != spelling_key(file, right);
  }
  const VarDecl *variable = variable_at(value);
  const Expr *lasting = variable ? lasting_value(file, function, variable) : nullptr;
  return !lasting || file.within(value, file.range_of(lasting)) || may_be(lasting);
}

bool assumes_finite_math(const File &file) {
  StringRef text(file.unit.source.text, file.unit.source.size);
  const StringRef macro = "#define __FINITE_MATH_ONLY__ ";
  return text.substr(text.find(macro)).starts_with(macro.str() + "1");
}

class OrderChecker {
public:
  OrderChecker(const File &file, Nest &nest, Target &target, const FunctionDecl *function)
      : file(file), nest(nest), target(target), model(target.model), function(function) {}

  void check(const Update &update) {
    for (const Expr *compared : update.compared) check_fit(compared);
    for (const Expr *part : skipped_parts(update))
      if (const Stmt *hazard = hazard_of_running_early(file, nest, function, update, part))
        run_in_order(hazard, "this may be safe only where the serial loop reaches it",
                     "if it is safe in every iteration, compute it before the update");
    bool is_extreme = update.op == REDUCE_MIN || update.op == REDUCE_MAX;
    if (is_extreme && model.floating && !assumes_finite_math(file)) check_floating(update);
  }

private:
  const File &file;
  Nest &nest;
  Target &target;
  struct target &model;
  const FunctionDecl *function; // that holds the update

  void run_in_order(Where where, const string &cause, const string &remedy) {
    nest.in_order = true;
    file.warning(where, "one thread runs this loop, since " + cause + "; " + remedy);
  }

  // Those whose evaluation depends on the target's value.
  vector<const Expr *> skipped_parts(const Update &update) const {
    vector<const Expr *> parts;
    if (update.later_guard) parts.push_back(update.later_guard);
    if (update.companion) parts.push_back(update.companion->getRHS());
    if (update.op == REDUCE_ALL || update.op == REDUCE_ANY)
      for (const Expr *operand : update.operands)
        if (file.offset(operand) > file.offset(update.mentions.back())) parts.push_back(operand);
    return parts;
  }

  // After a value that wraps round, the serial loop goes on from what is left of it.
  void check_fit(const Expr *compared) {
    QualType type = compared->getType();
    bool seeks_least = model.op == REDUCE_MIN || model.op == REDUCE_MINLOC;
    if (!target.element->isIntegerType() ||
        (target.element->isBooleanType()
             ? !seeks_least
             : !type->isIntegerType() || file.size_of(type) == file.size_of(target.element)))
      return;
    Interval values = interval_of(file, nest, compared), room = interval_of(file, target.element);
    if (seeks_least ? values.low < room.low : values.high > room.high)
      run_in_order(compared, "this value may not fit " + quote(model.text),
                   "give " + quote(model.text) + " the type " +
                       quote(bare(compared)->getType().getUnqualifiedType()) +
                       ", or cast the value to " + quote(target.element) +
                       " before the comparison");
  }

  void check_floating(const Update &update) {
    bool takes_new = update.nan_rule != NAN_LOSES && !update.strict;
    if (std::exchange(target.has_rule, true) &&
        (model.nan_rule != update.nan_rule || model.ties_take_new != takes_new))
      run_in_order(update.statement,
                   "the updates of " + quote(model.text) + " treat NaNs or ties differently",
                   "spell them alike");
    model.nan_rule = update.nan_rule;
    model.ties_take_new = takes_new;
    if (update.nan_rule == NAN_TAKES_NEW && (model.is_array || function != nest.function))
      run_in_order(
          update.statement,
          "this form forgets all that came before a NaN, and the order of the updates of " +
              quote(model.text) + " cannot be followed",
          "write it with 'if', fmin or fmax, which keep the old value");
    if (model.is_array || has_location(model.op) || update.nan_rule == NAN_LOSES) return;
    model.order_matters |= update.nan_rule == NAN_TAKES_NEW || takes_new ||
                           llvm::any_of(update.operands, [&](const Expr *operand) {
                             return may_be_negative_zero(file, function, operand);
                           });
  }
};

} // namespace

void check_order(const File &file, Nest &nest, Target &target, const FunctionDecl *function,
                 const Update &update) {
  OrderChecker(file, nest, target, function).check(update);
}

} // namespace kpar
