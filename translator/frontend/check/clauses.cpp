// What holds for the clauses of any directive: the types of their values, and where they may stand.
#include "rules.h"

namespace kpar {

static void expect_integer(const File &file, const Expr *value) {
  if (value && !value->getType()->isIntegerType())
    file.error(value, "expected an integer here, not " + quote(value->getType()));
}

static void expect_label(const File &file, const Directive &directive, expression_id id) {
  const Expr *value = directive.expression(id);
  QualType type = value->getType();
  bool is_text = !type->isCharType() && type->getPointeeOrArrayElementType()->isCharType();
  if (!is_text && !value->isNullPointerConstant(file.ast, Expr::NPC_NeverValueDependent))
    file.error(value, "'name' takes a string, such as name(\"" + directive.text(id) + "\")");
}

void check_clause_values(const File &file, const Directive &directive) {
  for (const Expr *value : directive.expressions)
    if (!is_pure(file, value))
      file.error(value, "plain cc ignores a clause, so it must have no side effects; compute "
                        "this value before the directive");
  EACH(clause, directive.syntax.clauses) {
    EACH(item, clause->items) {
      expect_integer(file, directive.expression(item->first));
      expect_integer(file, directive.expression(item->count));
    }
    if (clause->kind == CLAUSE_NAME)
      expect_label(file, directive, clause->value);
    else if (clause->kind != CLAUSE_REDUCE)
      expect_integer(file, directive.expression(clause->value));
  }
}

void check_clause_levels(const File &file, const Nest &nest) {
  const Directive &directive = nest.directive;
  if (const struct clause *clause = directive.find(CLAUSE_ON); clause && nest.outer)
    file.error(directive.at(*clause), "'on' belongs on the outermost kernel; move it there");
  if (const struct clause *clause = directive.find(CLAUSE_NOWAIT);
      clause && !nest.kernel().is_team())
    file.error(directive.at(*clause), "'nowait' is for a loop inside a team; a kernel does not "
                                      "wait unless it must, so remove it");
}

// A clause is no code of the file, so its loads cannot be sites, as those of a loop's header are.
string text_at_launch(const File &file, const Directive &directive, expression_id id,
                      bool is_place) {
  vector<const Expr *> loads = memory_loads(file, directive.expression(id));
  llvm::erase_if(loads, [&](const Expr *load) {
    return !load->getType()->isIntegerType() ||
           (is_place && load == bare(directive.expression(id)));
  });
  return directive.text(id, loads, [](const string &load) {
    return "__extension__({ *(__typeof__(&(" + load + ")))kpar_readable(&(" + load + "), sizeof(" +
           load + ")); })";
  });
}

} // namespace kpar
