// The body holds only a partial result of a target, so it may only update it.
#include "intervals.h"
#include "targets.h"

namespace kpar {

namespace {

string update_forms(const Target &target) {
  string name = target.model.is_array ? string(target.model.lvalue) + "[k]" : target.model.text;
  string op = operator_name(target.model.op);
  switch (target.model.op) {
  case REDUCE_CUSTOM: return string(target.model.function) + "(&" + name + ", &value)";
  case REDUCE_MIN: return "if (e < " + name + ") " + name + " = e";
  case REDUCE_MAX: return "if (e > " + name + ") " + name + " = e";
  case REDUCE_MINLOC: return "if (e < value) { value = e; index = i; }";
  case REDUCE_MAXLOC: return "if (e > value) { value = e; index = i; }";
  case REDUCE_ALL:
  case REDUCE_ANY: return name + " = " + name + " " + op + " e";
  default: return name + " " + op + "= e";
  }
}

class UpdateChecker {
public:
  UpdateChecker(const File &file, Nest &nest, Target &target, const Target *location)
      : file(file), nest(nest), target(target), location(location), model(target.model) {}

  void check() {
    walk(file, nest.body, [&](const Stmt *node) {
      const Directive *directive = file.directive(node);
      if (directive && directive->kind() == DIRECTIVE_FINAL && nest.is_scan()) return false;
      if (auto update = directive ? std::nullopt : match_update(file, node)) consider(*update);
      return true;
    });
    for (const Use &use : nest.uses)
      if (target.holds(use.place) || (location && location->holds(use.place))) check_use(use);
  }

private:
  const File &file;
  Nest &nest;
  Target &target;
  const Target *location;
  struct target &model;
  llvm::DenseSet<const Expr *> explained; // by an update, or by an error about one
  llvm::DenseSet<const Stmt *> refused;
  llvm::DenseSet<const VarDecl *> receivers;

  // `found = 1` is `found = found || 1`, and `fine = 0` is `fine = fine && 0`.
  bool sets_flag(const Update &update) const {
    if ((model.op != REDUCE_ANY && model.op != REDUCE_ALL) || !update.is_store()) return false;
    int wanted = model.op == REDUCE_ANY;
    const Expr *value = bare(update.operands[0]);
    const auto *real = dyn_cast<FloatingLiteral>(value);
    return real ? real->getValue().isExactlyValue(wanted) : constant_integer(file, value) == wanted;
  }

  bool has_right_operator(const Update &update) const {
    if (sets_flag(update)) return true;
    if (!location) return update.op == model.op && !update.companion;
    return update.op == (model.op == REDUCE_MINLOC ? REDUCE_MIN : REDUCE_MAX) && update.companion &&
           llvm::is_contained(location->mentions, update.companion->getLHS()->IgnoreParens());
  }

  string operand_problem(const Update &update, const Expr *operand) const {
    QualType type = bare(operand)->getType();
    bool arithmetic = model.op == REDUCE_ADD || model.op == REDUCE_MULTIPLY;
    if (arithmetic && target.element->isIntegerType() && type->isFloatingType())
      return "the integer " + quote(model.text) +
             " is rounded after each floating operand, which depends on their order; "
             "make it floating, or cast the operand to an integer";
    if (model.op == REDUCE_MULTIPLY && !model.complex && type->isAnyComplexType())
      return quote(model.text) + " loses its imaginary part after each operand; make it complex";
    if (model.op == REDUCE_XOR && target.element->isBooleanType() &&
        !Interval{0, 1}.holds(interval_of(file, nest, operand)))
      return "the _Bool " + quote(model.text) +
             " is made 0 or 1 after each operand, which depends on their order; write '!!' before "
             "the operand";
    if (location && type->isRealFloatingType() &&
        (!target.element->isRealFloatingType() ||
         file.size_of(type) > file.size_of(target.element)))
      return quote(model.text) +
             " rounds this value, so the winner would depend on the order; give it the type " +
             quote(type);
    bool skipped_at_times =
        model.op == REDUCE_ALL || model.op == REDUCE_ANY || !update.compared.empty();
    if (!arithmetic && skipped_at_times && !is_pure(file, operand))
      return "how often this operand runs depends on " + quote(model.text) +
             ", so it must have no side effects; compute it into a variable first";
    return "";
  }

  void check_update(const FunctionDecl *function, const Update &update) {
    model.compares_unsigned |= update.compares_unsigned && target.element->isSignedIntegerType();
    for (const Expr *operand : update.operands)
      if (string problem = operand_problem(update, operand); !problem.empty())
        return file.error(operand, problem);
    if (location && !update.strict)
      file.error(update.statement,
                 string(operator_name(model.op)) +
                     " gives a tie to the earliest iteration; compare with < or >, not <= or >=");
    if (update.mentions.size() > 1 && !is_pure(file, update.object))
      file.error(update.object,
                 "this element is named twice, so its subscript must have no side effects");
    check_order(file, nest, target, function, update);
  }

  void consider(const Update &update) {
    if (explained.count(update.object) || !target.holds(place_of(update.object)) ||
        !file.ast.hasSameUnqualifiedType(update.object->getType(), target.element) ||
        !is_discarded(file.parents(nest.function), update.statement) || !has_right_operator(update))
      return;
    check_update(nest.function, update);
    explained.insert(update.mentions.begin(), update.mentions.end());
    if (update.companion) explained.insert(update.companion->getLHS()->IgnoreParens());

    target.updates.push_back(update);
  }

  bool is_section_pointer(const Use &use) const {
    return target.count && use.kind == Use::Read && llvm::is_contained(target.mentions, use.lvalue);
  }

  bool gives_address(const Use &use) const {
    return use.kind == Use::Address || is_section_pointer(use);
  }

  void check_final_use(const Use &use) {
    bool may_write =
        gives_address(use) ? fate_of(file, nest.function, use.by) == Fate::Written : use.writes();
    if (may_write)
      file.error(use.lvalue, "'final' may only read the accumulator " + quote(model.text) +
                                 "; update it before or after the final statement");
  }

  // Returns the mentions of what the parameter points to that are parts of updates.
  llvm::DenseSet<const Expr *> check_updates_through(const FunctionDecl *function,
                                                     const VarDecl *parameter) {
    llvm::DenseSet<const Expr *> updated;
    walk(file, function->getBody(), [&](const Stmt *node) {
      auto update = file.directive(node) ? std::nullopt : match_update(file, node);
      if (!update || place_of(update->object).root != parameter || !has_right_operator(*update) ||
          !is_discarded(file.parents(function), node))
        return true;
      updated.insert(update->mentions.begin(), update->mentions.end());
      check_update(function, *update);
      return true;
    });
    return updated;
  }

  // A function that gets the address must keep to the same forms, as far as it can be seen.
  void check_receiver(const FunctionDecl *caller, const Expr *address, const Use &passed) {
    Receiver receiver = receiver_of(file, caller, address);
    const FunctionDecl *function = receiver.call.function;
    string op = quote(operator_name(model.op));
    if (receiver.call.kind == Call::Library)
      file.error(address, quote(function) + " does not update " + quote(model.text) + " with " +
                              op + "; call it before or after the loop");
    if (!receiver.parameter || !receivers.insert(receiver.parameter).second) return;
    llvm::DenseSet<const Expr *> updated = check_updates_through(function, receiver.parameter);
    for (const Use *use : uses_of(file, function, receiver.parameter)) {
      if (updated.count(use->lvalue)) continue;
      if (use->place.steps.empty() || use->kind == Use::Address)
        check_receiver(function, use->by, passed);
      else
        file.error(use->lvalue,
                   "this is a partial result of " + quote(model.text) + ", so " + quote(function) +
                       " may only update it, with " + op,
                   {{passed.lvalue, "its address is passed here"}});
    }
  }

  void check_use(const Use &use) {
    if (explained.count(use.lvalue) || (is_section_pointer(use) && nest.is_subscripted(use)))
      return;
    if (nest.is_scan() && use.setting.in_final) return check_final_use(use);
    bool whole_array = use.lvalue->getType()->isArrayType() && isa<UnaryOperator>(use.by);
    if (gives_address(use) && !location && !whole_array &&
        receiver_of(file, nest.function, use.by).expression &&
        fate_of(file, nest.function, use.by) != Fate::Read) {
      target.passed_by_address = true;
      if (model.op != REDUCE_CUSTOM) check_receiver(nest.function, use.by, use);
    } else {
      refuse(use);
    }
  }

  // One message for a statement is enough.
  void refuse(const Use &use) {
    const Stmt *statement = use.by;
    const ParentMap &parents = file.parents(nest.function);
    while (isa_and_nonnull<Expr>(parents.getParent(statement)))
      statement = parents.getParent(statement);
    if (!refused.insert(statement).second) return;
    string remedy = use.writes() ? ""
                    : nest.is_scan()
                        ? "; to use its value, put '#pragma kpar final' before the statement"
                        : "; for a running value use parallel_scan";
    file.error(use.lvalue,
               quote(model.text) +
                   " holds only a partial result here, so the body may only update it, as in " +
                   quote(update_forms(target)) + remedy,
               {{target.lvalue, "it is a " + quote(operator_name(model.op)) + " target"}});
  }
};

} // namespace

void check_updates(const File &file, Nest &nest, Target &target, const Target *location) {
  UpdateChecker(file, nest, target, location).check();
}

} // namespace kpar
