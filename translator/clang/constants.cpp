// Constants, and the code that a constant condition keeps from running.
#include "lowering.h"

namespace kpar {

static double nearest_double(llvm::APFloat value) {
  bool loses = false;
  value.convert(llvm::APFloat::IEEEdouble(), llvm::APFloat::rmNearestTiesToEven, &loses);
  return value.convertToDouble();
}

bool Lowering::evaluate(const Expr *node, Node *made) const {
  Expr::EvalResult result;
  if (!is_arithmetic(made->type) || !node->EvaluateAsRValue(result, ast) || result.HasSideEffects)
    return false;
  const APValue &value = result.Val;
  if (value.isInt()) {
    llvm::APSInt bits = value.getInt().extOrTrunc(128);
    made->integer = static_cast<wide>(static_cast<int64_t>(bits.extractBitsAsZExtValue(64, 64))) *
                        (static_cast<wide>(1) << 64) +
                    bits.extractBitsAsZExtValue(64, 0);
  } else if (value.isFloat()) {
    made->number = {nearest_double(value.getFloat()), 0};
  } else if (value.isComplexFloat()) {
    made->number = {nearest_double(value.getComplexFloatReal()),
                    nearest_double(value.getComplexFloatImag())};
  } else {
    return false;
  }
  return made->is_constant = true;
}

// Clang would otherwise work out a long chain of operators from its start at every step.
static void keep_values_of_parts(const ASTContext &ast, const Expr *node) {
  for (Stmt *&part : const_cast<Expr *>(node)->children()) {
    Expr::EvalResult result;
    if (isa_and_nonnull<BinaryOperator, ConditionalOperator>(part) &&
        cast<Expr>(part)->getType()->isArithmeticType() &&
        cast<Expr>(part)->EvaluateAsRValue(result, ast) && !result.HasSideEffects)
      part = ConstantExpr::Create(ast, cast<Expr>(part), result.Val);
  }
}

// Clang is asked only where the parts are constant, or it would search each expression many times.
void Lowering::fold(const Expr *node, Node *made) const {
  if (made->is_constant || made->is_lvalue) return;
  bool may_be_constant = made->kind == NODE_CAST || made->kind == NODE_UNARY ||
                         made->kind == NODE_BINARY || made->kind == NODE_CHOICE ||
                         made->kind == NODE_HALF;
  EACH_CHILD (part, made) may_be_constant &= part->is_constant;
  if (made->kind == NODE_LOAD) {
    const struct variable *variable = storage_of(child(made, 0));
    may_be_constant = variable && variable->table && child(made, 0)->type->is_const;
  }
  if (!may_be_constant) return;
  keep_values_of_parts(ast, node);
  evaluate(node, made);
}

Node *Lowering::constant(const Expr *node) {
  Node *made = new_expression(NODE_CONSTANT, node);
  if (!evaluate(node, made)) return nullptr;
  if (in_table) return made;
  const auto *size = dyn_cast<UnaryExprOrTypeTraitExpr>(node);
  if (size && size->isArgumentType()) add_mentions_in(size->getArgumentType(), made);
  if (!size) made->gpu_problem = gpu_problem_within(node);
  for (const Stmt *part : node->children()) add_unevaluated(made, part);
  return made;
}

Node *Lowering::string_node(const struct type *type, StringRef bytes, size_t width,
                            struct range where) {
  Node *made = new_node(NODE_STRING, type, where);
  made->is_lvalue = true;
  made->string = new ::string{keep(bytes), bytes.size() / width, width};
  return made;
}

std::optional<bool> Lowering::known_truth(const Expr *condition, const Node *made) const {
  if (made->is_constant)
    return is_integer(made->type) ? made->integer != 0
                                  : made->number.real != 0 || made->number.imaginary != 0;
  if (is_pointer(made->type) && (is_null_pointer(made) || bare(made)->kind == NODE_STRING))
    return !is_null_pointer(made);
  // The right side decides `i && DEBUG`.
  const auto *logic = dyn_cast<BinaryOperator>(condition->IgnoreParenImpCasts());
  if (!logic || !logic->isLogicalOp() || bare(made)->kind != NODE_BINARY) return std::nullopt;
  bool decisive = logic->getOpcode() == BO_LOr;
  if (known_truth(logic->getRHS(), child(bare(made), 1)) != decisive ||
      logic->getLHS()->HasSideEffects(ast))
    return std::nullopt;
  return decisive;
}

// Of code that has just been lowered. Searching each `else if` in full would take quadratic time.
bool Lowering::can_be_entered(const Node *code) const {
  return latest_entry >= code->range.begin && has_entry(code);
}

// Of an `if`, a `?:`, an `&&` or an `||`.
void Lowering::drop_dead_sides(const Expr *condition, Node *branch) const {
  std::optional<bool> truth = known_truth(condition, child(branch, 0));
  if (!truth || can_be_entered(branch)) return;
  child(branch, 0)->is_dead = true;
  Node *skipped = child(branch, *truth == (branch->op != OP_EITHER) ? 2 : 1);
  if (skipped) skipped->is_dead = true;
}

} // namespace kpar
