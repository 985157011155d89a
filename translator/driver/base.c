/* Messages, questions about strings, and lists of words for kparcc. */
#include "base.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_message(const char *level, const char *message, va_list values) {
  fprintf(stderr, "kparcc: %s: ", level);
  vfprintf(stderr, message, values);
  fputc('\n', stderr);
}

void fail(const char *message, ...) {
  va_list values;
  va_start(values, message);
  print_message("error", message, values);
  va_end(values);
  exit(1);
}

void report(const char *level, const char *message, ...) {
  va_list values;
  va_start(values, message);
  print_message(level, message, values);
  va_end(values);
}

bool equal(const char *a, const char *b) { return strcmp(a, b) == 0; }

bool starts_with(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool ends_with(const char *text, const char *suffix) {
  size_t length = strlen(text), tail = strlen(suffix);
  return length >= tail && equal(text + length - tail, suffix);
}

bool is_name_character(char c) { return isalnum((unsigned char)c) || c == '_'; }

const char *environment(const char *name) {
  const char *value = getenv(name);
  return value && *value ? value : NULL;
}

const char *text_find(Text text, const char *string) {
  return text.length ? memmem(text.data, text.length, string, strlen(string)) : NULL;
}

/* Lists are copied by value, so one that grows leaves its old items where they are. */
void words_push(Words *words, const char *word) {
  if (words->count + 1 >= words->capacity) {
    words->capacity = 2 * words->capacity + 16;
    const char **items = (const char **)allocate(words->capacity * sizeof word);
    for (size_t i = 0; i < words->count; i++) items[i] = words->items[i];
    words->items = items;
  }
  words->items[words->count++] = word;
}

void words_extend(Words *words, const char *const *items, size_t count) {
  for (size_t i = 0; i < count; i++) words_push(words, items[i]);
}

Words split_at(const char *text, char separator) {
  Words pieces = {0};
  while (text && *text) {
    const char *end = strchrnul(text, separator);
    if (end > text) words_push(&pieces, copy_string(text, (size_t)(end - text)));
    text = *end ? end + 1 : end;
  }
  return pieces;
}
