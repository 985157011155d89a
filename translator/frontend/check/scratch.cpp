// The `scratch` directive, and the arrays that it stands before.
#include "rules.h"

namespace kpar {

static vector<const VarDecl *> arrays_after(const File &file, const FunctionDecl *function,
                                            const Directive &directive) {
  const auto *block =
      dyn_cast_or_null<CompoundStmt>(file.parents(function).getParent(directive.carrier));
  if (!block || block->body_back() == directive.carrier) return {};
  const auto *declarations = dyn_cast<DeclStmt>(llvm::find(block->body(), directive.carrier)[1]);
  if (!declarations) return {};
  vector<const VarDecl *> arrays;
  for (const Decl *declaration : declarations->decls())
    if (const auto *variable = dyn_cast<VarDecl>(declaration);
        variable && variable->hasLocalStorage() && variable->getType()->isArrayType())
      arrays.push_back(variable);
  return arrays;
}

void add_scratch(File &file, const FunctionDecl *function, const Directive &directive) {
  const Expr *level = directive.value(CLAUSE_LEVEL);
  if (level && constant_integer(file, level) != 0 && constant_integer(file, level) != 1)
    file.error(level, "'level' takes 0, for shared memory, or 1, for global memory");
  vector<const VarDecl *> arrays = arrays_after(file, function, directive);
  for (const VarDecl *array : arrays) file.scratch_directives[array] = &directive;
  if (arrays.empty())
    file.error(
        directive,
        "'scratch' must stand directly before the declaration of an array that is not static");
}

} // namespace kpar
