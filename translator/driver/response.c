/* Response files (@file), in the quoting that GCC and Clang share. */
#include "response.h"

#include "files.h"

#include <ctype.h>
#include <string.h>

/* GCC's limit. It ends a file that names itself. */
enum { MAX_RESPONSE_FILES = 2000 };

static const char *take_word(const char **cursor) {
  Text word = {0};
  text_append(&word, "", 0);
  const char *at = *cursor;
  for (char quote = 0; *at && (quote || !isspace((unsigned char)*at)); at++) {
    if (*at == '\\' && at[1])
      text_append(&word, ++at, 1);
    else if (*at == quote)
      quote = 0;
    else if (!quote && (*at == '"' || *at == '\''))
      quote = *at;
    else
      text_append(&word, at, 1);
  }
  *cursor = at;
  return word.data;
}

Words split_quoted(const char *text) {
  Words words = {0};
  for (;;) {
    while (isspace((unsigned char)*text)) text++;
    if (!*text) return words;
    words_push(&words, take_word(&text));
  }
}

Text join_quoted(const char *const *words, size_t count) {
  Text text = {0};
  text_append(&text, "", 0);
  for (size_t i = 0; i < count; i++) {
    if (i) text_append(&text, " ", 1);
    if (!*words[i]) text_append(&text, "''", 2);
    for (const char *at = words[i]; *at; at++) {
      if (isspace((unsigned char)*at) || strchr("\\\"'", *at)) text_append(&text, "\\", 1);
      text_append(&text, at, 1);
    }
  }
  return text;
}

static void expand(Words *expanded, Words words, unsigned *files) {
  for (size_t i = 0; i < words.count; i++) {
    const char *word = words.items[i];
    Text text = {0};
    if (word[0] != '@' || !read_file(word + 1, &text)) {
      words_push(expanded, word);
      continue;
    }
    if (++*files > MAX_RESPONSE_FILES)
      fail("more than %d response files; does %s name itself?", MAX_RESPONSE_FILES, word + 1);
    expand(expanded, split_quoted(text.data), files);
  }
}

Words expand_response_files(Words words) {
  Words expanded = {0};
  unsigned files = 0;
  expand(&expanded, words, &files);
  return expanded;
}
