// Every place where a piece of code reads an lvalue, writes it or takes its address.
#include "uses.h"

#include "updates.h"

namespace kpar {
namespace {

class UseCollector {
public:
  explicit UseCollector(const File &file) : file(file) {}
  vector<Use> uses;

  void visit(const Stmt *statement, Use::Setting setting) {
    setting.conditional |= after_jump;
    if (const Directive *directive = file.directive(statement))
      setting.enter(*directive);
    else if (const auto *expression = dyn_cast<Expr>(statement))
      note(expression, setting);
    if (const auto *assembly = dyn_cast<AsmStmt>(statement))
      for (const Expr *output : assembly->outputs()) add(Use::Address, output, output, setting);
    if (const auto *loop = dyn_cast<ForStmt>(statement)) setting.loops.push_back(loop);

    bool jumped_before = after_jump, branches = is_branch(file, statement);
    Statements children = live_children(file, statement);
    for (const Stmt *child : children) {
      visit(child, setting);
      if (!branches || child != children[0]) continue;
      setting.conditional = true;
      setting.singled_out |= isa<SwitchStmt>(statement) || tests_equality(child);
    }
    if (isa<BreakStmt, ContinueStmt>(statement)) after_jump = true;
    if (isa<GotoStmt, ReturnStmt>(statement)) after_jump = after_far_jump = true;
    if (is_loop(statement)) after_jump = jumped_before || after_far_jump;
  }

private:
  const File &file;
  bool after_jump = false, after_far_jump = false;
  llvm::DenseSet<const Expr *> followed_at_once; // addresses that a subscript or arrow takes

  bool tests_equality(const Stmt *condition) const {
    return contains(file, condition, [](const Stmt *node) {
      const auto *binary = dyn_cast<BinaryOperator>(node);
      const auto *unary = dyn_cast<UnaryOperator>(node);
      return (binary && binary->isEqualityOp()) || (unary && unary->getOpcode() == UO_LNot);
    });
  }

  void follow(const Expr *pointer) {
    pointer = pointer->IgnoreParens();
    const auto *sum = dyn_cast<BinaryOperator>(pointer);
    followed_at_once.insert(pointer);
    if (sum && sum->getOpcode() == BO_Add && !isa<UnaryOperator>(sum->getLHS()->IgnoreParens()))
      followed_at_once.insert(sum->getLHS()->IgnoreParens());
  }

  void note(const Expr *node, const Use::Setting &setting) {
    if (const auto *element = dyn_cast<ArraySubscriptExpr>(node)) {
      if (isa<ImplicitCastExpr>(element->getBase())) followed_at_once.insert(element->getBase());
    } else if (const auto *member = dyn_cast<MemberExpr>(node)) {
      if (member->isArrow()) follow(member->getBase());
    } else if (const auto *cast = dyn_cast<ImplicitCastExpr>(node)) {
      if (cast->getCastKind() == CK_LValueToRValue)
        add(Use::Read, cast->getSubExpr(), node, setting);
      if (cast->getCastKind() == CK_ArrayToPointerDecay)
        add(Use::Address, cast->getSubExpr(), node, setting);
    } else if (const auto *binary = dyn_cast<BinaryOperator>(node);
               binary && binary->isAssignmentOp()) {
      add(binary->isCompoundAssignmentOp() ? Use::Update : Use::Write, binary->getLHS(), node,
          setting);
    } else if (const auto *unary = dyn_cast<UnaryOperator>(node)) {
      if (unary->isIncrementDecrementOp()) add(Use::Update, unary->getSubExpr(), node, setting);
      if (unary->getOpcode() == UO_AddrOf) add(Use::Address, unary->getSubExpr(), node, setting);
      if (unary->getOpcode() == UO_Deref) follow(unary->getSubExpr());
    }
  }

  bool is_atomic(const Expr *lvalue, const Use::Setting &setting) const {
    if (lvalue->getType()->isAtomicType()) return true;
    if (!setting.atomic) return false;
    std::optional<AtomicUpdate> atomic = match_atomic(file, setting.atomic);
    return !atomic || llvm::is_contained(atomic->update.mentions, lvalue);
  }

  void add(Use::Kind kind, const Expr *lvalue, const Expr *by, const Use::Setting &setting) {
    if (kind == Use::Address && followed_at_once.count(by)) return;
    lvalue = lvalue->IgnoreParens();
    // Half of a complex number is written, and the other half kept.
    const auto *half = dyn_cast<UnaryOperator>(lvalue);
    if (kind == Use::Write && half && half->getOpcode() != UO_Deref) kind = Use::Update;
    uses.push_back({kind, lvalue, by, place_of(lvalue), setting, is_atomic(lvalue, setting)});
  }
};

bool changes_only_own(const File &file, ArrayRef<Use> uses, struct range own) {
  return llvm::none_of(uses, [&](const Use &use) {
    const VarDecl *storage = use.place.storage();
    return use.writes() && !(storage && storage->hasLocalStorage() && file.within(storage, own));
  });
}

bool has_hidden_effects(const File &file, const Stmt *code) {
  return contains(file, code, [&](const Stmt *node) {
    const auto *expression = dyn_cast<CallExpr>(node);
    if (!expression) return isa<AtomicExpr, AsmStmt>(node);
    Call call = classify(file, expression);
    if (call.library) return StringRef(call.library->pointers).contains_insensitive('w');
    return call.kind == Call::Print || (call.is_unknown() && !call.is_declared_pure());
  });
}

} // namespace

void Use::Setting::enter(const Directive &directive) {
  if (directive.kind() == DIRECTIVE_ATOMIC) atomic = directive.statement();
  if (directive.kind() == DIRECTIVE_SCAN) in_inner_scan = true;
  if (directive.kind() == DIRECTIVE_FINAL && !in_inner_scan) in_final = true;
  for (const struct item *item : directive.items(CLAUSE_PRIVATE))
    if (const VarDecl *variable = named_variable(directive.expression(item->base)))
      privates.push_back(variable);
}

vector<Use> uses_in(const File &file, const Stmt *statement) {
  UseCollector collector(file);
  collector.visit(statement, {});
  return std::move(collector.uses);
}

struct FunctionUses {
  vector<Use> all;
  std::map<const VarDecl *, vector<const Use *>> by_root;
};

static FunctionUses &function_uses(const File &file, const FunctionDecl *function) {
  std::shared_ptr<FunctionUses> &known = file.uses[function];
  if (known) return *known;
  known = std::make_shared<FunctionUses>();
  known->all = uses_in(file, function->getBody());
  for (const Use &use : known->all) known->by_root[use.place.root].push_back(&use);
  return *known;
}

ArrayRef<Use> uses_in_body(const File &file, const FunctionDecl *function) {
  return function_uses(file, function).all;
}

ArrayRef<const Use *> uses_of(const File &file, const FunctionDecl *function,
                              const VarDecl *variable) {
  return function_uses(file, function).by_root[variable];
}

bool is_pure(const File &file, const Expr *expression) {
  if (!changes_only_own(file, uses_in(file, expression), file.range_of(expression)) ||
      has_hidden_effects(file, expression))
    return false;
  return llvm::all_of(Callees(file, expression).functions(), [&](const FunctionDecl *function) {
    return changes_only_own(file, uses_in_body(file, function),
                            file.range(function->getSourceRange())) &&
           !has_hidden_effects(file, function->getBody());
  });
}

bool keeps_its_value(const File &file, const FunctionDecl *function, const VarDecl *variable) {
  return llvm::none_of(uses_of(file, function, variable), [](const Use *use) {
    return use->place.storage() && use->kind != Use::Read;
  });
}

const Expr *lasting_value(const File &file, const FunctionDecl *function, const VarDecl *variable) {
  bool is_own = variable->hasLocalStorage() && !isa<ParmVarDecl>(variable) &&
                !variable->getType().isVolatileQualified();
  return is_own && keeps_its_value(file, function, variable) ? variable->getInit() : nullptr;
}

vector<const Expr *> memory_loads(const File &file, const Expr *expression) {
  vector<const Expr *> loads;
  for (const Use &use : expression ? uses_in(file, expression) : vector<Use>()) {
    bool in_array =
        llvm::any_of(use.place.steps, [](const Place::Step &step) { return !step.field; });
    if (use.kind == Use::Read && (in_array || !use.place.root) && !use.lvalue->refersToBitField() &&
        is_scalar(use.lvalue->getType()))
      loads.push_back(use.lvalue);
  }
  return loads;
}

} // namespace kpar
