// Works round a fault of nvcc 13.0. If a loop can end by comparing a counter with the value that it
// started from, and moves away from, nvcc runs it only once:
//
//   for (size_t i = n; i <= n; i--)        for (int i = low; i >= low && i < high; i++)
//
// It does so only if it sees that the start and the bound differ by a constant, and that neither is
// one. So the start of every counter is hidden from it, unless the loop is an ordinary counted one.
#include "printer.h"

namespace kpar {

// +1 if the expression only moves this variable up, -1 if down, else 0.
static int direction_of(const File &file, const Expr *step, const VarDecl *counter) {
  std::optional<Update> update = step ? match_update(file, step->IgnoreParens()) : std::nullopt;
  if (!update || !counter || named_variable(update->object) != counter ||
      update->op != REDUCE_ADD || update->operands.size() > 1)
    return 0;
  bool backwards = !update->operands.empty() &&
                   constant_integer(file, bare(update->operands[0])).value_or(1) < 0;
  return update->subtracts == backwards ? 1 : -1;
}

// Whether its only way out is that its counter reaches the bound towards which it moves.
static bool is_counted(const File &file, const Stmt *node) {
  const auto *loop = dyn_cast<ForStmt>(node);
  const auto *test =
      loop && loop->getCond() ? dyn_cast<BinaryOperator>(bare(loop->getCond())) : nullptr;
  if (!test || !test->isRelationalOp()) return false;
  int rising = test->getOpcode() == BO_LT || test->getOpcode() == BO_LE ? 1 : -1;
  return direction_of(file, loop->getInc(), named_variable(test->getLHS())) == rising &&
         !contains(file, loop->getBody(),
                   [](const Stmt *part) { return isa<BreakStmt, ReturnStmt, GotoStmt>(part); });
}

// Such a loop is right as it is, and nvcc may be able to unroll it.
static bool starts_at_constant(const File &file, const Stmt *node, const VarDecl *counter) {
  const auto *loop = dyn_cast<ForStmt>(node);
  const Stmt *start = loop ? loop->getInit() : nullptr;
  if (const auto *assignment = dyn_cast_or_null<BinaryOperator>(start))
    return assignment->getOpcode() == BO_Assign &&
           named_variable(assignment->getLHS()) == counter &&
           constant_integer(file, assignment->getRHS());
  return start && file.within(counter, file.range(start)) && counter->getInit() &&
         constant_integer(file, counter->getInit());
}

// For just before the loop, and after the first clause of a `for`.
string Printer::hide_starts(const Stmt *loop) const {
  if (!may_repeat(file, loop) || is_counted(file, loop)) return "";
  llvm::SetVector<const VarDecl *> counters;
  walk(file, loop, [&](const Stmt *node) {
    std::optional<Update> update = isa<Expr>(node) ? match_update(file, node) : std::nullopt;
    const VarDecl *counter =
        update && update->op == REDUCE_ADD ? named_variable(update->object) : nullptr;
    if (counter && !starts_at_constant(file, loop, counter)) counters.insert(counter);
    return true;
  });
  const auto *counted = dyn_cast<ForStmt>(loop);
  const Stmt *start = counted ? counted->getInit() : nullptr;
  string text;
  for (const VarDecl *counter : counters) {
    // Only a variable in a register has a plain name; nvcc cannot follow one in memory.
    string name = names.variables.lookup(counter);
    QualType type = counter->getType();
    bool is_inner = file.within(counter, file.range(loop)) &&
                    !(start && file.within(counter, file.range(start)));
    if (!name.empty() && name[0] != '(' && !is_inner && !type.isVolatileQualified() &&
        (type->isPointerType() || type->isIntegerType()))
      text += "kpar::hide(" + name + ");\n";
  }
  return text;
}

} // namespace kpar
