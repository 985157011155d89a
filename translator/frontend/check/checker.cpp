// Visits the directives from the outside in, and knows which may stand within which.
#include "checker.h"

#include "rules.h"
#include "semantics.h"

namespace kpar {

namespace {

const unsigned deepest_nest = 32;

class Checker {
public:
  Checker(File &file, Checked &checked) : file(file), checked(checked), hints(file) {}

  void run() {
    select_openmp(file);
    Attached attached = attach_directives(file);
    checked.exported = attached.exported;
    for (const FunctionDecl *function : attached.with_directives)
      visit(function, function->getBody(), {});
    for (const FunctionDecl *function : checked.exported)
      adopt(Callees(file, function->getBody()), function, false);
    for (const FunctionDecl *function : checked.exported) check_exported(file, function);
    check_device_semantics(file, checked);
    hints.add_sites(checked.nests);
  }

private:
  struct Context {
    Nest *nest = nullptr;
    const Nest *scan = nullptr; // whose `final` this would be
    bool in_expression = false;
  };

  File &file;
  Checked &checked;
  Hints hints;
  llvm::DenseSet<const Directive *> adopted;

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
      auto [known, is_new] = checked.understood.insert({function, true});
      if (is_new && !on_host) known->second = is_understood(function->getBody(), range);
      if (is_new && known->second) adopt_code(function->getBody());
      check_openmp_within(file, range, true, on_host);
      fine &= known->second;
    }
    return fine;
  }

  bool check_nest(Nest &nest) {
    check_clause_levels(file, nest);
    if (!read_loops(file, nest)) return false;
    nest.callees.emplace(file, nest.body, nest.directive.operators());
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
    const Liveness &liveness =
        checked.liveness.try_emplace(nest.function, file, nest.function).first->second;
    check_private_values(file, nest, liveness);
    check_sharing(file, nest, liveness);
    check_replaced_clauses(file, nest);
    check_other_names(file, nest);
    check_dependences(file, nest);
    if (file.report.errors() == errors) check_shared_space(file, nest);
    return true;
  }

  void visit_nest(const FunctionDecl *function, const Directive &directive, Context context) {
    size_t errors = file.report.errors();
    Nest *outer = context.nest;
    if (outer && outer->level == deepest_nest)
      return file.error(directive, "parallel directives may nest " + to_string(deepest_nest) +
                                       " deep; remove the inner ones");
    if (!outer && !is_understood(directive.statement(), file.range(directive.carrier))) return;
    Nest &nest = checked.nests.emplace_back(Nest{directive, function, outer});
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
    if (!outer && file.report.errors() == errors) checked.kernels.push_back(&nest);
  }

  bool stands_in_braces(const FunctionDecl *function, const Stmt *node) const {
    const Stmt *parent = file.parents(function).getParent(node);
    return isa_and_nonnull<LabelStmt, SwitchCase>(parent) ? stands_in_braces(function, parent)
                                                          : isa_and_nonnull<CompoundStmt>(parent);
  }

  void visit_final(const FunctionDecl *function, const Directive &directive, const Nest *scan) {
    if (!scan)
      return file.error(
          directive,
          "'final' belongs directly in the body of a parallel_scan, outside other directives");
    check_jumps_in(file, function, directive.statement(), "a 'final' statement");
    check_jumps_out(file, directive.statement(), false,
                    "a 'final' statement, which the other runs of the body skip");
    // On the host an inner scan stays the serial loop that it is.
    if (!scan->outer) file.add_site(SITE_FINAL, directive);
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
    case DIRECTIVE_FINAL: return visit_final(function, directive, context.scan);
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
      check_clause_values(file, *directive);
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
};

} // namespace

Checked check_directives(File &file) {
  Checked checked;
  Checker(file, checked).run();
  return checked;
}

} // namespace kpar
