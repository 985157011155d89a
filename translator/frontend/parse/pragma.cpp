// A directive's clauses, and their text.
#include "pragma.h"

namespace kpar {

vector<const struct clause *> Directive::all(clause_kind kind) const {
  vector<const struct clause *> found;
  EACH(clause, syntax.clauses) {
    if (clause->kind == kind) found.push_back(clause);
  }
  return found;
}

vector<const struct item *> Directive::items(clause_kind kind) const {
  vector<const struct item *> found;
  for (const struct clause *clause : all(kind)) {
    EACH(item, clause->items) { found.push_back(item); }
  }
  return found;
}

vector<const Expr *> Directive::operators() const {
  vector<const Expr *> names;
  for (const struct clause *clause : all(CLAUSE_REDUCE))
    if (clause->function) names.push_back(expression(clause->function));
  return names;
}

const Expr *Directive::value(clause_kind kind) const {
  const struct clause *clause = find(kind);
  return clause ? expression(clause->value) : nullptr;
}

// Spaces only where two tokens might otherwise read as one, since messages quote this text.
string Directive::text(expression_id id) const {
  if (!id) return "0";
  auto is_word = [](char c) {
    return llvm::isAlnum(c) || c == '_' || c == '"' || c == '\'' || c < 0;
  };
  auto is_operator = [](char c) { return StringRef("+-*/&|<>=!").contains(c); };
  string text;
  struct span span = syntax.expressions.items[id - 1];
  for (size_t i = span.begin; i < span.end; i++) {
    const string &word = words[i].text;
    bool exponent = i > span.begin && llvm::isDigit(words[i - 1].text[0]) && is_operator(word[0]);
    if (!text.empty() && (exponent || (is_word(text.back()) && is_word(word[0])) ||
                          (is_operator(text.back()) && is_operator(word[0]))))
      text += ' ';
    text += word;
  }
  return text;
}

string Directive::text(const struct item &item) const {
  return item.section ? text(item.base) + "[" + text(item.first) + ":" + text(item.count) + "]"
                      : text(item.base);
}

} // namespace kpar
