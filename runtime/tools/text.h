/* Growing text, and the ways in which a user's label is written into it. */
#ifndef KPAR_TOOLS_TEXT_H
#define KPAR_TOOLS_TEXT_H

#include <stdbool.h>
#include <stddef.h>

/* Zeroed, it is empty. After any addition `bytes` is a C string. */
struct kpar_text {
  char *bytes;
  size_t length, capacity;
};

void kpar_text_add(struct kpar_text *text, const char *bytes, size_t length);
void kpar_text_put(struct kpar_text *text, const char *string);

/* Formats in the C locale, whichever the program has chosen. */
void kpar_text_print(struct kpar_text *text, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* strtod, in the C locale. */
double kpar_text_to_double(const char *string, char **end);

/* All three keep valid UTF-8, and escape control characters and stray bytes. */
enum kpar_quoting {
  KPAR_FOR_TERMINAL, /* \n, \t and \xHH, without quotes */
  KPAR_FOR_FILE,     /* also \" and \\, in quotes: no two labels look alike */
  KPAR_FOR_JSON      /* a JSON string; stray bytes are taken as Latin-1 */
};
void kpar_text_quote(struct kpar_text *text, const char *label, enum kpar_quoting quoting);

/* Writes all of it and leaves it empty. Returns false, with errno set, on failure. */
bool kpar_text_write(struct kpar_text *text, int file);

void kpar_text_free(struct kpar_text *text);

#endif
