/* Visits the directives from the outside in, and knows which may stand within which. */
#include "check.h"
#include "rules.h"

enum { DEEPEST_NEST = 32 };

struct checker {
  struct unit *unit;
  struct function *function;
  struct map adopted;    /* functions and directives */
  struct map unreadable; /* functions */
};

struct context {
  struct nest *nest;
  const struct nest *scan; /* whose `final` this would be */
  bool in_expression;
};

/* Clang's errors count only in code that a kernel runs. */
static bool is_understood(struct unit *unit, const struct node *code, struct range range) {
  if (report_parse_errors(unit, range)) return false;
  EACH_IN_TEXT (node, code) {
    if (!node->is_broken) continue;
    error_at(
        unit, offset_of(node),
        "this uses a declaration that Clang, which kpar parses with, does not accept; write it "
        "in standard C");
    return false;
  }
  return true;
}

static void adopt_code(struct checker *checker, const struct node *code) {
  adopt_vendor_hints(checker->unit, code);
  EACH_IN_TEXT (node, code)
    if (node->kind == NODE_DIRECTIVE && node->pragma->is_borrowed &&
        set_add(&checker->adopted, node->pragma))
      add_atomic(checker->unit, node->pragma);
}

/* A function that a kernel calls is read as a kernel's own code is. */
static bool adopt_function(struct checker *checker, const struct function *function, bool on_host) {
  if (set_add(&checker->adopted, function)) {
    if (on_host || is_understood(checker->unit, function->body, function->range))
      adopt_code(checker, function->body);
    else
      set_add(&checker->unreadable, function);
  }
  check_openmp_within(checker->unit, function->range, true, on_host);
  return !map_get(&checker->unreadable, function);
}

static bool adopt_callees(struct checker *checker, const struct callees *callees, bool on_host) {
  bool fine = true;
  EACH (function, callees->visible) fine &= adopt_function(checker, *function, on_host);
  return fine;
}

static bool read_body(struct checker *checker, struct nest *nest) {
  const struct pragma *pragma = nest->pragma;
  check_clause_levels(nest);
  if (!read_loops(nest)) return false;
  add_callees(&nest->callees, nest->body);
  EACH (clause, pragma->syntax.clauses)
    if (named_function(clause_expression(pragma, clause->function)))
      add_callees(&nest->callees, bare(clause_expression(pragma, clause->function)));
  if (nest->outer) return true;
  check_openmp_round(nest);
  check_openmp_within(nest->unit, nest->range, false, runs_on_host(nest));
  adopt_code(checker, governed(pragma));
  return adopt_callees(checker, &nest->callees, runs_on_host(nest));
}

static void check_nest(struct nest *nest) {
  struct unit *unit = nest->unit;
  const char *what = nest->loops.count ? "a parallel loop" : "a team block";
  check_jumps_out(unit, nest->body, nest->loops.count, what);
  check_jumps_in(unit, nest->function, nest->body, what);
  size_t errors = unit->report.errors;
  read_privates(nest);
  bool private_errors = unit->report.errors > errors, has_targets = read_targets(nest);
  nest->analysis = analyse_nest(nest);
  nest->analysis->may_lock |= runs_on_host(nest) && unit->options.openmp;
  size_t before_bounds = unit->report.errors;
  check_bounds(nest);
  /* The later checks would only report those faults again, in other words. */
  bool repeats = private_errors || unit->report.errors > before_bounds;
  if (has_targets) check_targets(nest);
  if (!has_targets || repeats) return;
  check_private_values(nest);
  check_sharing(nest);
  check_replaced_clauses(nest);
  check_private_names(nest);
  if (!nest->outer && unit->report.errors == errors) check_private_leftovers(nest);
  bool was_in_order = nest->in_order;
  if (!nest->outer) check_library_state(nest);
  if (!nest->outer) check_unseen_calls(nest);
  if (unit->report.errors == errors && nest->in_order == was_in_order) check_races(nest);
}

static struct nest *new_nest(struct checker *checker, const struct pragma *pragma,
                             struct context context) {
  struct nest *nest = NEW(struct nest), *outer = context.nest;
  *nest = (struct nest){.unit = checker->unit,
                        .pragma = pragma,
                        .function = checker->function,
                        .outer = outer,
                        .offset = pragma->offset,
                        .nowait = find_clause(&pragma->syntax, CLAUSE_NOWAIT) != NULL};
  if (pragma_kind(pragma) == DIRECTIVE_SCAN) nest->pattern = KPAR_PATTERN_SCAN;
  ((struct pragma *)pragma)->nest = nest;
  if (!outer) return nest;
  *APPEND(outer->inner) = nest;
  nest->level = outer->level + 1;
  nest->in_order = outer->in_order;
  nest->serial = outer->serial || is_scan(outer) || !is_team(kernel_of(nest)) || is_team(nest) ||
                 nest->level > 2 || context.in_expression;
  return nest;
}

static void visit(struct checker *checker, const struct node *node, struct context context);

static void visit_nest(struct checker *checker, const struct pragma *pragma,
                       struct context context) {
  struct unit *unit = checker->unit;
  size_t errors = unit->report.errors;
  if (context.nest && context.nest->level == DEEPEST_NEST) {
    error_at(unit, pragma->offset, "parallel directives may nest %d deep; remove the inner ones",
             DEEPEST_NEST);
    return;
  }
  if (!context.nest && !is_understood(unit, governed(pragma), pragma->node->range)) return;
  struct nest *nest = new_nest(checker, pragma, context);
  if (!read_body(checker, nest)) return;
  check_nest(nest);
  for (const struct node *node = governed(pragma);
       node != nest->body && node->kind == NODE_DIRECTIVE; node = child(node, 0))
    add_hint(unit, node->pragma);
  visit(checker, nest->body, (struct context){nest, is_scan(nest) ? nest : NULL, false});
  if (context.nest || unit->report.errors > errors) return;
  EACH_NEST (each, nest)
    if (is_scan(each)) check_scan(each);
  if (unit->report.errors == errors) *APPEND(unit->nests) = nest;
}

static bool stands_in_braces(const struct node *node) {
  do node = node->parent;
  while (is_kind(node, NODE_LABEL) || is_kind(node, NODE_CASE));
  return is_kind(node, NODE_BLOCK) || is_kind(node, NODE_SEQUENCE);
}

static void visit_final(struct checker *checker, const struct pragma *pragma,
                        const struct nest *scan) {
  struct unit *unit = checker->unit;
  if (!scan) {
    error_at(unit, pragma->offset,
             "'final' belongs directly in the body of a parallel_scan, outside other directives");
    return;
  }
  check_jumps_in(unit, checker->function, governed(pragma), "a 'final' statement");
  check_jumps_out(unit, governed(pragma), false,
                  "a 'final' statement, which the other runs of the body skip");
  /* On the host an inner scan stays the serial loop that it is. */
  if (!scan->outer) add_directive_site(unit, SITE_FINAL, pragma);
}

/* What is wrong with where it stands, or null. */
static const char *misplacement(const struct pragma *pragma, const struct nest *nest) {
  enum directive_kind kind = pragma_kind(pragma);
  if (!governs_statement(kind) && !stands_in_braces(pragma->node))
    return "governs no statement, so plain cc would read this differently; put braces round it and "
           "what follows";
  if (kind == DIRECTIVE_BARRIER)
    return nest && is_team(nest) ? NULL
                                 : "belongs in the body of a team, outside its parallel loops";
  if (kind == DIRECTIVE_SCRATCH) return nest ? NULL : "belongs inside a kernel";
  bool moves_data = kind == DIRECTIVE_DATA || kind >= DIRECTIVE_ENTER;
  return moves_data && nest ? "cannot stand inside a kernel; move it before or after" : NULL;
}

static void visit_other(struct checker *checker, const struct pragma *pragma,
                        struct context context) {
  struct unit *unit = checker->unit;
  enum directive_kind kind = pragma_kind(pragma);
  const char *problem = misplacement(pragma, context.nest);
  if (problem)
    error_at(unit, pragma->offset, "'%s' %s", pragma->syntax.name, problem);
  else if (is_hint(kind))
    add_hint(unit, pragma);
  else if (kind == DIRECTIVE_FINAL)
    visit_final(checker, pragma, context.scan);
  else if (kind == DIRECTIVE_SCRATCH)
    check_scratch(unit, pragma);
  else if (kind == DIRECTIVE_DATA || kind >= DIRECTIVE_ENTER)
    add_data(unit, checker->function, pragma);
  else if (kind == DIRECTIVE_ATOMIC && is_understood(unit, governed(pragma), pragma->node->range))
    add_atomic(unit, pragma);
}

static void visit(struct checker *checker, const struct node *node, struct context context) {
  if (!node) return;
  if (node->kind == NODE_DIRECTIVE && !node->pragma->is_borrowed) {
    check_clause_values(checker->unit, node->pragma);
    if (is_parallel(pragma_kind(node->pragma))) {
      visit_nest(checker, node->pragma, context);
      return;
    }
    visit_other(checker, node->pragma, context);
    if (pragma_kind(node->pragma) == DIRECTIVE_FINAL) context.scan = NULL;
  }
  context.in_expression |= node->type != NULL;
  /* Outside kernels, the host compiler still sees what cannot run. */
  EACH (part, node->children)
    if (*part && !((*part)->is_dead && context.nest) &&
        !(node->kind == NODE_DIRECTIVE && (*part)->slot))
      visit(checker, *part, context);
}

void check_directives(struct unit *unit) {
  struct checker checker = {.unit = unit};
  select_openmp(unit);
  check_placement(unit);
  EACH (function, unit->functions) {
    checker.function = *function;
    if ((*function)->has_directives) visit(&checker, (*function)->body, (struct context){0});
  }
  EACH (function, unit->functions) {
    if (!(*function)->is_exported) continue;
    struct exported_function exported = {.function = *function};
    add_callees(&exported.callees, (*function)->body);
    bool fine = adopt_callees(&checker, &exported.callees, false);
    fine &= adopt_function(&checker, *function, false);
    check_exported(unit, &exported);
    if (fine && unit->options.cuda) *APPEND(unit->exported) = exported;
  }
}
