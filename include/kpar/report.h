/* How device code prints and stops: records in pinned memory, which the host formats. For the
 * runtime and for device code; not for users. */
#ifndef KPAR_REPORT_H
#define KPAR_REPORT_H

#ifdef __CUDACC__
#define KPAR_REPORT_FUNCTION static __device__ inline
#else
#define KPAR_REPORT_FUNCTION static inline
#endif

enum kpar_record_kind {
  KPAR_RECORD_STDOUT = 1,
  KPAR_RECORD_STDERR,
  KPAR_RECORD_FAIL,
  KPAR_RECORD_EXIT,  /* the one argument is the status */
  KPAR_RECORD_ABORT, /* no arguments */
  KPAR_RECORD_ASSERT /* expression, file, line and function */
};

#define KPAR_RECORD_READY 0x6b7061722d726563ull

/* Then come, each padded to whole words: the arguments, a word each; the format; and a copy of the
 * string for each %s whose argument is not null. */
struct kpar_record {
  unsigned long long ready; /* written last, since another thread's trap may cut a record short */
  unsigned long long words; /* of all of it */
  unsigned kind, argument_count;
};

/* The room for a record that stops a kernel, and the most characters of each string in it. */
enum { KPAR_STOP_WORDS = 8192, KPAR_STOP_STRING = 4000 };

struct kpar_channel {
  unsigned long long *output; /* zero where nothing has been written */
  unsigned long long capacity;
  unsigned long long used; /* in words; above `capacity` once output has been lost */

  /* The first thread to stop the kernel claims these. */
  unsigned claimed, stopped; /* the second is set last */
  const void *kernel;
  unsigned long long stop[KPAR_STOP_WORDS]; /* its record */
};

/* The module variable kpar_reporter. */
struct kpar_report_route {
  struct kpar_channel *channel;
  const void *kernel;
};

/* A number in a conversion: from an argument, or else literal. */
struct kpar_amount {
  int argument; /* -1 for none */
  int literal;  /* -1 for none */
};

struct kpar_conversion {
  const char *start, *flags, *flags_end, *length, *end; /* end[-1] is the conversion's letter */
  struct kpar_amount width, precision;
  int argument; /* -1 if it takes none */
};

KPAR_REPORT_FUNCTION int kpar_one_of(char c, const char *set) {
  while (*set && *set != c) set++;
  return *set != 0;
}

KPAR_REPORT_FUNCTION int kpar_read_number(const char **text) {
  int number = -1;
  for (; **text >= '0' && **text <= '9'; ++*text)
    if (number < 100000000) number = (number < 0 ? 0 : 10 * number) + (**text - '0');
  return number;
}

/* The index that "N$" gives, or -1. */
KPAR_REPORT_FUNCTION int kpar_read_position(const char **text) {
  const char *after = *text;
  int position = kpar_read_number(&after);
  if (position < 1 || *after != '$') return -1;
  *text = after + 1;
  return position - 1;
}

KPAR_REPORT_FUNCTION struct kpar_amount kpar_read_amount(const char **text, int *next) {
  struct kpar_amount amount = {-1, -1};
  if (**text == '*') {
    ++*text;
    amount.argument = kpar_read_position(text);
    if (amount.argument < 0) amount.argument = (*next)++;
  } else {
    amount.literal = kpar_read_number(text);
  }
  return amount;
}

/* Finds the first conversion of `text` (C11 7.21.6.1, with POSIX's positions). `next` counts the
 * arguments taken so far. */
KPAR_REPORT_FUNCTION int kpar_next_conversion(const char *text, int *next,
                                              struct kpar_conversion *found) {
  while (*text && *text != '%') text++;
  if (!*text) return 0;
  found->start = text++;
  found->argument = kpar_read_position(&text);
  for (found->flags = text; kpar_one_of(*text, "-+ #0'I");) text++;
  found->flags_end = text;
  found->width = kpar_read_amount(&text, next);
  found->precision.argument = found->precision.literal = -1;
  if (*text == '.') {
    text++;
    found->precision = kpar_read_amount(&text, next);
    if (found->precision.literal < 0) found->precision.literal = 0;
  }
  for (found->length = text; kpar_one_of(*text, "hlLqjzZt");) text++;
  if (!kpar_one_of(*text, "diouxXbBeEfFgGaAcCsSpn"))
    found->argument = -1;
  else if (found->argument < 0)
    found->argument = (*next)++;
  found->end = *text ? text + 1 : text;
  return 1;
}

KPAR_REPORT_FUNCTION int kpar_amount_of(struct kpar_amount amount,
                                        const unsigned long long *arguments, unsigned count) {
  return (unsigned)amount.argument < count ? (int)arguments[amount.argument] : amount.literal;
}

/* The size of a character of the conversion's string; 0 if it has no string. */
KPAR_REPORT_FUNCTION unsigned kpar_character_size(const struct kpar_conversion *conversion,
                                                  const unsigned long long *arguments,
                                                  unsigned count) {
  char letter = conversion->end[-1];
  if ((unsigned)conversion->argument >= count || !kpar_one_of(letter, "sS") ||
      !arguments[conversion->argument])
    return 0;
  return letter == 'S' || *conversion->length == 'l' ? 4 : 1;
}

#endif
