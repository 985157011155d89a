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
      enter(*directive, setting);
    else if (const auto *expression = dyn_cast<Expr>(statement))
      note(expression, setting);
    if (const auto *loop = dyn_cast<ForStmt>(statement)) setting.loops.push_back(loop);

    bool jumped_before = after_jump, branches = is_branch(statement);
    Statements children = live_children(file, statement);
    for (const Stmt *child : children) {
      visit(child, setting);
      if (!branches || child != children[0]) continue;
      setting.conditional = true;
      setting.singled_out |= isa<SwitchStmt>(statement) || tests_equality(child);
    }
    if (isa<BreakStmt, ContinueStmt>(statement)) after_jump = true;
    if (isa<GotoStmt, ReturnStmt>(statement)) after_jump = after_far_jump = true;
    if (isa<ForStmt, WhileStmt, DoStmt>(statement)) after_jump = jumped_before || after_far_jump;
  }

private:
  const File &file;
  bool after_jump = false, after_far_jump = false;
  llvm::DenseSet<const Expr *> followed_at_once; // addresses that a subscript or arrow takes

  bool is_branch(const Stmt *statement) const {
    if (file.directive(statement) || constant_condition(file, statement)) return false;
    const auto *logic = dyn_cast<BinaryOperator>(statement);
    return logic ? logic->isLogicalOp()
                 : isa<IfStmt, SwitchStmt, WhileStmt, AbstractConditionalOperator>(statement);
  }

  bool tests_equality(const Stmt *condition) const {
    return contains(file, condition, [](const Stmt *node) {
      const auto *binary = dyn_cast<BinaryOperator>(node);
      const auto *unary = dyn_cast<UnaryOperator>(node);
      return (binary && binary->isEqualityOp()) || (unary && unary->getOpcode() == UO_LNot);
    });
  }

  static void enter(const Directive &directive, Use::Setting &setting) {
    if (directive.kind() == DIRECTIVE_ATOMIC) setting.atomic = directive.statement();
    if (directive.kind() == DIRECTIVE_SCAN) setting.in_inner_scan = true;
    if (directive.kind() == DIRECTIVE_FINAL && !setting.in_inner_scan) setting.in_final = true;
    for (const struct clause *clause : directive.all(CLAUSE_PRIVATE)) {
      EACH(item, clause->items) {
        if (const VarDecl *variable = named_variable(directive.expression(item->base)))
          setting.privates.push_back(variable);
      }
    }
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

// Skips what passes a value on unchanged.
const Stmt *consumer_of(const ParentMap &parents, const Expr *&value) {
  const Stmt *parent = parents.getParent(value);
  for (; isa_and_nonnull<ParenExpr, CastExpr>(parent); parent = parents.getParent(parent))
    value = cast<Expr>(parent);
  return parent;
}

Fate follow_address(const File &file, const FunctionDecl *function, const Expr *address, int depth);

// The local pointer that starts with this value and never gets another, if there is one.
const VarDecl *lasting_holder(const File &file, const FunctionDecl *function, const Expr *value) {
  const auto *declarations = dyn_cast_or_null<DeclStmt>(consumer_of(file.parents(function), value));
  if (!declarations || !value->getType()->isPointerType()) return nullptr;
  for (const Decl *declaration : declarations->decls()) {
    const auto *holder = dyn_cast<VarDecl>(declaration);
    if (holder && holder->getInit() == value &&
        llvm::none_of(uses_in(file, function->getBody()), [&](const Use &use) {
          return use.place.storage() == holder && use.kind != Use::Read;
        }))
      return holder;
  }
  return nullptr;
}

Fate fate_through(const File &file, const FunctionDecl *function, const VarDecl *pointer,
                  int depth) {
  Fate fate = Fate::Read;
  const ParentMap &parents = file.parents(function);
  for (const Use &use : uses_in(file, function->getBody())) {
    // `(*p)[i]` only reads `*p`, which is a use of its own.
    if (use.place.root != pointer || use.place.follows_pointer(1)) continue;
    const Expr *value = use.by;
    if (!use.place.steps.empty() && use.kind == Use::Address)
      fate = std::max(fate, follow_address(file, function, value, depth));
    else if (!use.place.steps.empty())
      fate = std::max(fate, use.atomic ? Fate::Atomic : use.writes() ? Fate::Written : Fate::Read);
    else if (use.kind != Use::Read)
      fate = std::max(fate, Fate::Unknown);
    else if (!isa_and_nonnull<UnaryOperator, MemberExpr, ArraySubscriptExpr>(
                 consumer_of(parents, value)))
      fate = std::max(fate, follow_address(file, function, use.by, depth));
  }
  return fate;
}

Fate follow_address(const File &file, const FunctionDecl *function, const Expr *address,
                    int depth) {
  const ParentMap &parents = file.parents(function);
  const Expr *value = address;
  if (isa_and_nonnull<AtomicExpr>(consumer_of(parents, value))) return Fate::Atomic;
  if (value->getType()->isPointerType() && value->getType()->getPointeeType().isConstQualified())
    return Fate::Read;
  const int deepest = 6;
  if (const VarDecl *holder = depth < deepest ? lasting_holder(file, function, address) : nullptr)
    return std::max(Fate::Unknown, fate_through(file, function, holder, depth + 1));
  auto [expression, number] = receiving_call(parents, address);
  if (!expression) return Fate::Unknown;
  Call call = classify(file, expression);
  if (call.kind == Call::Print) return Fate::Read;
  if (call.library)
    return StringRef(call.library->pointers).substr(number, 1).equals_insensitive("w")
               ? Fate::Written
               : Fate::Read;
  if (call.kind != Call::Visible || number >= call.function->getNumParams() || depth == deepest)
    return Fate::Unknown;
  return fate_through(file, call.function, call.function->getParamDecl(number), depth + 1);
}

bool changes_only_own(const File &file, const Stmt *code, struct range own) {
  return llvm::none_of(uses_in(file, code), [&](const Use &use) {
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

vector<Use> uses_in(const File &file, const Stmt *statement) {
  UseCollector collector(file);
  collector.visit(statement, {});
  return std::move(collector.uses);
}

std::pair<const CallExpr *, unsigned> receiving_call(const ParentMap &parents, const Expr *value) {
  const auto *call = dyn_cast_or_null<CallExpr>(consumer_of(parents, value));
  for (unsigned i = 0; call && i < call->getNumArgs(); i++)
    if (call->getArg(i) == value) return {call, i};
  return {nullptr, 0};
}

Fate fate_of(const File &file, const FunctionDecl *function, const Expr *address) {
  return follow_address(file, function, address, 0);
}

bool is_overwritten(const File &file, const FunctionDecl *function, const Expr *address) {
  auto [expression, number] = receiving_call(file.parents(function), address);
  Call call = expression ? classify(file, expression) : Call();
  if (call.library) return StringRef(call.library->pointers).substr(number, 1) == "w";
  if (call.kind != Call::Visible || number >= call.function->getNumParams()) return false;
  vector<Use> uses = uses_in(file, call.function->getBody());
  llvm::erase_if(uses, [&, number = number](const Use &use) {
    return use.place.root != call.function->getParamDecl(number);
  });
  if (uses.empty()) return false;
  const Use &first = uses[0];
  if (first.kind != Use::Write || first.setting.conditional || !first.setting.loops.empty() ||
      first.place.steps.size() != 1 ||
      !file.ast.hasSameUnqualifiedType(first.lvalue->getType(),
                                       address->getType()->getPointeeType()))
    return false;
  struct range stored = file.range_of(cast<BinaryOperator>(first.by)->getRHS());
  return llvm::none_of(uses, [&](const Use &use) { return file.within(use.lvalue, stored); });
}

bool is_pure(const File &file, const Expr *expression) {
  if (!changes_only_own(file, expression, file.range_of(expression)) ||
      has_hidden_effects(file, expression))
    return false;
  return llvm::all_of(Callees(file, expression).functions(), [&](const FunctionDecl *function) {
    return changes_only_own(file, function->getBody(), file.range(function->getSourceRange())) &&
           !has_hidden_effects(file, function->getBody());
  });
}

} // namespace kpar
