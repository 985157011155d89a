// Atomics, final statements, data directives and scratch: their checks, and their sites on the
// host.
#include "sites.h"

namespace kpar {

static struct site &add_site(File &file, site_kind kind, const Directive &directive) {
  struct site &site = *APPEND(file.unit.sites);
  site.kind = kind;
  site.range = file.range(directive.carrier);
  site.directive = directive.kind();
  if (governs_statement(directive.kind())) site.statement = file.range(directive.statement());
  return site;
}

static string atomic_problem(const File &file, const AtomicUpdate &atomic) {
  const Update &update = atomic.update;
  QualType type = without_atomic(update.object->getType());
  string object = quote(file.code(update.object)), key = spelling_key(file, update.object);
  if (!type->isRealType() || file.size_of(type) > 8)
    return "'atomic' works on integers, float and double, but " + object + " has type " +
           quote(type.getAsString());
  if (update.object->refersToBitField())
    return object +
           " is a bit-field, which has no address to update atomically; make it a whole member";
  if (update.operands.size() > 1 && update.op != REDUCE_MIN && update.op != REDUCE_MAX)
    return "'atomic' takes one operand; put parentheses round the rest, or use the form 'x op= e'";
  bool repeated = update.operands.size() > 1 || update.op == REDUCE_ALL || update.op == REDUCE_ANY;
  if ((update.mentions.size() > 1 && !is_pure(file, update.object)) ||
      (repeated && !is_pure(file, update.operands[0])))
    return "an atomic update evaluates each part once, so these must have no side effects; compute "
           "them into variables first";
  for (const Expr *operand : update.operands)
    for (const Use &use : uses_in(file, operand))
      if (use.kind != Use::Address && spelling_key(file, use.lvalue) == key)
        return "the operand reads " + object +
               " too, and that read would not be atomic; use the form 'x op= e' with no x in e";
  return "";
}

// The update's text, with names in place of its object and operand.
static string formula(const File &file, const Update &update) {
  std::map<size_t, std::pair<size_t, const char *>> holes;
  auto add = [&](const Expr *part, const char *name) {
    holes[file.offset(part)] = {file.range_of(part).end, name};
  };
  for (const Expr *mention : update.mentions) add(mention, " kpar_new ");
  for (const Expr *operand : update.operands) add(operand, " kpar_operand ");
  const auto *expression = dyn_cast<Expr>(update.statement);
  struct range rest = expression ? file.range_of(expression) : file.range(update.statement);
  string text;
  for (auto [begin, hole] : holes) {
    text += source_code(&file.unit.source, {rest.begin, begin}) + string(hole.second);
    rest.begin = hole.first;
  }
  return text + source_code(&file.unit.source, rest);
}

void add_atomic(File &file, const Directive &directive) {
  std::optional<AtomicUpdate> atomic = match_atomic(file, directive.statement());
  if (!atomic)
    return file.error(
        directive.statement(),
        "'atomic' must stand before one update, such as 'x += e;', 'x++;', 'x = e;', 'v = x++;', "
        "'x = fmin(x, e);' or 'if (e < x) x = e;'");
  const Update &update = atomic->update;
  if (string problem = atomic_problem(file, *atomic); !problem.empty())
    return file.error(update.statement, problem);
  struct site &site = add_site(file, SITE_ATOMIC, directive);
  site.atomic = {
      keep(formula(file, update)), file.range_of(update.object), {}, {}, atomic->native()};
  if (!update.operands.empty()) site.atomic.operand = file.range_of(update.operands[0]);
  if (atomic->capture) site.atomic.capture = file.range_of(atomic->capture);
  for (struct line *line : pragmas_before(file.unit.source, site.statement.begin))
    if (after_words(line->words, "omp atomic")) line->dropped = true;
}

void add_final(File &file, const Directive &directive) { add_site(file, SITE_FINAL, directive); }

static unsigned motion_of(clause_kind kind) {
  if (kind == CLAUSE_COPY) return KPAR_TO_DEVICE | KPAR_TO_HOST;
  if (kind == CLAUSE_COPYIN || kind == CLAUSE_DEVICE) return KPAR_TO_DEVICE;
  return kind == CLAUSE_COPYOUT || kind == CLAUSE_HOST ? KPAR_TO_HOST : KPAR_CREATE;
}

static void add_item(File &file, const Directive &directive, const struct clause &clause,
                     const struct item &item, struct site &site) {
  const Expr *base = bare(directive.expression(item.base));
  QualType type = base->getType();
  string name = quote(directive.text(item.base));
  if (!type->isArrayType() && !(type->isPointerType() && !type->isFunctionPointerType()))
    return file.error(base, name + " is neither an array nor a pointer; scalars and structs stay "
                                   "current by themselves, so name only the arrays");
  QualType element = type->isArrayType() ? file.ast.getAsArrayType(type)->getElementType()
                                         : type->getPointeeType();
  if (item.section && element->isIncompleteType())
    return file.error(base, "the elements of " + name +
                                " have no size; cast it, or name the whole block");
  struct data_item &entry = *APPEND(site.items);
  entry = {keep(directive.text(item.base)),  keep(directive.text(item.first)),
           keep(directive.text(item.count)), KPAR_ITEM_POINTER,
           motion_of(clause.kind),           0};
  if (item.section)
    entry.form = KPAR_ITEM_SECTION;
  else if (type->isArrayType() && !type->isIncompleteArrayType())
    entry.form = KPAR_ITEM_ARRAY;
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
  struct site &site = add_site(file, SITE_DATA, directive);
  site.text = keep(region_name(directive));
  EACH(clause, directive.syntax.clauses) {
    EACH(item, clause->items) { add_item(file, directive, *clause, *item, site); }
  }
}

void add_scratch(File &file, const FunctionDecl *function, const Directive &directive) {
  const Expr *level = directive.value(CLAUSE_LEVEL);
  if (level && constant_integer(file, level) != 0 && constant_integer(file, level) != 1)
    file.error(level, "'level' takes 0, for shared memory, or 1, for global memory");
  const auto *block =
      dyn_cast_or_null<CompoundStmt>(file.parents(function).getParent(directive.carrier));
  const Stmt *const *next = block ? llvm::find(block->body(), directive.carrier) + 1 : nullptr;
  const auto *declarations =
      next && next != block->body_end() ? dyn_cast<DeclStmt>(*next) : nullptr;
  bool found = false;
  for (const Decl *declaration :
       declarations ? llvm::to_vector(declarations->decls()) : SmallVector<Decl *>())
    if (const auto *variable = dyn_cast<VarDecl>(declaration);
        variable && variable->hasLocalStorage() && variable->getType()->isArrayType())
      found = (file.scratch_directives[variable] = &directive) != nullptr;
  if (!found)
    file.error(
        directive,
        "'scratch' must stand directly before the declaration of an array that is not static");
}

void list_statics(File &file) {
  for (const Decl *declaration : file.ast.getTranslationUnitDecl()->decls()) {
    const auto *variable = dyn_cast<VarDecl>(declaration);
    if (!variable || variable != variable->getMostRecentDecl() || variable->isInvalidDecl() ||
        is_scalar(variable->getType()) || !file.size_of(variable->getType()) ||
        variable->getTLSKind() != VarDecl::TLS_None ||
        variable->hasDefinition() == VarDecl::DeclarationOnly ||
        file.thread_private.count(variable->getName().str()))
      continue;
    // Naming an unused one would keep it, and hide the compiler's warning.
    if (variable->isUsed() || variable->isExternallyVisible())
      *APPEND(file.unit.statics) = keep(variable->getName().str());
  }
}

} // namespace kpar
