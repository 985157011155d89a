/* A cursor over the tokens of one pragma. */
#include "tokens.h"

#include <ctype.h>
#include <string.h>

const char *token_at(const struct tokens *tokens, size_t at) {
  return at < tokens->count ? tokens->texts[at] : "";
}

bool token_is(const struct tokens *tokens, const char *text) {
  return strcmp(token_at(tokens, tokens->at), text) == 0;
}

bool is_identifier(const char *token) {
  unsigned char first = (unsigned char)*token;
  return (isalpha(first) || first == '_' || first == '$' || first > 127) && !strpbrk(token, "\"'");
}

bool tokens_accept(struct tokens *tokens, const char *sequence) {
  size_t at = tokens->at;
  for (; *sequence; sequence += *sequence == ' ') {
    const char *token = token_at(tokens, at++);
    size_t length = strcspn(sequence, " ");
    if (strncmp(token, sequence, length) != 0 || token[length]) return false;
    sequence += length;
  }
  tokens->at = at;
  return true;
}

bool is_one_of(const char *token, const char *characters) {
  return token[0] && !token[1] && strchr(characters, token[0]);
}

size_t tokens_until(const struct tokens *tokens, size_t at, const char *stops) {
  size_t depth = 0, questions = 0;
  for (; at < tokens->count; at++) {
    const char *token = tokens->texts[at];
    if (is_one_of(token, "([{"))
      depth++;
    else if (depth)
      depth -= is_one_of(token, ")]}");
    else if (is_one_of(token, "?"))
      questions++;
    else if (questions && is_one_of(token, ":"))
      questions--;
    else if (is_one_of(token, stops) || is_one_of(token, ")]}"))
      break;
  }
  return at;
}

const char *tokens_expected(const struct tokens *tokens, const char *what) {
  return tokens->at < tokens->count
             ? format("expected %s, found '%s'", what, tokens->texts[tokens->at])
             : format("expected %s at the end of the directive", what);
}

static bool continues_name(char c) { return isalnum((unsigned char)c) || c == '_' || c == '$'; }

bool is_word_at(const char *text, size_t at, const char *word) {
  size_t length = strlen(word);
  return strncmp(text + at, word, length) == 0 && !continues_name(text[at + length]) &&
         !(at && continues_name(text[at - 1]));
}
