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

// A space only where two tokens might otherwise read as one, since messages quote this text.
static bool needs_space(StringRef before, StringRef after) {
  auto is_word = [](char c) {
    return llvm::isAlnum(c) || c == '_' || c == '"' || c == '\'' || c < 0;
  };
  auto is_operator = [](char c) { return StringRef("+-*/&|<>=!").contains(c); };
  bool exponent = llvm::isDigit(before[0]) && is_operator(after[0]);
  return exponent || (is_word(before.back()) && is_word(after[0])) ||
         (is_operator(before.back()) && is_operator(after[0]));
}

string Directive::text(expression_id id, ArrayRef<const Expr *> parts,
                       llvm::function_ref<string(const string &)> wrap) const {
  if (!id) return "0";
  vector<string> open = {""}; // the whole, and the parts that have begun
  struct span span = syntax.expressions.items[id - 1];
  for (size_t i = span.begin; i < span.end; i++) {
    if (i > span.begin && needs_space(words[i - 1].text, words[i].text)) open.back() += ' ';
    for (const Expr *part : parts)
      if (part->getBeginLoc() == words[i].location) open.emplace_back();
    open.back() += words[i].text;
    for (const Expr *part : parts) {
      if (part->getEndLoc() != words[i].location) continue;
      string wrapped = wrap(open.back());
      open.pop_back();
      open.back() += wrapped;
    }
  }
  return open.back();
}

string Directive::text(expression_id id) const { return text(id, {}, nullptr); }

string Directive::text(const struct item &item) const {
  return item.section ? text(item.base) + "[" + text(item.first) + ":" + text(item.count) + "]"
                      : text(item.base);
}

} // namespace kpar
