// The passes of the front end, in order: find the directives, check them, then fill the model.
#include "describe/kernels.h"
#include "check/sites.h"

#include <llvm/Support/xxhash.h>

namespace kpar {
namespace {

const unsigned deepest_nest = 32;

void split_condition(const Expr *condition, vector<const Expr *> &parts) {
  if (const auto *pair = dyn_cast<BinaryOperator>(condition->IgnoreImpCasts())) {
    split_condition(pair->getLHS(), parts);
    split_condition(pair->getRHS(), parts);
  } else if (const auto *cast = dyn_cast<CStyleCastExpr>(condition)) {
    parts.push_back(cast->getSubExpr());
  }
}

class Translator {
public:
  explicit Translator(File &file) : file(file), device(file), hints(file) {}

  void run() {
    select_openmp(file);
    attach_directives();
    for (const FunctionDecl *function : with_directives) visit(function, function->getBody(), {});
    for (const FunctionDecl *function : exported)
      adopt(Callees(file, function->getBody()), function, false);
    hints.add_sites(nests);
    describe();
    list_statics(file);
    file.add_replacement_sites();
  }

private:
  struct Context {
    Nest *nest = nullptr;
    const Nest *scan = nullptr; // whose `final` this would be
    bool in_expression = false;
  };

  File &file;
  DeviceFile device;
  Hints hints;
  llvm::SetVector<const FunctionDecl *> with_directives, exported;
  std::map<const FunctionDecl *, std::optional<Liveness>> liveness;
  std::deque<Nest> nests;
  llvm::SetVector<const Nest *> sound; // kernels in which no check failed
  llvm::DenseSet<const Directive *> adopted;
  llvm::DenseMap<const FunctionDecl *, bool> understood;

  Liveness &liveness_of(const FunctionDecl *function) {
    std::optional<Liveness> &known = liveness[function];
    return known ? *known : known.emplace(file, function);
  }

  // Finding the directives.

  void attach_in(const FunctionDecl *function, const std::map<size_t, Directive *> &by_line) {
    walk_text(file, function->getBody(), [&](const Stmt *node) {
      const auto *carrier = dyn_cast<IfStmt>(node);
      auto found =
          carrier ? by_line.find(source_line(&file.unit.source, file.offset(carrier))->range.begin)
                  : by_line.end();
      if (found == by_line.end() || !carrier->getElse() || found->second->carrier) return;
      Directive &directive = *found->second;
      split_condition(carrier->getCond(), directive.expressions);
      if (directive.expressions.size() != directive.syntax.expressions.count ||
          carrier->getCond()->containsErrors())
        return;
      directive.carrier = carrier;
      file.carriers[carrier] = &directive;
      with_directives.insert(function);
    });
  }

  void mark_exported(const Directive &directive,
                     const std::map<size_t, const FunctionDecl *> &functions) {
    size_t next = source_line(&file.unit.source, directive.offset)->next_code;
    auto found = functions.lower_bound(next);
    const FunctionDecl *function = found == functions.end() ? nullptr : found->second;
    if (!function ||
        StringRef(source_code(&file.unit.source, {next, found->first})).find_first_of(";{}") !=
            StringRef::npos)
      return file.error(directive,
                        "'function' must stand directly before a function, outside any other");
    function = function->getDefinition();
    if (function && function->isExternallyVisible() &&
        (!function->isInlined() || function->isInlineDefinitionExternallyVisible()))
      exported.insert(function);
  }

  void report_unattached(const Directive &directive, bool in_function) const {
    if (in_function && file.report_parse_errors(directive.line)) return;
    size_t next = source_line(&file.unit.source, directive.offset)->next_code;
    if (in_function && !StringRef(file.unit.source.text + next).starts_with("}") &&
        file.report_parse_errors(
            {directive.line.begin, source_line(&file.unit.source, next)->range.end}) &&
        directive.kind() != DIRECTIVE_DATA)
      file.error(directive, directive.name() + " must stand before a statement, not a declaration");
    else
      file.error(directive,
                 directive.name() + (governs_statement(directive.kind())
                                         ? " must stand before a statement in a function"
                                         : " must stand among the statements of a function"));
  }

  void attach_directives() {
    std::map<size_t, Directive *> by_line;
    std::map<size_t, const FunctionDecl *> functions;
    llvm::DenseSet<const Directive *> in_functions;
    for (Directive &directive : file.directives)
      if (!directive.syntax.error && directive.kind() != DIRECTIVE_FUNCTION)
        by_line[directive.line.begin] = &directive;
    for (const Decl *declaration : file.ast.getTranslationUnitDecl()->decls()) {
      const auto *function = dyn_cast<FunctionDecl>(declaration);
      if (!function || function->isImplicit()) continue;
      functions[file.offset(function->getBeginLoc())] = function;
      if (!function->doesThisDeclarationHaveABody() || !function->getBody()) continue;
      struct range body = file.range(function->getBody());
      auto first = by_line.lower_bound(body.begin), last = by_line.lower_bound(body.end);
      for (auto it = first; it != last; ++it) in_functions.insert(it->second);
      if (first != last) attach_in(function, by_line);
    }
    for (const Directive &directive : file.directives) {
      if (directive.syntax.error || directive.borrowed) continue;
      if (directive.kind() == DIRECTIVE_FUNCTION)
        mark_exported(directive, functions);
      else if (!directive.carrier)
        report_unattached(directive, in_functions.count(&directive));
    }
  }

  // Checking them.

  // Clang's errors count only in code that a kernel runs.
  bool is_understood(const Stmt *code, struct range range) const {
    if (file.report_parse_errors(range)) return false;
    const Stmt *broken = nullptr;
    walk_text(file, code, [&](const Stmt *node) {
      const auto *declarations = dyn_cast<DeclStmt>(node);
      if (isa<RecoveryExpr>(node) ||
          (declarations &&
           llvm::any_of(declarations->decls(), [](Decl *d) { return d->isInvalidDecl(); })))
        broken = node;
    });
    if (broken)
      file.error(broken, "this uses a declaration that Clang, which kpar parses with, does not "
                         "accept; write it in standard C");
    return !broken;
  }

  void adopt_code(const Stmt *code) {
    hints.adopt_vendors(code);
    walk_text(file, code, [&](const Stmt *node) {
      const Directive *directive = file.directive(node);
      if (directive && directive->borrowed && adopted.insert(directive).second)
        add_atomic(file, *directive);
    });
  }

  // Functions that a kernel calls are read as a kernel's own code is.
  bool adopt(const Callees &callees, const FunctionDecl *first, bool on_host) {
    vector<const FunctionDecl *> functions = callees.functions();
    if (first) functions.push_back(first);
    bool fine = true;
    for (const FunctionDecl *function : functions) {
      struct range range = file.range(function->getSourceRange());
      if (!understood.count(function)) {
        understood[function] = on_host || is_understood(function->getBody(), range);
        if (understood[function]) adopt_code(function->getBody());
      }
      check_openmp_within(file, range, true, on_host);
      fine &= understood[function];
    }
    return fine;
  }

  void check_clause_values(const Directive &directive) const {
    for (const Expr *value : directive.expressions)
      if (!is_pure(file, value))
        file.error(value, "plain cc ignores a clause, so it must have no side effects; compute "
                          "this value before the directive");
    auto expect_integer = [&](const Expr *value) {
      if (value && !value->getType()->isIntegerType())
        file.error(value, "expected an integer here, not " + quote(value->getType().getAsString()));
    };
    EACH(clause, directive.syntax.clauses) {
      const Expr *value = directive.expression(clause->value);
      EACH(item, clause->items) {
        expect_integer(directive.expression(item->first)),
            expect_integer(directive.expression(item->count));
      }
      if (clause->kind != CLAUSE_NAME && clause->kind != CLAUSE_REDUCE) expect_integer(value);
      QualType text = clause->kind == CLAUSE_NAME
                          ? QualType(value->getType()->getPointeeOrArrayElementType(), 0)
                          : file.ast.CharTy;
      if (!(text->isCharType() && text != (value ? value->getType() : QualType())) &&
          !value->isNullPointerConstant(file.ast, Expr::NPC_NeverValueDependent))
        file.error(value, "'name' takes a string, such as name(\"" + directive.text(clause->value) +
                              "\")");
    }
  }

  void check_placement(const Nest &nest) const {
    const Directive &directive = nest.directive;
    if (const struct clause *clause = directive.find(CLAUSE_ON); clause && nest.outer)
      file.error(directive.at(*clause), "'on' belongs on the outermost kernel; move it there");
    if (const struct clause *clause = directive.find(CLAUSE_NOWAIT);
        clause && !nest.kernel().is_team())
      file.error(directive.at(*clause), "'nowait' is for a loop inside a team; a kernel does not "
                                        "wait unless it must, so remove it");
  }

  bool check_nest(Nest &nest) {
    check_placement(nest);
    if (!read_loops(file, nest)) return false;
    vector<const Expr *> operators;
    for (const struct clause *clause : nest.directive.all(CLAUSE_REDUCE))
      if (clause->function) operators.push_back(nest.directive.expression(clause->function));
    nest.callees.emplace(file, nest.body, operators);
    if (!nest.outer) {
      check_openmp_round(file, nest);
      check_openmp_within(file, nest.range, false, nest.on_host());
      adopt_code(nest.directive.statement());
      if (!adopt(*nest.callees, nullptr, nest.on_host())) return false;
    }
    string what = nest.headers.empty() ? "a team block" : "a parallel loop";
    check_jumps_out(file, nest.body, !nest.headers.empty(), what);
    check_jumps_in(file, nest.function, nest.body, what);
    nest.uses = uses_in(file, nest.body);
    size_t errors = file.report.errors();
    read_privates(file, nest);
    check_bounds(file, nest);
    // The later checks would only report those faults again, in other words.
    bool repeats = file.report.errors() > errors;
    if (!read_targets(file, nest) || repeats) return true;
    check_sharing(file, nest, liveness_of(nest.function));
    check_replaced_clauses(file, nest);
    check_dependences(file, nest);
    return true;
  }

  void visit_nest(const FunctionDecl *function, const Directive &directive, Context context) {
    size_t errors = file.report.errors();
    Nest *outer = context.nest;
    if (outer && outer->level == deepest_nest)
      return file.error(directive, "parallel directives may nest " + to_string(deepest_nest) +
                                       " deep; remove the inner ones");
    if (!outer && !is_understood(directive.statement(), file.range(directive.carrier))) return;
    Nest &nest = nests.emplace_back(Nest{directive, function, outer});
    if (outer) {
      outer->inner.push_back(&nest);
      nest.level = outer->level + 1;
      nest.serial = outer->serial || outer->is_scan() || !nest.kernel().is_team() ||
                    nest.is_team() || nest.level > 2 || context.in_expression;
    }
    if (!check_nest(nest)) return;
    for (const Stmt *node = directive.statement(); node != nest.body && file.directive(node);
         node = file.directive(node)->statement())
      hints.add(*file.directive(node));
    visit(function, nest.body, {&nest, nest.is_scan() ? &nest : nullptr, false});
    if (!outer && file.report.errors() == errors) sound.insert(&nest);
  }

  bool stands_in_braces(const FunctionDecl *function, const Stmt *node) const {
    const Stmt *parent = file.parents(function).getParent(node);
    return isa_and_nonnull<LabelStmt, SwitchCase>(parent) ? stands_in_braces(function, parent)
                                                          : isa_and_nonnull<CompoundStmt>(parent);
  }

  void visit_other(const FunctionDecl *function, const Directive &directive,
                   const Context &context) {
    const Nest *nest = context.nest;
    if (is_hint(directive.kind())) return hints.add(directive);
    if (!governs_statement(directive.kind()) && !stands_in_braces(function, directive.carrier))
      return file.error(directive, directive.name() +
                                       " governs no statement, so plain cc would read this "
                                       "differently; put braces round it and what follows");
    switch (directive.kind()) {
    case DIRECTIVE_ATOMIC:
      if (is_understood(directive.statement(), file.range(directive.carrier)))
        add_atomic(file, directive);
      return;
    case DIRECTIVE_FINAL:
      if (!context.scan)
        return file.error(
            directive,
            "'final' belongs directly in the body of a parallel_scan, outside other directives");
      check_jumps_in(file, function, directive.statement(), "a 'final' statement");
      check_jumps_out(file, directive.statement(), false,
                      "a 'final' statement, which the other runs of the body skip");
      // On the host an inner scan stays the serial loop that it is.
      if (!context.scan->outer) add_final(file, directive);
      return;
    case DIRECTIVE_BARRIER:
      if (!nest || !nest->is_team())
        file.error(directive,
                   "'barrier' belongs in the body of a team, outside its parallel loops");
      return;
    case DIRECTIVE_SCRATCH:
      if (!nest) return file.error(directive, "'scratch' belongs inside a kernel");
      return add_scratch(file, function, directive);
    default:
      if (nest)
        return file.error(directive, directive.name() +
                                         " cannot stand inside a kernel; move it before or after");
      add_data(file, function, directive);
    }
  }

  void visit(const FunctionDecl *function, const Stmt *node, Context context) {
    const Directive *directive = file.directive(node);
    if (directive && !directive->borrowed) {
      check_clause_values(*directive);
      if (is_parallel(directive->kind())) return visit_nest(function, *directive, context);
      visit_other(function, *directive, context);
      if (directive->kind() == DIRECTIVE_FINAL) context.scan = nullptr;
    }
    context.in_expression |= isa<Expr>(node);
    // Outside kernels, the host compiler still sees what cannot run.
    Statements children = directive      ? Statements{directive->statement()}
                          : context.nest ? live_children(file, node)
                                         : Statements(node->child_begin(), node->child_end());
    for (const Stmt *child : children)
      if (child) visit(function, child, context);
  }

  // Filling the model.

  void prepare_linking() {
    auto calls_out = [](const Nest *nest) {
      return !nest->on_host() && !nest->callees->external.empty();
    };
    file.unit.relocatable =
        file.options.cuda && (!exported.empty() || llvm::any_of(sound, calls_out));
    if (!file.unit.relocatable) return;
    device.exported.insert(exported.begin(), exported.end());
    device.suffix =
        "_" +
        llvm::utohexstr(
            llvm::xxh3_64bits(source_code(&file.unit.source, {0, file.unit.source.size})) >> 24);
  }

  void describe() {
    prepare_linking();
    find_addressed_constants(file);
    for (const FunctionDecl *function : exported) check_exported(file, function);
    for (const Nest *nest : sound)
      describe_kernel(file, device, *nest, liveness_of(nest->function));
    for (const FunctionDecl *function : exported)
      if (file.options.cuda && understood[function]) describe_function(file, device, function);
    if (file.unit.has_device_code) device.types.add_layouts(file.unit.layouts, nullptr);
    file.unit.device_declarations = keep(device.types.text + device.declarations);
    file.unit.device_functions = keep(device.functions);
  }
};

} // namespace

void translate(File &file) { Translator(file).run(); }

} // namespace kpar
