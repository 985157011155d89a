/* Growing text. */
#include "support/text.h"

#include "support/list.h"

#include <errno.h>
#include <locale.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static locale_t c_locale;

static void make_c_locale(void) { c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0); }

/* Returns the thread's locale so far. */
static locale_t use_c_locale(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, make_c_locale);
  return uselocale(c_locale);
}

static char *reserve(struct kpar_text *text, size_t length) {
  size_t total = text->length + length + 1;
  if (total > text->capacity) text->bytes = kpar_list_grow(text->bytes, &text->capacity, total, 1);
  return text->bytes + text->length;
}

void kpar_text_add(struct kpar_text *text, const char *bytes, size_t length) {
  memcpy(reserve(text, length), bytes, length);
  text->length += length;
  text->bytes[text->length] = '\0';
}

void kpar_text_put(struct kpar_text *text, const char *string) {
  kpar_text_add(text, string, strlen(string));
}

void kpar_text_print(struct kpar_text *text, const char *format, ...) {
  locale_t before = use_c_locale();
  size_t length = 0;
  size_t room = 0;
  while (length >= room) {
    char *end = reserve(text, length);
    room = text->capacity - text->length;
    va_list arguments;
    va_start(arguments, format);
    int wanted = vsnprintf(end, room, format, arguments);
    va_end(arguments);
    length = wanted < 0 ? 0 : (size_t)wanted;
  }
  text->length += length;
  uselocale(before);
}

const char *kpar_text_after(const char *string, const char *prefix) {
  size_t length = strlen(prefix);
  return strncmp(string, prefix, length) == 0 ? string + length : NULL;
}

double kpar_text_to_double(const char *string, char **end) {
  locale_t before = use_c_locale();
  double value = strtod(string, end);
  uselocale(before);
  return value;
}

bool kpar_text_write(struct kpar_text *text, int file) {
  size_t length = text->length;
  text->length = 0;
  for (size_t done = 0; done < length;) {
    ssize_t written = write(file, text->bytes + done, length - done);
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) done += (size_t)written;
  }
  return true;
}

void kpar_text_free(struct kpar_text *text) {
  free(text->bytes);
  *text = (struct kpar_text){0};
}
