/* The Make rule that a compiler writes under -MD. */
#include "rule.h"

#include "files.h"

#include <ctype.h>
#include <string.h>

/* Where GCC breaks its lines. */
enum { RULE_WIDTH = 72 };

/* Returns the end of the name. */
static const char *take_name(Rule *rule, const char *start) {
  Text path = {0};
  const char *at = start;
  for (; *at && !isspace((unsigned char)*at); at++) {
    if (starts_with(at, "\\ ") || starts_with(at, "\\#") || starts_with(at, "$$")) at++;
    text_append(&path, at, 1);
  }
  words_push(&rule->spellings, format("%.*s", (int)(at - start), start));
  words_push(&rule->paths, path.data);
  return at;
}

Rule read_rule(const char *path) {
  Text text = {0};
  const char *colon = read_file(path, &text) ? strstr(text.data, ": ") : NULL;
  if (!colon) return (Rule){0};
  Rule rule = {.targets = format("%.*s", (int)(colon - text.data), text.data)};
  for (const char *at = colon + 1; *at && *at != '\n';) {
    if (starts_with(at, "\\\n"))
      at += 2;
    else if (isspace((unsigned char)*at))
      at++;
    else
      at = take_name(&rule, at);
  }
  return rule;
}

bool is_system_header(const char *path) {
  return starts_with(path, "/usr/include/") || starts_with(path, "/usr/local/include/") ||
         (path[0] == '/' && (strstr(path, "/lib/gcc/") || strstr(path, "/lib/clang/")));
}

void write_user_rule(const char *path, Rule rule, bool with_empty_rules) {
  Text text = {0}, empty_rules = {0};
  text_add(&text, "%s:", rule.targets);
  size_t column = text.length;
  for (size_t i = 0; i < rule.paths.count; i++) {
    const char *name = rule.spellings.items[i];
    if (i && is_system_header(rule.paths.items[i])) continue;
    if (column + strlen(name) > RULE_WIDTH) {
      text_add(&text, " \\\n");
      column = 0;
    }
    text_add(&text, " %s", name);
    column += 1 + strlen(name);
    if (i && with_empty_rules) text_add(&empty_rules, "%s:\n", name);
  }
  text_add(&text, "\n%s", text_string(&empty_rules));
  write_file(path, text);
}
