/* Checked allocation, lists and growing strings. */
#include "text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *checked(void *memory) {
  if (memory) return memory;
  (void)fputs("kpar: error: out of memory\n", stderr);
  exit(1);
}

void *allocate(size_t bytes) { return checked(calloc(1, bytes ? bytes : 1)); }

/* The capacity is the power of two at or above the count, so a list need not store it. */
void *list_grow(void *items, size_t count, size_t item_bytes) {
  if ((count & (count - 1)) == 0)
    items = checked(realloc(items, (count ? 2 * count : 1) * item_bytes));
  memset((char *)items + count * item_bytes, 0, item_bytes);
  return items;
}

static char *extend(struct text *text, size_t count) {
  if (text->length + count >= text->capacity) {
    text->capacity = 2 * text->length + count + 1;
    text->data = checked(realloc(text->data, text->capacity));
  }
  text->length += count;
  text->data[text->length] = '\0';
  return text->data + text->length - count;
}

void text_append(struct text *text, const char *bytes, size_t count) {
  char *room = extend(text, count);
  if (count) memcpy(room, bytes, count);
}

void text_add_list(struct text *text, const char *format, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  int length = vsnprintf(NULL, 0, format, again);
  va_end(again);
  if (length < 0) checked(NULL);
  (void)vsnprintf(extend(text, (size_t)length), (size_t)length + 1, format, arguments);
}

void text_add(struct text *text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  text_add_list(text, format, arguments);
  va_end(arguments);
}

const char *text_string(const struct text *text) { return text->data ? text->data : ""; }

const char *format(const char *format, ...) {
  struct text text = {0};
  va_list arguments;
  va_start(arguments, format);
  text_add_list(&text, format, arguments);
  va_end(arguments);
  return text.data;
}

const char *copy_string(const char *bytes, size_t count) {
  char *copy = allocate(count + 1);
  if (count) memcpy(copy, bytes, count);
  return copy;
}

const char *quoted_bytes(const char *bytes, size_t count) {
  struct text text = {0};
  text_add(&text, "\"");
  for (size_t i = 0; i < count; i++) {
    unsigned char c = (unsigned char)bytes[i];
    bool trigraph = c == '?' && i > 0 && bytes[i - 1] == '?';
    if (c == '"' || c == '\\' || trigraph)
      text_add(&text, "\\%c", c);
    else if (c == '\n')
      text_add(&text, "\\n");
    else if (c < ' ' || c > '~')
      text_add(&text, "\\%03o", c);
    else
      text_append(&text, &bytes[i], 1);
  }
  text_add(&text, "\"");
  return text.data;
}

const char *quoted(const char *string) {
  return string ? quoted_bytes(string, strlen(string)) : "0";
}
