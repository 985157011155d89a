// The data directives: their checks, and their sites on the host.
#include "rules.h"

namespace kpar {

static unsigned motion_of(clause_kind kind) {
  if (kind == CLAUSE_COPY) return KPAR_TO_DEVICE | KPAR_TO_HOST;
  if (kind == CLAUSE_COPYIN || kind == CLAUSE_DEVICE) return KPAR_TO_DEVICE;
  return kind == CLAUSE_COPYOUT || kind == CLAUSE_HOST ? KPAR_TO_HOST : KPAR_CREATE;
}

static kpar_item_form form_of(const Expr *whole) {
  QualType type = whole->getType();
  if (type->isIncompleteArrayType())
    return isa<MemberExpr>(whole) ? KPAR_ITEM_TAIL : KPAR_ITEM_POINTER;
  if (!type->isArrayType()) return KPAR_ITEM_POINTER;
  return isa<DeclRefExpr>(whole) ? KPAR_ITEM_VARIABLE : KPAR_ITEM_ARRAY;
}

static void add_item(File &file, const Directive &directive, const struct clause &clause,
                     const struct item &item, struct site &site) {
  const Expr *base = bare(directive.expression(item.base));
  QualType type = base->getType();
  string name = quote(directive.text(item.base));
  if (!type->isArrayType() && !(type->isPointerType() && !type->isFunctionPointerType()))
    return file.error(base, name + " is neither an array nor a pointer; scalars and structs stay "
                                   "current by themselves, so name only the arrays");
  QualType element = row_type(file.ast, type);
  if (item.section && element->isIncompleteType())
    return file.error(base, "the elements of " + name +
                                " have no size; cast it, or name the whole block");
  struct data_item &entry = *APPEND(site.items);
  entry = {keep(directive.text(item.base)),  keep(directive.text(item.first)),
           keep(directive.text(item.count)), item.section ? KPAR_ITEM_SECTION : form_of(base),
           motion_of(clause.kind),           0};
  for (element = file.ast.getBaseElementType(element);
       element->isPointerType() && !element->isFunctionPointerType();
       element = file.ast.getBaseElementType(element->getPointeeType()))
    entry.depth++;
}

static string region_name(const Directive &directive) {
  return "kpar_region" + to_string(directive.offset);
}

// `return u[0];` should see what the region fetches. A call in it may still want resident data.
static void leave_before_returns(File &file, const FunctionDecl *function,
                                 const Directive &directive) {
  walk(file, directive.statement(), [&](const Stmt *node) {
    const auto *exit = dyn_cast<ReturnStmt>(node);
    const Expr *value = exit ? exit->getRetValue() : nullptr;
    if (!value ||
        llvm::all_of(uses_in(file, value),
                     [](const Use &use) { return use.place.steps.empty(); }) ||
        contains(file, value, [&](const Stmt *part) {
          return isa<CallExpr>(part) && !classify(file, cast<CallExpr>(part)).library;
        }))
      return true;
    string text = "return";
    for (const Stmt *outer = exit; outer; outer = file.parents(function).getParent(outer))
      if (const Directive *region = file.directive(outer);
          region && region->kind() == DIRECTIVE_DATA)
        text +=
            " kpar_data_leave(&" + region_name(*region) + "), " + region_name(*region) + " = 0,";
    file.replace(file.range(exit->getReturnLoc()), text);
    return true;
  });
}

void add_data(File &file, const FunctionDecl *function, const Directive &directive) {
  if (directive.kind() == DIRECTIVE_DATA) {
    check_jumps_in(file, function, directive.statement(), "a data region");
    leave_before_returns(file, function, directive);
  }
  struct site &site = file.add_site(SITE_DATA, directive);
  site.text = keep(region_name(directive));
  EACH(clause, directive.syntax.clauses) {
    EACH(item, clause->items) { add_item(file, directive, *clause, *item, site); }
  }
}

} // namespace kpar
