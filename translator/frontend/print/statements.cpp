// Statements for the device, as one thread runs them.
#include "printer.h"

namespace kpar {

Printed Printer::line(const Stmt *node) {
  const struct line *at = file.line(node);
  bool same = current_file && StringRef(current_file) == at->file;
  current_file = at->file;
  return "#line " + to_string(at->number) + (same ? "" : " " + string(quoted(at->file))) + "\n";
}

string Printer::loop_hints(const Stmt *loop) const {
  auto found = file.hints.find(file.offset(loop));
  if (found == file.hints.end() || !found->second.unroll) return "";
  long count = found->second.unroll_count;
  return count ? "#pragma unroll " + to_string(count) + "\n" : "#pragma unroll\n";
}

Printed Printer::label_name(const LabelDecl *label) {
  if (!labels.count(label)) labels[label] = fresh_name(label->getName());
  return labels[label];
}

// nvcc accepts a range of cases, and then matches only its first value.
Printed Printer::case_label(const SwitchCase *label) {
  const auto *range = dyn_cast<CaseStmt>(label);
  if (!range) return "default:;";
  const size_t most_cases = 4096;
  llvm::APSInt value = range->getLHS()->EvaluateKnownConstInt(file.ast);
  llvm::APSInt last = range->getRHS() ? range->getRHS()->EvaluateKnownConstInt(file.ast) : value;
  string text;
  for (size_t count = 0; value <= last; ++value, count++) {
    if (count == most_cases)
      return refuse(label, "on a GPU a range may have " + to_string(most_cases) + " cases") + ";";
    text += "case " + number(range->getLHS()->getType(), APValue(value), label) + ": ";
    if (value == last) break;
  }
  return text + ";";
}

Printed Printer::block(const Stmt *node) {
  string text = "{\n";
  if (!isa<CompoundStmt>(node)) return text + statement(node) + "}\n";
  for (const Stmt *child : node->children()) text += statement(child);
  return text + "}\n";
}

Printed Printer::for_loop(const ForStmt *loop) {
  string start = loop->getInit() ? statement(loop->getInit()) : "";
  if (never_loops(file, loop)) return "{\n" + start + "}\n";
  start += hide_starts(loop);
  string test = loop->getCond() ? " " + condition(loop->getCond()) : "";
  string next = loop->getInc() ? " " + effect(loop->getInc()) : "";
  string text = loop_hints(loop) + "for (;" + test + ";" + next + ") " + block(loop->getBody());
  return start.empty() ? text : "{\n" + start + text + "}\n";
}

Printed Printer::branch(const IfStmt *node) {
  if (auto known = constant_condition(file, node)) {
    const Stmt *taken = *known ? node->getThen() : node->getElse();
    return taken ? block(taken) : "";
  }
  string text = "if (" + condition(node->getCond()) + ") ";
  text += block(node->getThen());
  return node->getElse() ? text + "else " + block(node->getElse()) : text;
}

Printed Printer::return_statement(const ReturnStmt *exit) {
  const Expr *value = exit->getRetValue();
  QualType type = function->getReturnType();
  if (!value) return type->isVoidType() ? "return;\n" : "return {};\n";
  return type->isVoidType() ? effect(value) + ";\nreturn;\n" : "return " + as(type, value) + ";\n";
}

// A parallel loop that gets here runs serially.
Printed Printer::directive(const Directive &directive) {
  const Stmt *governed = directive.statement();
  if (directive.kind() == DIRECTIVE_FINAL && in_scan && kernel)
    return "if (kpar_final) " + block(governed);
  if (directive.kind() == DIRECTIVE_ATOMIC)
    if (auto atomic = match_atomic(file, governed))
      return atomic_statement(*atomic, directive.captured);
  if (!is_parallel(directive.kind())) return statement(governed);
  llvm::SaveAndRestore outer_names(names);
  llvm::SaveAndRestore outer_scan(in_scan, in_scan && directive.kind() != DIRECTIVE_SCAN);
  string text = "{\n";
  for (const Private &own : named_privates(directive))
    if (own.variable && (own.count || !names.variables.count(own.variable)))
      text += declare_private(own);
  return text + statement(governed) + "}\n";
}

// The update runs on a partial result of its own, which is then merged into the shared element.
Printed Printer::merge(const Target &target, const Update &update) {
  string name = target.model.name, type = types.value_name(target.element);
  string text = "{\n" + type + " *kpar_element = &" + tight(update.object) + ";\n" + type +
                " kpar_part = " + name + "_start(kpar_element);\n";
  llvm::SaveAndRestore outer_names(names);
  names.merges.erase(update.statement);
  for (const Expr *mention : update.mentions) names.expressions[mention] = "kpar_part";
  return text + statement(update.statement) + name + "_merge(kpar_element, kpar_part);\n}\n";
}

Printed Printer::statement(const Stmt *node) {
  if (isa<NullStmt>(node) || (isa<WhileStmt>(node) && never_loops(file, node))) return "";
  if (isa<CompoundStmt>(node)) return block(node);
  if (const Directive *inner = file.directive(node)) return directive(*inner);
  if (const auto *marked = dyn_cast<AttributedStmt>(node)) return statement(marked->getSubStmt());
  if (const auto *label = dyn_cast<SwitchCase>(node))
    return in_order({case_label(label), "\n", statement(label->getSubStmt())});
  if (const auto *label = dyn_cast<LabelStmt>(node))
    return in_order({label_name(label->getDecl()), ":;\n", statement(label->getSubStmt())});
  if (const auto *loop = dyn_cast<ForStmt>(node)) return for_loop(loop);

  string text = line(node);
  if (auto merged = names.merges.find(node); merged != names.merges.end())
    return text + merge(*merged->second.first, *merged->second.second);
  if (const auto *value = dyn_cast<Expr>(node)) return text + expression(value) + ";\n";
  if (const auto *choice = dyn_cast<IfStmt>(node)) return text + branch(choice);
  if (const auto *exit = dyn_cast<ReturnStmt>(node)) return text + return_statement(exit);
  if (isa<BreakStmt>(node)) return "break;\n";
  if (isa<ContinueStmt>(node)) return "continue;\n";
  if (const auto *jump = dyn_cast<GotoStmt>(node))
    return "goto " + label_name(jump->getLabel()) + ";\n";
  if (const auto *declarations = dyn_cast<DeclStmt>(node)) {
    for (const Decl *declaration : declarations->decls()) {
      Declaration parts = declare(declaration);
      text += parts.declare + parts.initialise;
    }
    return text;
  }
  if (const auto *loop = dyn_cast<WhileStmt>(node)) {
    text += hide_starts(loop) + loop_hints(loop) + "while (" + condition(loop->getCond()) + ") ";
    return text + block(loop->getBody());
  }
  if (const auto *loop = dyn_cast<DoStmt>(node)) {
    text += hide_starts(loop) + loop_hints(loop) + "do " + block(loop->getBody());
    return text + "while (" + condition(loop->getCond()) + ");\n";
  }
  if (const auto *choice = dyn_cast<SwitchStmt>(node)) {
    text += "switch (" +
            convert(choice->getCond()->getType(), file.ast.BoolTy, tight(choice->getCond())) + ") ";
    return text + block(choice->getBody());
  }
  return refuse(node, isa<AsmStmt>(node) ? "a GPU cannot run inline assembly"
                                         : "kpar does not translate this statement for a GPU (" +
                                               string(node->getStmtClassName()) + ")") +
         ";\n";
}

} // namespace kpar
