// Whether a part of an update may run in iterations where the serial loop would skip it.
//
// In `if (e > m && c) m = e`, c runs wherever e beats a partial result, which is more often than in
// the serial loop; so does the e of `ok = ok && e`. The extra values do not change the result, but
// computing them may trap. What traps is an integer division, or a load whose address is itself
// data, as in `table[key[i]]` or `item[i]->weight`. An address that the loop's indices give, as in
// `mask[i]`, is taken to be valid in every iteration.
#include "intervals.h"
#include "rules.h"
#include "targets.h"

namespace kpar {
namespace {

class Speculation {
public:
  Speculation(const File &file, const Nest &nest, const FunctionDecl *function)
      : file(file), nest(nest), function(function) {}

  // The subscripts and pointers of this use have served already, or will anyway.
  void trust(const Place &place) {
    for (size_t i = 0; i < place.steps.size(); i++) {
      if (place.steps[i].index) trusted.insert(spelling_key(file, place.steps[i].index));
      if (place.steps[i].through_pointer && place.after(i))
        trusted.insert(spelling_key(file, place.after(i)));
    }
  }

  const Stmt *hazard_in(const Stmt *code) {
    const Stmt *found = nullptr;
    walk(file, code, [&](const Stmt *node) {
      note_test(node);
      if (!found && !is_safe(node)) found = node;
      return !found;
    });
    return found;
  }

private:
  const File &file;
  const Nest &nest;
  const FunctionDecl *function;
  std::set<string> trusted, not_zero; // spellings
  llvm::DenseMap<const VarDecl *, bool> holds_data;
  llvm::DenseSet<const FunctionDecl *> callers;

  // In `p && ...`, `d != 0 && ...` and `d > 0 && ...`, the code guards itself.
  void note_test(const Stmt *node) {
    const auto *both = dyn_cast<BinaryOperator>(node);
    if (!both || both->getOpcode() != BO_LAnd) return;
    const Expr *tested = bare(both->getLHS());
    const auto *last = dyn_cast<BinaryOperator>(tested);
    if (last && last->getOpcode() == BO_LAnd) tested = bare(last->getRHS());
    const auto *test = dyn_cast<BinaryOperator>(tested);
    if (test && (test->getOpcode() == BO_NE || test->getOpcode() == BO_GT) &&
        test->getRHS()->IgnoreParenCasts()->isNullPointerConstant(file.ast,
                                                                  Expr::NPC_NeverValueDependent))
      tested = test->getLHS();
    not_zero.insert(spelling_key(file, tested));
  }

  bool is_own(const VarDecl *variable) const {
    return function == nest.function ? nest.owns(file, variable) : variable->hasLocalStorage();
  }

  bool varies(const Stmt *value) const {
    return contains(file, value, [&](const Stmt *node) {
      return variable_at(node) && is_own(variable_at(node));
    });
  }

  bool is_data(const VarDecl *variable) {
    if (!is_own(variable) || nest.is_index(variable)) return false;
    auto [known, is_new] = holds_data.try_emplace(variable, false);
    if (!is_new) return known->second;
    bool data = !is_scalar(variable->getType()) || is_data(variable->getInit()) ||
                llvm::any_of(uses_of(file, function, variable), [&](const Use *use) {
                  const auto *store = dyn_cast<BinaryOperator>(use->by);
                  if (!use->place.storage() || use->kind == Use::Read) return false;
                  return use->kind == Use::Address || (store && is_data(store->getRHS()));
                });
    return holds_data[variable] = data;
  }

  // Whether it is computed from memory that differs from one iteration to the next.
  bool is_data(const Expr *value) {
    return contains(file, value, [&](const Stmt *node) {
      if (const VarDecl *variable = variable_at(node)) return is_data(variable);
      if (const auto *call = dyn_cast<CallExpr>(node); call && !classify(file, call).library)
        return varies(call);
      const auto *load = dyn_cast<ImplicitCastExpr>(node);
      return load && load->getCastKind() == CK_LValueToRValue && !named_variable(load) &&
             varies(load);
    });
  }

  bool is_sure(const Expr *value) {
    if (!value) return true;
    bool is_loaded = value->isLValue() && !variable_at(value) && varies(value);
    return !(is_loaded || is_data(value)) || trusted.count(spelling_key(file, value));
  }

  // `rows[i][j]` is as ordinary as `mask[i]`, though `rows[i]` is data.
  bool is_safe_load(const Place &place) {
    for (size_t i = 0; i < place.steps.size(); i++) {
      const Place::Step &step = place.steps[i];
      const Expr *pointer = step.through_pointer ? place.after(i) : nullptr;
      if (!is_sure(step.index)) return false;
      if (!is_sure(pointer) && !varies(step.index) && !not_zero.count(spelling_key(file, pointer)))
        return false;
    }
    return true;
  }

  bool is_safe_divisor(const Expr *divisor) const {
    Interval values = interval_of(file, nest, divisor);
    return values.low > 0 || values.high < -1 || !varies(divisor) ||
           not_zero.count(spelling_key(file, divisor));
  }

  bool is_safe_call(const CallExpr *expression) {
    Call call = classify(file, expression);
    if (call.library) return !*call.library->pointers;
    if (call.kind != Call::Visible || callers.count(call.function)) return false;
    Speculation callee(file, nest, call.function);
    callee.callers = callers;
    callee.callers.insert(call.function);
    for (auto [parameter, argument] : llvm::zip(call.function->parameters(), call.arguments))
      if (!is_sure(argument)) callee.holds_data[parameter] = true;
    return !callee.hazard_in(call.function->getBody());
  }

  bool is_safe(const Stmt *node) {
    if (const auto *load = dyn_cast<ImplicitCastExpr>(node))
      return load->getCastKind() != CK_LValueToRValue || is_safe_load(place_of(load->getSubExpr()));
    if (const auto *call = dyn_cast<CallExpr>(node)) return is_safe_call(call);
    if (const auto *loop = dyn_cast<ForStmt>(node))
      return read_header(file, loop, false).has_value();
    const auto *binary = dyn_cast<BinaryOperator>(node);
    if (!binary) return !may_repeat(file, node) && !isa<GotoStmt>(node);
    BinaryOperatorKind kind = binary->getOpcode();
    bool divides = kind == BO_Div || kind == BO_Rem || kind == BO_DivAssign || kind == BO_RemAssign;
    return !divides || !binary->getRHS()->getType()->isIntegerType() ||
           is_safe_divisor(binary->getRHS());
  }
};

} // namespace

const Stmt *hazard_of_running_early(const File &file, const Nest &nest,
                                    const FunctionDecl *function, const Update &update,
                                    const Expr *part) {
  if (!is_pure(file, part)) return part;
  Speculation speculation(file, nest, function);
  for (const Expr *compared : update.compared)
    for (const Use &use : uses_in(file, compared)) speculation.trust(use.place);
  for (const Use &use : nest.uses)
    if (!use.setting.conditional) speculation.trust(use.place);
  return speculation.hazard_in(part);
}

} // namespace kpar
