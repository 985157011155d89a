/* Messages are kept until the end, and printed in the order of the file. */
#ifndef KPAR_LANGUAGE_REPORT_H
#define KPAR_LANGUAGE_REPORT_H

#include "source.h"

#include <stdio.h>

struct note {
  size_t offset;
  const char *text;
};

struct message {
  bool is_warning;
  enum { RACE_NONE, RACE_FIXED, RACE_CARRIED } race; /* that it proves; see check/races.c */
  size_t offset;
  const char *text;
  LIST(struct note) notes;
  size_t number; /* in the order in which they were made */
};

struct report {
  LIST(struct message *) messages;
  size_t errors;
};

struct message *report_add(struct report *report, struct message message);
struct message *add_note(struct message *message, size_t offset, const char *text);
void report_print(struct report *report, const struct source *source, bool with_warnings,
                  FILE *out);

#endif
