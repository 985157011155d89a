/* Splits a preprocessed file into its declarations, and finds the names that each declares. */
#include "declarations.h"

#include "tokens.h"

#include <ctype.h>
#include <string.h>

static bool is_name_part(char c) {
  return isalnum((unsigned char)c) || c == '_' || c == '$' || (unsigned char)c > 127;
}

/* Operators come a character at a time, but for `->`. */
static size_t token_length(const char *at) {
  size_t length = 0;
  if (*at == '"' || *at == '\'') {
    for (length = 1; at[length] && at[length] != *at && at[length] != '\n'; length++)
      length += at[length] == '\\' && at[length + 1];
    return length + (at[length] == *at);
  }
  while (is_name_part(at[length])) length++;
  return length ? length : strncmp(at, "->", 2) == 0 ? 2U : 1U;
}

static bool is_listed(const char *words, const char *token) {
  size_t length = strlen(token);
  for (const char *at = strstr(words, token); at && length; at = strstr(at + 1, token))
    if (at[-1] == ' ' && at[length] == ' ') return true;
  return false;
}

static const char *text_at(const struct declaration *declaration, size_t at) {
  return at < declaration->tokens.count ? declaration->tokens.items[at].text : "";
}

/* A word whose parentheses declare nothing. */
static bool is_annotation(const char *token) {
  return is_listed(" __attribute__ __attribute asm __asm __asm__ _Alignas alignas typeof __typeof "
                   "__typeof__ _Static_assert static_assert _Atomic ",
                   token);
}

static size_t after_brackets(const struct declaration *declaration, size_t at) {
  int depth = 0;
  do {
    const char *token = text_at(declaration, at++);
    depth += is_one_of(token, "([{") - is_one_of(token, ")]}");
  } while (depth > 0 && at < declaration->tokens.count);
  return at;
}

static size_t after_annotations(const struct declaration *declaration, size_t at) {
  while (is_annotation(text_at(declaration, at)) && is_one_of(text_at(declaration, at + 1), "("))
    at = after_brackets(declaration, at + 1);
  return at;
}

static bool is_tag_keyword(const char *token) { return is_listed(" struct union enum ", token); }
static const char *tag_name(const char *token) { return intern(format("struct %s", token)); }

const char *name_used_at(const struct declaration *declaration, size_t at) {
  const char *token = text_at(declaration, at), *before = text_at(declaration, at - 1);
  if (!is_identifier(token) || is_listed(" . -> ", before)) return NULL;
  return is_tag_keyword(before) ? tag_name(token) : token;
}

/* Takes `struct tag {...}` or the like, with the tags and constants that it defines. */
static size_t read_tag(struct declaration *declaration, size_t at) {
  bool is_enum = strcmp(text_at(declaration, at), "enum") == 0;
  at = after_annotations(declaration, at + 1);
  const char *tag = is_identifier(text_at(declaration, at)) ? text_at(declaration, at++) : NULL;
  if (!is_one_of(text_at(declaration, at), "{")) return at;
  if (tag) *APPEND(declaration->names) = tag_name(tag);
  size_t end = after_brackets(declaration, at);
  for (at++; at < end;) {
    const char *token = text_at(declaration, at);
    if (is_enum && is_identifier(token) && is_one_of(text_at(declaration, at - 1), "{,"))
      *APPEND(declaration->names) = token;
    at = is_tag_keyword(token) ? read_tag(declaration, at) : after_brackets(declaration, at);
  }
  return end;
}

/* A name stands before what ends a declarator's core. `T (*p)` begins one instead. */
static bool is_declared_at(const struct declaration *declaration, size_t at) {
  const char *token = text_at(declaration, at), *next = text_at(declaration, at + 1);
  if (!is_identifier(token) ||
      is_listed(" void char short int long float double signed unsigned _Bool _Complex const "
                "volatile restrict __restrict static extern inline __inline __inline__ typedef "
                "__extension__ _Noreturn ",
                token))
    return false;
  if (is_one_of(next, "(")) return !is_one_of(text_at(declaration, at + 2), "*");
  if (is_annotation(next)) next = text_at(declaration, after_annotations(declaration, at + 1));
  return is_one_of(next, "[,;=)");
}

static void read_names(struct declaration *declaration) {
  bool is_typedef = false, has_declarator = false;
  size_t count = declaration->body ? declaration->body : declaration->tokens.count;
  for (size_t at = 0; (at = after_annotations(declaration, at)) < count;) {
    const char *token = text_at(declaration, at);
    is_typedef |= strcmp(token, "typedef") == 0;
    declaration->is_static |= strcmp(token, "static") == 0;
    declaration->is_extern |= strcmp(token, "extern") == 0;
    if (is_declared_at(declaration, at)) {
      *APPEND(declaration->names) = token;
      declaration->is_function |= is_one_of(text_at(declaration, at + 1), "(");
      has_declarator = true;
    }
    if (is_tag_keyword(token))
      at = read_tag(declaration, at);
    else if (is_one_of(token, "="))
      while (at < count && !is_one_of(text_at(declaration, at), ",;"))
        at = after_brackets(declaration, at);
    else if (is_one_of(token, "(") && is_one_of(text_at(declaration, at + 1), "*"))
      at++;
    else
      at = after_brackets(declaration, at);
  }
  declaration->is_type = is_typedef || !has_declarator;
}

/* Whether the last token, a brace at file scope, opens a function's body. */
static bool opens_body(const struct declaration *declaration) {
  bool follows_parameters = declaration->tokens.count == 1;
  for (size_t at = 0; (at = after_annotations(declaration, at)) + 1 < declaration->tokens.count;
       at = after_brackets(declaration, at)) {
    if (is_one_of(text_at(declaration, at), "=")) return false;
    follows_parameters = is_one_of(text_at(declaration, at), "()");
  }
  return follows_parameters;
}

static void finish(struct file_scope *scope, struct declaration *declaration) {
  read_names(declaration);
  EACH (name, declaration->names) {
    void **list = map_place2(&scope->by_name, *name, NULL);
    if (!*list) *list = NEW(declaration_list);
    *APPEND(*(declaration_list *)*list) = declaration;
  }
}

struct file_scope read_file_scope(struct source source) {
  struct file_scope scope = {.source = source};
  struct declaration *open = NEW(struct declaration);
  int depth = 0;
  bool has_body = false;
  EACH (line, source.lines)
    for (size_t at = line->range.begin, length; line->kind == LINE_CODE && at < line->range.end;
         at += length) {
      length = token_length(source.text + at);
      if (isspace((unsigned char)source.text[at])) continue;
      const char *token = intern(copy_string(source.text + at, length));
      *APPEND(open->tokens) = (struct token){token, at};
      if (!depth && is_one_of(token, "{") && (has_body = opens_body(open)))
        open->body = open->tokens.count - 1;
      depth += is_one_of(token, "([{") - is_one_of(token, ")]}");
      if (depth || !is_one_of(token, has_body ? "}" : ";")) continue;
      finish(&scope, open);
      open = NEW(struct declaration);
      has_body = false;
    }
  return scope;
}

declaration_list declarations_of(const struct file_scope *scope, const char *name) {
  const declaration_list *list = map_get(&scope->by_name, intern(name));
  return list ? *list : (declaration_list){0};
}

bool have_same_tokens(const struct declaration *a, const struct declaration *b) {
  for (size_t i = 0; i < a->tokens.count; i++)
    if (text_at(a, i) != text_at(b, i)) return false;
  return a->tokens.count == b->tokens.count;
}
