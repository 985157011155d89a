/* Growing text, and the ways in which a user's label is written into it. */
#include "tools/text.h"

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

double kpar_text_to_double(const char *string, char **end) {
  locale_t before = use_c_locale();
  double value = strtod(string, end);
  uselocale(before);
  return value;
}

/* The length of the printable character at `at`, or 0. The ranges are those of RFC 3629, section 4,
 * less the control characters U+0080 to U+009F. */
static size_t printable_length(const unsigned char *at) {
  if (*at < 0x80) return *at >= 0x20 && *at != 0x7f;
  if (*at < 0xc2 || *at > 0xf4) return 0;
  size_t length = 2 + (size_t)(*at >= 0xe0) + (size_t)(*at >= 0xf0);
  unsigned least = 0x80;
  unsigned most = 0xbf;
  if (*at == 0xc2 || *at == 0xe0) least = 0xa0;
  if (*at == 0xf0) least = 0x90;
  if (*at == 0xed) most = 0x9f;
  if (*at == 0xf4) most = 0x8f;
  if (at[1] < least || at[1] > most) return 0;
  for (size_t i = 2; i < length; i++)
    if ((at[i] & 0xc0) != 0x80) return 0;
  return length;
}

static void escape(struct kpar_text *text, unsigned char byte, enum kpar_quoting quoting) {
  if (byte == '\n')
    kpar_text_put(text, "\\n");
  else if (byte == '\t')
    kpar_text_put(text, "\\t");
  else
    kpar_text_print(text, quoting == KPAR_FOR_JSON ? "\\u%04x" : "\\x%02x", byte);
}

void kpar_text_quote(struct kpar_text *text, const char *label, enum kpar_quoting quoting) {
  const char *quote = quoting == KPAR_FOR_TERMINAL ? "" : "\"";
  kpar_text_put(text, quote);
  while (*label) {
    size_t length = printable_length((const unsigned char *)label);
    if (*quote && (*label == '"' || *label == '\\')) kpar_text_put(text, "\\");
    if (length)
      kpar_text_add(text, label, length);
    else
      escape(text, (unsigned char)*label, quoting);
    label += length ? length : 1;
  }
  kpar_text_put(text, quote);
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
