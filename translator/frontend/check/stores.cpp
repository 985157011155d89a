// Follows uniform values through a nest's body, its local pointers and its calls.
#include "stores.h"

#include "rules.h"

namespace kpar {

namespace {

const Value varying = {false}, chosen = {true, true};

struct Search {
  Stores stores;
  std::set<string> visited; // functions, with what is known of their arguments
};

// The body of the nest, or one call of a function.
class Frame {
public:
  Frame(const File &file, const Nest &nest, Search &search, const CallExpr *call)
      : file(file), nest(nest), search(search), call(call) {}

  llvm::DenseMap<const VarDecl *, Value> scalars; // the frame's own

  // A variable has one value for the whole frame, so the passes settle. Only the last one records.
  void run(const Stmt *code, Reached reached) {
    if (contains(file, code, [](const Stmt *node) { return isa<LabelStmt>(node); })) return;
    for (bool settled = false; !recording; settled = !std::exchange(changed, false)) {
      recording = settled;
      after_jump = after_return = ByAll;

      visit(code, reached);
    }
  }

private:
  const File &file;
  const Nest &nest;
  Search &search;
  const CallExpr *call;
  llvm::DenseSet<const VarDecl *> hidden; // by an inner directive
  llvm::DenseSet<const Stmt *> uneven;    // loops that some iterations leave early
  Reached after_jump = ByAll, after_return = ByAll;
  bool in_varying_branch = false; // within the innermost loop
  bool changed = false, recording = false, in_atomic = false;

  bool owns(const VarDecl *variable) const {
    return hidden.count(variable) || is_per_thread(file, variable) ||
           (call ? variable->hasLocalStorage() : nest.owns(file, variable));
  }

  static Value loaded(Value address) {
    address.loads.insert(address.way);
    address.way += "*";
    return address;
  }

  Value address_of(const VarDecl *variable) const {
    if (owns(variable)) return varying;
    return {true,     false,           Value::Unknown,
            variable, call != nullptr, "v" + to_string(file.offset(variable))};
  }

  Value value_of(const VarDecl *variable) const {
    if ((!call && nest.is_index(variable)) || nest.shared_scalars.count(variable) ||
        hidden.count(variable) || is_per_thread(file, variable) || !is_scalar(variable->getType()))
      return varying;
    return owns(variable) ? scalars.lookup(variable) : loaded(address_of(variable));
  }

  Value address_of(const Expr *lvalue) const {
    Place place = place_of(lvalue);
    auto holds_it = [&](const Target &target) { return target.holds(place); };
    if (llvm::any_of(nest.targets, holds_it) || (!place.root && place.start->isLValue()))
      return varying;
    Value at = !place.root                                              ? value_of(place.start)
               : !place.steps.empty() && place.steps[0].through_pointer ? value_of(place.root)
                                                                        : address_of(place.root);
    for (const Place::Step &step : place.steps) {
      if (step.through_pointer && &step != place.steps.begin()) at = loaded(at);
      if (step.field) at.way += "." + to_string(step.field->getFieldIndex());
      Value index = step.index ? value_of(step.index) : Value();
      at.uniform &= index.uniform;
      at.chosen |= index.chosen;
    }
    return at;
  }

  // Shared memory reads the same in every iteration, or there is a race already.
  Value read(const Expr *lvalue) const {
    QualType type = lvalue->getType();
    auto is_partial = [&](const Target &target) { return target.holds(place_of(lvalue)); };
    if (type.isVolatileQualified() || type->isAtomicType() || in_atomic ||
        llvm::any_of(nest.targets, is_partial))
      return varying;
    const VarDecl *variable = named_variable(lvalue);
    return variable && is_scalar(type) ? value_of(variable) : loaded(address_of(lvalue));
  }

  Value value_of(const Expr *expression) const {
    expression = expression->IgnoreParens();
    if (expression->isLValue())
      return expression->getType()->isArrayType() ? address_of(expression) : read(expression);
    const auto *unary = dyn_cast<UnaryOperator>(expression);
    const auto *invocation = dyn_cast<CallExpr>(expression);
    if (unary && unary->getOpcode() == UO_AddrOf) return address_of(unary->getSubExpr());
    if (isa<StmtExpr, AtomicExpr, VAArgExpr, OpaqueValueExpr>(expression) ||
        (invocation && !classify(file, invocation).library))
      return varying;
    Value result;
    for (const Stmt *child : live_children(file, expression)) {
      const auto *operand = cast<Expr>(child);
      if (invocation && operand == invocation->getCallee()) continue;
      Value part = value_of(operand);
      if (!operand->getType()->isPointerType() && !operand->getType()->isArrayType())
        part.origin = nullptr;
      result.join(part);
    }
    return result;
  }

  void define(const VarDecl *variable, const Value &value, Reached reached) {
    changed |= scalars[variable].join(value);
    if (reached >= ByMany) changed |= scalars[variable].join(reached == ByFew ? varying : chosen);
  }

  void lose_sight_of(const Expr *lvalue) {
    if (const VarDecl *storage = place_of(lvalue).storage()) define(storage, varying, ByAll);
  }

  void record(const Expr *where, const Value &address, const Value &value, Reached reached) {
    if (recording && !in_atomic && address.origin)
      search.stores.all.push_back({where, call, address, value, reached});
  }

  void assign(const Expr *lvalue, const Expr *operand, bool updates, Reached reached) {
    Value value = operand ? value_of(operand) : Value();
    if (updates) value.join(read(lvalue));
    const VarDecl *storage = place_of(lvalue).storage();
    // Under a condition of its own, a count can take any value.
    auto names_it = [&](const Stmt *node) { return variable_at(node) == storage; };
    if (storage && in_varying_branch && (updates || contains(file, operand, names_it)))
      value.uniform = false;
    if (storage && is_scalar(storage->getType()))
      define(storage, value, reached);
    else if (!lvalue->getType()->isAtomicType())
      record(lvalue, address_of(lvalue), value, reached);
  }

  void library_call(const CallExpr *expression, const Call &callee, Reached reached) {
    for (auto [access, argument] :
         llvm::zip(StringRef(callee.library->pointers), callee.arguments)) {
      if (llvm::toLower(access) != 'w') continue;
      Value value;
      for (const Expr *other : callee.arguments)
        if (other != argument)
          value.join(other->getType()->isPointerType() ? loaded(value_of(other)) : value_of(other));
      // A length that varies may be 0.
      bool sure = access == 'w' || value_of(callee.arguments[2]).uniform;
      record(expression, value_of(argument), value, sure ? reached : ByFew);
    }
  }

  void visit_call(const CallExpr *expression, Reached reached) {
    const size_t most_frames = 500;
    Call callee = classify(file, expression);
    search.stores.may_lock |= callee.kind == Call::Foreign || callee.kind == Call::Fence;
    if (!recording) return;
    if (callee.library) library_call(expression, callee, reached);
    if (callee.kind != Call::Visible || search.visited.size() == most_frames) return;
    Frame frame(file, nest, search, call ? call : expression);
    string key = callee.function->getName().str() + " " + to_string(reached);
    for (auto [parameter, argument] : llvm::zip(callee.function->parameters(), callee.arguments)) {
      Value &value = frame.scalars[parameter] = value_of(argument);
      if (auto constant = constant_integer(file, argument))
        value.given = *constant ? Value::Constant : Value::Zero;
      key +=
          (value.uniform ? " =" : " ~") + to_string(value.given) + (value.origin ? value.way : "");
    }
    if (search.visited.insert(key).second) frame.run(callee.function->getBody(), reached);
  }

  void note_load(const Stmt *node) {
    const auto *load = dyn_cast<ImplicitCastExpr>(node);
    if (!recording || !load || load->getCastKind() != CK_LValueToRValue) return;
    Value address = address_of(load->getSubExpr());
    if (address.origin)
      (address.uniform ? search.stores.read_alike : search.stores.read_apart).insert(address.way);
  }

  void note_effect(const Stmt *node, Reached reached) {
    const auto *binary = dyn_cast<BinaryOperator>(node);
    const auto *unary = dyn_cast<UnaryOperator>(node);
    if (binary && binary->isAssignmentOp())
      assign(binary->getLHS(), binary->getRHS(), binary->isCompoundAssignmentOp(), reached);
    if (unary && unary->isIncrementDecrementOp())
      assign(unary->getSubExpr(), nullptr, true, reached);
    if (unary && unary->getOpcode() == UO_AddrOf) lose_sight_of(unary->getSubExpr());
    if (const auto *assembly = dyn_cast<AsmStmt>(node))
      for (const Expr *output : assembly->outputs()) lose_sight_of(output);
    if (const auto *declarations = dyn_cast<DeclStmt>(node))
      for (const Decl *declaration : declarations->decls())
        if (const auto *variable = dyn_cast<VarDecl>(declaration); variable && variable->hasInit())
          define(variable, value_of(variable->getInit()), reached);
    if (const auto *expression = dyn_cast<CallExpr>(node)) visit_call(expression, reached);
    search.stores.may_lock |= isa<AtomicExpr, AsmStmt>(node);
    Reached left = reached >= ByMany ? ByFew : ByAllOrNone; // of what a jump skips
    if (isa<BreakStmt, ContinueStmt>(node)) after_jump = std::max(after_jump, left);
    if (isa<ReturnStmt>(node)) after_return = std::max(after_return, left);
  }

  // Of a branch's later children.
  Reached reach_of(const Stmt *branch, const Expr *condition, bool is_else) const {
    Value tested = value_of(condition);
    // A constant argument may turn it off.
    if (tested.uniform && tested.given) return ByFew;
    if (tested.uniform) return tested.chosen ? ByMany : ByAllOrNone;
    const auto *logic = dyn_cast<BinaryOperator>(branch);
    is_else |= logic && logic->getOpcode() == BO_LOr;
    bool singles_out = contains(file, condition, [&](const Stmt *node) {
      const auto *test = dyn_cast<BinaryOperator>(node);
      const auto *negation = dyn_cast<UnaryOperator>(node);
      return (test && test->getOpcode() == (is_else ? BO_NE : BO_EQ)) ||
             (negation && negation->getOpcode() == UO_LNot);
    });
    return singles_out || isa<SwitchStmt>(branch) ? ByFew : ByMany;
  }

  // As in dependences.cpp, a `for` with fixed bounds is taken to run.
  void visit_loop(const Stmt *loop, Reached reached) {
    const Expr *condition = loop_condition(loop);
    const auto *counted = dyn_cast<ForStmt>(loop);
    Reached inside = isa<WhileStmt>(loop) ? std::max(reached, ByAllOrNone) : reached;
    Value tested = condition ? value_of(condition) : Value();
    if (tested.chosen) inside = std::max(inside, ByMany);
    if (uneven.count(loop) || !tested.uniform || tested.given == Value::Zero) inside = ByFew;
    llvm::SaveAndRestore outer_branch(in_varying_branch, false);
    llvm::SaveAndRestore outer_jump(after_jump);
    for (const Stmt *child : live_children(file, loop))
      visit(child, counted && child == counted->getInit() ? reached : inside);
    if (after_jump == ByFew) changed |= uneven.insert(loop).second;
  }

  void visit(const Stmt *node, Reached reached) {
    reached = std::max({reached, after_jump, after_return});
    if (is_loop(node)) return visit_loop(node, reached);
    const Directive *directive = file.directive(node);
    llvm::SaveAndRestore outer_atomic(
        in_atomic, in_atomic || (directive && directive->kind() == DIRECTIVE_ATOMIC));
    for (const Private &own : directive ? named_privates(*directive) : vector<Private>())
      if (own.variable && (own.count || !owns(own.variable)))
        changed |= hidden.insert(own.variable).second;
    Statements children = live_children(file, node);
    bool branches = is_branch(file, node);
    for (size_t i = 0; i < children.size(); i++) {
      Reached own = branches && i > 0 ? reach_of(node, cast<Expr>(children[0]), i == 2) : ByAll;
      llvm::SaveAndRestore outer_branch(in_varying_branch, in_varying_branch || own >= ByMany);
      visit(children[i], std::max(reached, own));
    }
    note_load(node);
    note_effect(node, reached);
  }
};

} // namespace

Stores find_stores(const File &file, const Nest &nest) {
  Search search;
  search.stores.may_lock = nest.on_host() && file.options.openmp;
  Frame(file, nest, search, nullptr).run(nest.body, ByAll);
  return search.stores;
}

} // namespace kpar
