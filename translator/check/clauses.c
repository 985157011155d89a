/* What holds for the clauses of any directive: the types of their values, and where they may stand.
 */
#include "rules.h"

static void expect_integer(struct unit *unit, const struct node *value) {
  if (value && !is_integer(value->type))
    error_at(unit, offset_of(value), "expected an integer here, not '%s'", value->type->spelling);
}

static void expect_label(struct unit *unit, const struct pragma *pragma, expression_id id) {
  const struct node *value = clause_expression(pragma, id);
  if (!(is_pointer(value->type) && value->type->element->is_char) && !is_null_pointer(value))
    error_at(unit, offset_of(value), "'name' takes a string, such as name(\"%s\")",
             clause_text(pragma, id));
}

void check_clause_values(struct unit *unit, const struct pragma *pragma) {
  for (expression_id id = 1; id <= pragma->syntax.expressions.count; id++)
    if (!is_pure(unit, clause_expression(pragma, id)))
      error_at(unit, offset_of(clause_expression(pragma, id)),
               "plain cc ignores a clause, so it must have no side effects; compute this value "
               "before the directive");
  EACH (clause, pragma->syntax.clauses) {
    EACH (item, clause->items) {
      expect_integer(unit, clause_expression(pragma, item->first));
      expect_integer(unit, clause_expression(pragma, item->count));
    }
    if (clause->kind == CLAUSE_NAME)
      expect_label(unit, pragma, clause->value);
    else if (clause->kind != CLAUSE_REDUCE)
      expect_integer(unit, clause_expression(pragma, clause->value));
  }
}

void check_clause_levels(const struct nest *nest) {
  const struct pragma *pragma = nest->pragma;
  const struct clause *on = find_clause(&pragma->syntax, CLAUSE_ON);
  const struct clause *nowait = find_clause(&pragma->syntax, CLAUSE_NOWAIT);
  if (on && nest->outer)
    error_at(nest->unit, pragma->words.items[on->token].offset,
             "'on' belongs on the outermost kernel; move it there");
  if (nowait && !is_team(kernel_of(nest)))
    error_at(nest->unit, pragma->words.items[nowait->token].offset,
             "'nowait' is for a loop inside a team; a kernel does not wait unless it must, so "
             "remove it");
}

void check_scratch(struct unit *unit, const struct pragma *pragma) {
  const struct node *level = clause_value(pragma, CLAUSE_LEVEL);
  const struct node *next = child(pragma->node->parent, pragma->node->slot + 1);
  bool has_array = false;
  if (level && !has_value(level, 0) && !has_value(level, 1))
    error_at(unit, offset_of(level), "'level' takes 0, for shared memory, or 1, for global memory");
  if (is_kind(next, NODE_DECLARATIONS))
    EACH_CHILD (declared, next) {
      if (!is_local(declared->variable) || !is_array(declared->variable->type)) continue;
      declared->variable->scratch = pragma;
      has_array = true;
    }
  if (!has_array)
    error_at(unit, pragma->offset,
             "'scratch' must stand directly before the declaration of an array that is not static");
}
