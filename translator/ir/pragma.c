/* A directive's clauses, and their text. */
#include "program.h"

#include <ctype.h>
#include <string.h>

struct node *clause_value(const struct pragma *pragma, enum clause_kind kind) {
  const struct clause *clause = find_clause(&pragma->syntax, kind);
  return clause ? clause_expression(pragma, clause->value) : NULL;
}

struct node *without_hints(const struct node *statement) {
  while (statement->kind == NODE_DIRECTIVE && is_hint(pragma_kind(statement->pragma)))
    statement = child(statement, 0);
  return (struct node *)statement;
}

static bool is_word_part(unsigned char c) { return isalnum(c) || strchr("_\"'", c) || c > 127; }
static bool is_operator(char c) { return strchr("+-*/&|<>=!", c) != NULL; }

/* Only where two tokens might otherwise read as one, since messages quote this text. */
bool needs_space(const struct word *word) {
  const char *before = word[-1].text;
  char last = before[strlen(before) - 1], next = word->text[0];
  bool exponent = isdigit((unsigned char)before[0]) && is_operator(next);
  return exponent || (is_word_part(last) && is_word_part(next)) ||
         (is_operator(last) && is_operator(next));
}

const char *words_text(const struct word *first, const struct word *last) {
  struct text text = {0};
  for (const struct word *word = first; word <= last; word++)
    text_add(&text, "%s%s", word > first && needs_space(word) ? " " : "", word->text);
  return text_string(&text);
}

const char *clause_text(const struct pragma *pragma, expression_id id) {
  if (!id) return "0";
  struct span span = pragma->syntax.expressions.items[id - 1];
  return words_text(&pragma->words.items[span.begin], &pragma->words.items[span.end - 1]);
}

const char *item_text(const struct pragma *pragma, const struct item *item) {
  const char *base = clause_text(pragma, item->base);
  if (!item->section) return base;
  return format("%s[%s:%s]", base, clause_text(pragma, item->first),
                clause_text(pragma, item->count));
}
