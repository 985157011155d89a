/* Checked allocation, lists and growing strings. kparcc and the translator run briefly and free
 * nothing. */
#ifndef KPAR_SUPPORT_TEXT_H
#define KPAR_SUPPORT_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))

#define LIST(T)                                                                                    \
  struct {                                                                                         \
    T *items;                                                                                      \
    size_t count;                                                                                  \
  }

/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is a declarator. */
#define EACH(item, list)                                                                           \
  for (__typeof__(*(list).items) *item = (list).items; item && item < (list).items + (list).count; \
       item++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Adds a zeroed item and gives its address, which holds until the next one is added. */
#define APPEND(list)                                                                               \
  ((list).items =                                                                                  \
       (__typeof__((list).items))list_grow((list).items, (list).count, sizeof *(list).items),      \
   &(list).items[(list).count++])

#define NEW(T) ((T *)allocate(sizeof(T)))

void *allocate(size_t bytes); /* zeroed */
void *list_grow(void *items, size_t count, size_t item_bytes);

static inline size_t larger(size_t a, size_t b) { return a > b ? a : b; }
static inline size_t smaller(size_t a, size_t b) { return a < b ? a : b; }
static inline size_t round_up(size_t value, size_t unit) {
  return (value + unit - 1) / unit * unit;
}

struct text {
  char *data; /* ends in a null character once anything has been added */
  size_t length, capacity;
};

void text_append(struct text *text, const char *bytes, size_t count);
void text_add(struct text *text, const char *format, ...) PRINTF_LIKE(2);
void text_add_list(struct text *text, const char *format, va_list arguments);
const char *text_string(const struct text *text);

const char *format(const char *format, ...) PRINTF_LIKE(1);
const char *copy_string(const char *bytes, size_t count);

/* A C string literal that holds these bytes; for a null string, `0`. */
const char *quoted_bytes(const char *bytes, size_t count);
const char *quoted(const char *string);

#endif
