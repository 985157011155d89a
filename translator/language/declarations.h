/* The declarations at file scope of a preprocessed file, as far as their tokens tell. This is a
 * guess, so whatever is built from it must be parsed. */
#ifndef KPAR_LANGUAGE_DECLARATIONS_H
#define KPAR_LANGUAGE_DECLARATIONS_H

#include "source.h"
#include "support/map.h"

struct token {
  const char *text; /* interned */
  size_t offset;
};

struct declaration {
  LIST(struct token) tokens;
  LIST(const char *) names; /* interned; a tag is "struct NAME", whatever its keyword */
  bool is_type;             /* a typedef, or it declares only tags and constants */
  bool is_static, is_extern;
  bool is_function;
  size_t body; /* of a function's definition: the number of its brace; else 0 */
};
typedef LIST(struct declaration *) declaration_list;

struct file_scope {
  struct source source;
  struct map by_name; /* lists */
};

struct file_scope read_file_scope(struct source source);
declaration_list declarations_of(const struct file_scope *scope, const char *name);

/* The name that a token uses; null if it is none, or a member's. */
const char *name_used_at(const struct declaration *declaration, size_t at);

bool have_same_tokens(const struct declaration *a, const struct declaration *b);

#endif
