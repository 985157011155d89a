/* Refuses the directives that stand where none can, so that the front end found no node for them.
 */
#include "language/near_miss.h"
#include "rules.h"

#include <ctype.h>
#include <string.h>

/* Clang's own error there is only that it expected an expression. */
static bool stands_before_declaration(const struct unit *unit, const struct pragma *pragma) {
  size_t next = line_at(unit, pragma->offset)->next_code;
  if (!governs_statement(pragma_kind(pragma)) || !isalpha((unsigned char)unit->source.text[next]))
    return false;
  EACH (error, unit->parse_errors)
    if (error->offset == next && (strcmp(error->text, "expected expression") == 0 ||
                                  strstr(error->text, "unexpected type name") == error->text))
      return true;
  return false;
}

static void report_unattached(struct unit *unit, const struct pragma *pragma) {
  /* Clang drops a statement whose first line it cannot read. */
  size_t next = line_at(unit, pragma->offset)->next_code;
  bool governs = governs_statement(pragma_kind(pragma));
  size_t end =
      governs && unit->source.text[next] != '}' ? line_at(unit, next)->range.end : pragma->line.end;
  if (function_at(unit, pragma->offset) &&
      report_parse_errors(unit, (struct range){pragma->line.begin, end}))
    return;
  error_at(unit, pragma->offset, "'%s' must stand %s", pragma->syntax.name,
           governs ? "before a statement in a function" : "among the statements of a function");
}

static void report_near_misses(struct unit *unit) {
  EACH (line, unit->source.lines) {
    const char *intended = line->words && !line->system ? intended_pragma(line->words) : NULL;
    if (intended)
      error_at(unit, line->range.end - strlen(line->words),
               "this pragma would be ignored; did you mean '#pragma %s'?", intended);
  }
}

void check_placement(struct unit *unit) {
  report_near_misses(unit);
  EACH (each, unit->pragmas) {
    struct pragma *pragma = *each;
    if (pragma->syntax.error || pragma->is_borrowed || pragma_kind(pragma) == DIRECTIVE_FUNCTION)
      continue;
    if (stands_before_declaration(unit, pragma)) {
      error_at(unit, pragma->offset, "'%s' must stand before a statement, not a declaration; %s",
               pragma->syntax.name,
               pragma_kind(pragma) == DIRECTIVE_DATA
                   ? "put braces round what it governs, or use 'enter data'"
                   : "declare the variable before the directive");
      if (pragma->node) pragma->node->kind = NODE_OTHER;
    } else if (!pragma->node) {
      report_unattached(unit, pragma);
    }
  }
}
