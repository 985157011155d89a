/* Finds out whether a source holds directives. */
#include "detect.h"

#include "files.h"
#include "rule.h"

#include <string.h>

/* A directive starts with the word kpar. So that word is written somewhere, or else a macro pastes
 * it together and hands it to _Pragma. */
enum { CLUE_WORD = 1, CLUE_PASTE = 2, CLUE_COMPUTED_PRAGMA = 4 };

static const char *find_after(Text text, const char *from, const char *string) {
  return memmem(from, (size_t)(text.data + text.length - from), string, strlen(string));
}

static const char *skip_blanks(const char *at) { return at + strspn(at, " \t"); }

/* Whether only blanks and one # stand before `at` on its line. */
static bool follows_hash(Text text, const char *at) {
  const char *line = memrchr(text.data, '\n', (size_t)(at - text.data));
  line = skip_blanks(line ? line + 1 : text.data);
  return *line == '#' && skip_blanks(line + 1) == at;
}

static bool has_pragma(Text text, const char *first_word, const char *but_second_word) {
  size_t length = strlen(first_word);
  for (const char *at = text_find(text, "pragma"); at; at = find_after(text, at + 1, "pragma")) {
    const char *word = skip_blanks(at + strlen("pragma"));
    if (!starts_with(word, first_word) || is_name_character(word[length])) continue;
    if (but_second_word && starts_with(skip_blanks(word + length), but_second_word)) continue;
    if (follows_hash(text, at)) return true;
  }
  return false;
}

bool has_directive(Text preprocessed) { return has_pragma(preprocessed, "kpar", NULL); }

bool has_user_pragma(Text preprocessed, const char *first_word) {
  return has_pragma(preprocessed, first_word, "declare");
}

/* A line continuation, perhaps spelled as a trigraph, after a beginning of the word. */
static bool may_split_word(Text text, const char *backslash) {
  for (const char *at = text_find(text, backslash); at; at = find_after(text, at + 1, backslash)) {
    const char *after = skip_blanks(at + strlen(backslash));
    if (*after != '\n' && *after != '\r') continue;
    size_t before = (size_t)(at - text.data);
    for (size_t length = 1; length < 4 && length <= before; length++)
      if (memcmp(at - length, "kpar", length) == 0) return true;
  }
  return false;
}

static bool has_computed_pragma(Text text) {
  for (const char *at = text_find(text, "_Pragma"); at; at = find_after(text, at + 1, "_Pragma")) {
    const char *parenthesis = skip_blanks(at + strlen("_Pragma"));
    if (*parenthesis != '(' || *skip_blanks(parenthesis + 1) != '"') return true;
  }
  return false;
}

static bool spells_word(Text text) {
  return text_find(text, "kpar") || may_split_word(text, "\\") || may_split_word(text, "?\?/");
}

unsigned clues_in(Text text) {
  if (spells_word(text)) return CLUE_WORD;
  return (text_find(text, "##") || text_find(text, "%:%:") ? CLUE_PASTE : 0) |
         (has_computed_pragma(text) ? CLUE_COMPUTED_PRAGMA : 0);
}

const char *first_included(Text source) {
  const char *at = text_find(source, "include");
  while (at && !follows_hash(source, at)) at = find_after(source, at + 1, "include");
  const char *quote = at ? skip_blanks(at + strlen("include")) : "";
  return *quote == '"' ? format("%.*s", (int)strcspn(quote + 1, "\"\n"), quote + 1) : NULL;
}

unsigned clues_in_files(Words paths, const char *first_header) {
  Text text = {0};
  unsigned clues = 0;
  bool complete = !first_header && paths.count;
  for (size_t i = 0; i < paths.count; i++) {
    const char *path = paths.items[i];
    if (!read_file(path, &text)) return CLUE_WORD;
    complete |= first_header && equal(base_name(path), base_name(first_header));
    /* The C library both pastes and computes pragmas, in every compilation, for its own ends. */
    if (is_system_header(path))
      clues |= spells_word(text) ? CLUE_WORD : 0;
    else
      clues |= clues_in(text);
  }
  return complete ? clues : CLUE_WORD;
}

bool may_have_directive(unsigned clues) {
  return (clues & CLUE_WORD) || ((clues & CLUE_PASTE) && (clues & CLUE_COMPUTED_PRAGMA));
}
