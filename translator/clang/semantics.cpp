// Finds where the host compiler's options, pragmas or attributes give code a meaning that a GPU
// cannot follow. The node gets the reason, which becomes an error only if a kernel reaches it.
#include "lowering.h"

namespace kpar {

static const char *refusal(const string &problem, const char *remedy) {
  return format("%s; %s, or add on(host) to the kernel's directive", problem.c_str(), remedy);
}

// Those of a type's definition, or of a typedef that changes them.
Lowering::TypeSettings Lowering::settings_of(QualType type) {
  auto [known, is_new] = settings.insert({type, {}});
  if (!is_new) return known->second;
  TypeSettings &found = known->second;
  auto add = [&](const Decl *declared) {
    struct semantics own = semantics_of(unit, declared);
    struct semantics around = *semantics_at(&unit.semantics, offset(declared->getLocation()));
    found.reversed |= own.reversed && (isa<RecordDecl>(declared) || !around.reversed);
    found.own_layout |= own.own_layout != 0;
    found.own_values |= own.own_values && !around.own_values;
  };
  for (; const auto *named = type->getAs<TypedefType>(); type = named->desugar())
    add(named->getDecl());
  if (const RecordDecl *record = type->getAsRecordDecl()) add(record);
  return found;
}

// Pointers, single bytes and nested structs keep their order in a big-endian struct.
const char *Lowering::field_problem(QualType record, const FieldDecl *field) {
  TypeSettings type = settings_of(record);
  const struct type *scalar = innermost_element(field_of(field)->type);
  if (type.reversed && (field->isBitField() || (is_arithmetic(scalar) && scalar->size > 1)))
    return refusal(
        "a GPU cannot use the big-endian member " + quote(field),
        "drop scalar_storage_order and swap the bytes with __builtin_bswap32 or its kind");
  if (type.own_layout && function->semantics->ms_bitfields &&
      llvm::any_of(field->getParent()->fields(), [](auto *each) { return each->isBitField(); }))
    return refusal("kpar cannot lay out the bit-fields of a gcc_struct under -mms-bitfields",
                   "drop that option and mark the other structs ms_struct");
  return nullptr;
}

const char *Lowering::list_problem(const InitListExpr *list) {
  if (list->hadArrayRangeDesignator())
    return refusal("kpar does not translate a side effect in the value of a range of elements",
                   "put the value in a variable first");
  if (!list->getType()->isRecordType() || list->isTransparent()) return nullptr;
  for (auto [field, value] : initialised_members(list)) {
    const char *problem = field_problem(list->getType(), field);
    Expr::EvalResult number;
    if (problem && !isa<ImplicitValueInitExpr>(value) &&
        !(value->EvaluateAsInt(number, ast) && number.Val.getInt().isZero()))
      return problem;
  }
  return nullptr;
}

// The device has its own copy of a constant, made from the initialiser.
const char *Lowering::name_problem(const ValueDecl *named) {
  if (const auto *callee = dyn_cast<FunctionDecl>(named)) {
    callee = callee->getMostRecentDecl();
    if (callee->hasAttr<IFuncAttr>() ||
        (callee->isMultiVersion() && !callee->isTargetClonesMultiVersion()))
      return refusal("the loader chooses the body of " + quote(callee) + ", and a GPU cannot",
                     "call one version by its own name");
    if (callee->hasAttr<WeakRefAttr>() && function_of(callee)->kind == CALL_EXTERNAL)
      return refusal("a GPU cannot call the weak reference " + quote(callee),
                     "call its target by its own name");
    return nullptr;
  }
  const auto *variable = dyn_cast<VarDecl>(named);
  const auto *enumerator = dyn_cast<EnumConstantDecl>(named);
  if ((enumerator || (variable && variable_of(variable)->table)) &&
      name_problems.insert({named, nullptr}).second) {
    const char *problem =
        gpu_problem_within(enumerator ? enumerator->getInitExpr() : variable->getAnyInitializer());
    name_problems[named] = problem;
  }
  return name_problems.lookup(named);
}

const char *Lowering::literal_problem(const Expr *node) const {
  const struct semantics &here = *function->semantics;
  const auto *text = dyn_cast<StringLiteral>(node);
  const auto *character = dyn_cast<CharacterLiteral>(node);
  if (here.wide_charset && ((text && text->isWide()) ||
                            (character && character->getKind() == CharacterLiteralKind::Wide)))
    return refusal("kpar cannot encode a wide literal in " + string(here.wide_charset),
                   "pass it to the kernel in a variable that is not const");
  if (!isa<FloatingLiteral>(node) || !node->getType()->isSpecificBuiltinType(BuiltinType::Double))
    return nullptr;
  const struct semantics *at = semantics_at(&unit.semantics, offset(node->getBeginLoc()));
  if (here.single_constants == at->single_constants && !at->own_values) return nullptr;
  return refusal(
      "a pragma or an attribute changes the type of this constant, which kpar cannot follow",
      "write its suffix");
}

// A result that is stored, passed or returned is rounded to its type on both sides. One that goes
// straight into another operation keeps a precision and a range that the GPU lacks.
const char *Lowering::precision_problem(const Expr *node) const {
  int evaluation = function->semantics->evaluation;
  if (evaluation == EVALUATE_AS_WRITTEN) return nullptr;
  auto is_widened = [&](const Stmt *part) {
    const auto *inner = isa_and_nonnull<Expr>(part)
                            ? dyn_cast<BinaryOperator>(cast<Expr>(part)->IgnoreParens())
                            : nullptr;
    return inner && (inner->isAdditiveOp() || inner->isMultiplicativeOp()) &&
           inner->getType()->isFloatingType() && !inner->isEvaluatable(ast) &&
           (evaluation == EVALUATE_IN_LONG_DOUBLE || ast.getTypeSize(inner->getType()) < 64);
  };
  if (llvm::none_of(node->children(), is_widened)) return nullptr;
  const auto *operation = dyn_cast<BinaryOperator>(node);
  const auto *change = dyn_cast<CastExpr>(node);
  bool computes = operation ? operation->getOpcode() != BO_Assign && !operation->isCommaOp()
                            : change && (!node->getType()->isFloatingType() ||
                                         ast.getTypeSize(node->getType()) >
                                             ast.getTypeSize(change->getSubExpr()->getType()));
  return computes ? refusal("the host computes this with excess precision, which a GPU lacks",
                            "compile with -mfpmath=sse")
                  : nullptr;
}

const char *Lowering::auto_problem(const VarDecl *variable) const {
  const AutoType *deduced = variable->getType()->getContainedAutoType();
  if (!deduced || deduced->isGNUAutoType() || infers_auto(function->semantics) ||
      variable->getType()->isSpecificBuiltinType(BuiltinType::Int))
    return nullptr;
  return refusal("this compiler takes 'auto' for 'int', unlike C23", "write out the type");
}

const char *Lowering::gpu_problem(const Expr *node) {
  if (!unit.options.cuda || node->containsErrors()) return nullptr;
  if (node->isLValue() && node->getType()->isIntegerType() &&
      settings_of(node->getType()).own_values)
    return refusal("a GPU has no hardbool type such as '" + node->getType().getAsString() + "'",
                   "use _Bool");
  if (const auto *access = dyn_cast<MemberExpr>(node)) {
    QualType base = access->getBase()->getType();
    return field_problem(access->isArrow() ? base->getPointeeType() : base,
                         cast<FieldDecl>(access->getMemberDecl()));
  }
  if (const auto *items = dyn_cast<InitListExpr>(node)) return list_problem(items);
  if (const auto *named = dyn_cast<DeclRefExpr>(node)) return name_problem(named->getDecl());
  if (const auto *invocation = dyn_cast<CallExpr>(node))
    return invocation->getDirectCallee() ? name_problem(invocation->getDirectCallee()) : nullptr;
  return isa<BinaryOperator, CastExpr>(node) ? precision_problem(node) : literal_problem(node);
}

const char *Lowering::gpu_problem_within(const Stmt *code) {
  if (!unit.options.cuda || !isa_and_nonnull<Expr>(code) || isa<UnaryExprOrTypeTraitExpr>(code))
    return nullptr;
  const char *problem = gpu_problem(cast<Expr>(code));
  for (const Stmt *part : code->children())
    if (!problem) problem = gpu_problem_within(part);
  return problem;
}

} // namespace kpar
