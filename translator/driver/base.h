/* Messages, questions about strings, and lists of words for kparcc. */
#ifndef KPARCC_BASE_H
#define KPARCC_BASE_H

#include "../support/text.h"

#define COUNT(array) (sizeof(array) / sizeof(array)[0])

/* Prints "kparcc: error: ..." and exits with status 1. */
_Noreturn void fail(const char *message, ...) PRINTF_LIKE(1);

/* Prints "kparcc: LEVEL: ..." and goes on. */
void report(const char *level, const char *message, ...) PRINTF_LIKE(2);

bool equal(const char *a, const char *b);
bool starts_with(const char *text, const char *prefix);
bool ends_with(const char *text, const char *suffix);
/* Whether it can be part of an identifier in ASCII. */
bool is_name_character(char c);

/* The value of an environment variable; null if it is unset or empty. */
const char *environment(const char *name);

typedef struct text Text;

/* The text may hold zeros. */
const char *text_find(Text text, const char *string);

/* Unless `items` is null, a null pointer follows them, as exec wants. */
typedef struct {
  const char **items;
  size_t count, capacity;
} Words;

void words_push(Words *words, const char *word);
void words_extend(Words *words, const char *const *items, size_t count);
#define WORDS_ADD(words, ...)                                                                      \
  words_extend(words, (const char *[]){__VA_ARGS__}, COUNT(((const char *[]){__VA_ARGS__})))

/* The pieces of `text`, which may be null, that are not empty. */
Words split_at(const char *text, char separator);

#endif
