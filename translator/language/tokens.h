/* A cursor over the tokens of one pragma, for recursive-descent parsers. */
#ifndef KPAR_LANGUAGE_TOKENS_H
#define KPAR_LANGUAGE_TOKENS_H

#include "directive.h"

struct tokens {
  const char *const *texts;
  size_t count, at;
};

/* The empty string beyond the end. */
const char *token_at(const struct tokens *tokens, size_t at);
bool token_is(const struct tokens *tokens, const char *text);
bool is_identifier(const char *token);
bool is_word_at(const char *text, size_t at, const char *word); /* and no part of a longer one */
bool is_one_of(const char *token, const char *characters);

/* Moves past these tokens, which have a space between them, if they all come next. */
bool tokens_accept(struct tokens *tokens, const char *sequence);

/* The first token from `at` on that is one of the characters in `stops`, or that closes a bracket
 * from before `at`. It looks neither inside brackets nor at the colon of a `? :`. */
size_t tokens_until(const struct tokens *tokens, size_t at, const char *stops);

/* "expected WHAT, found 'token'" */
const char *tokens_expected(const struct tokens *tokens, const char *what);

#endif
