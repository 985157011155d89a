/* Memory, text, lists of words and messages for kparcc. */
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

typedef struct Block {
  struct Block *previous;
  max_align_t data[];
} Block;

/* Every block stays reachable from here, so leak checkers have nothing to report. */
static Block *volatile newest;

void *allocate(size_t bytes) {
  Block *block = calloc(1, sizeof *block + bytes);
  if (!block) fail("out of memory");
  block->previous = newest;
  newest = block;
  return block->data;
}

static void *enlarge(const void *old, size_t used, size_t bytes) {
  void *larger = allocate(bytes);
  return used ? memcpy(larger, old, used) : larger;
}

char *format(const char *pattern, ...) {
  va_list values;
  va_start(values, pattern);
  int length = vsnprintf(NULL, 0, pattern, values);
  va_end(values);
  if (length < 0) fail("an argument is too long");
  char *text = allocate((size_t)length + 1);
  va_start(values, pattern);
  vsnprintf(text, (size_t)length + 1, pattern, values);
  va_end(values);
  return text;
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

void text_append(Text *text, const char *bytes, size_t size) {
  if (text->size + size >= text->capacity) {
    text->capacity = 2 * (text->size + size) + 16;
    text->data = enlarge(text->data, text->size, text->capacity);
  }
  memcpy(text->data + text->size, bytes, size);
  text->size += size;
  text->data[text->size] = '\0';
}

void text_add(Text *text, const char *string) { text_append(text, string, strlen(string)); }

const char *text_find(Text text, const char *string) {
  return text.size ? memmem(text.data, text.size, string, strlen(string)) : NULL;
}

void words_push(Words *words, const char *word) {
  if (words->count + 1 >= words->capacity) {
    words->capacity = 2 * words->capacity + 16;
    words->items = enlarge(words->items, words->count * sizeof word, words->capacity * sizeof word);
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
    if (end > text) words_push(&pieces, format("%.*s", (int)(end - text), text));
    text = *end ? end + 1 : end;
  }
  return pieces;
}
