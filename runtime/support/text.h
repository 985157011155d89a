/* Growing text. */
#ifndef KPAR_SUPPORT_TEXT_H
#define KPAR_SUPPORT_TEXT_H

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

/* What follows `prefix` in `string`; null unless it starts with that. */
const char *kpar_text_after(const char *string, const char *prefix);

/* strtod, in the C locale. */
double kpar_text_to_double(const char *string, char **end);

/* Writes all of it and leaves it empty. Returns false, with errno set, on failure. */
bool kpar_text_write(struct kpar_text *text, int file);

void kpar_text_free(struct kpar_text *text);

#endif
