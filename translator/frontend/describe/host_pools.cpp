// On the host, arrays that might not fit a thread's stack come from a pool.
#include "kernel.h"

namespace kpar {

namespace {

const size_t most_stack_bytes = 64 << 10;

bool is_all_zero(const File &file, const Expr *value) {
  if (const auto *list = dyn_cast<InitListExpr>(value))
    return llvm::all_of(list->inits(),
                        [&](const Expr *element) { return is_all_zero(file, element); });
  return isa<ImplicitValueInitExpr>(value) ||
         (isa<IntegerLiteral>(bare(value)) && constant_integer(file, bare(value)) == 0);
}

// Attributes may follow a declarator.
size_t end_of_declarator(const File &file, const VarDecl *variable) {
  size_t at = std::max(file.range(variable->getTypeSourceInfo()->getTypeLoc().getSourceRange()).end,
                       file.range(variable->getLocation()).end);
  for (int depth = 0;; at++) {
    char c = file.unit.source.text[at];
    if (!file.in_code(at)) continue;
    if (depth == 0 && (c == ',' || c == ';' || c == '=')) return at;
    depth += (c == '(') - (c == ')');
  }
}

// A jump may pass a declaration of fixed size, and then nothing would set the pointer.
bool may_be_passed(const File &file, const Nest &nest, const VarDecl *variable) {
  size_t declared = file.offset(variable);
  auto passes = [&](Where from, Where to) {
    return (file.offset(from) < declared) != (file.offset(to) < declared);
  };
  return !variable->getType()->isVariableArrayType() &&
         contains(file, nest.body, [&](const Stmt *node) {
           const auto *choice = dyn_cast<SwitchStmt>(node);
           for (const SwitchCase *label = choice ? choice->getSwitchCaseList() : nullptr; label;
                label = label->getNextSwitchCase())
             if (passes(choice, label)) return true;
           const auto *jump = dyn_cast<GotoStmt>(node);
           // One from below might enter the array's block from outside.
           return jump && file.offset(jump->getLabel()) > declared &&
                  (passes(jump, jump->getLabel()) ||
                   file.offset(jump) > file.offset(jump->getLabel()));
         });
}

void pool(File &file, const Nest &nest, const VarDecl *variable, struct kernel &kernel) {
  const Expr *value = variable->getInit();
  if (may_be_passed(file, nest, variable) ||
      (value && (!is_all_zero(file, value) ||
                 variable->getTypeSourceInfo()->getType()->isIncompleteArrayType())))
    return;
  file.replace(file.range(variable->getLocation()), "(*" + variable->getName().str() + ")");
  name_through_pointer(file, nest.body, variable);
  size_t end = end_of_declarator(file, variable);
  struct site &site = file.add_site(SITE_POOL, {end, value ? file.range_of(value).end : end});
  site.text = keep(variable->getName().str());
  site.buffer = kernel.buffers++;
  site.alignment = static_cast<size_t>(file.ast.getDeclAlign(variable).getQuantity());
  site.zeroed = value;
}

} // namespace

bool needs_pool(const File &file, QualType type) {
  return type->isVariableArrayType() ||
         (type->isArrayType() && file.size_of(type) > most_stack_bytes);
}

// The variable becomes a pointer to its array.
void name_through_pointer(File &file, const Stmt *code, const VarDecl *variable) {
  walk_text(file, code, [&](const Stmt *node) {
    if (variable_at(node) == variable && file.in_code(node))
      file.replace(file.range_of(cast<Expr>(node)), "(*" + variable->getName().str() + ")");
  });
}

void pool_arrays(Kernel &kernel) {
  File &file = kernel.file;
  walk(file, kernel.nest.body, [&](const Stmt *node) {
    if (const auto *declarations = dyn_cast<DeclStmt>(node))
      for (const Decl *declaration : declarations->decls())
        if (const auto *variable = dyn_cast<VarDecl>(declaration);
            variable && variable->hasLocalStorage() && needs_pool(file, variable->getType()))
          pool(file, kernel.nest, variable, kernel.model);
    return true;
  });
}

} // namespace kpar
