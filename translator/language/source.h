/* The preprocessed file, line by line: where each came from, and which pragma it holds. */
#ifndef KPAR_LANGUAGE_SOURCE_H
#define KPAR_LANGUAGE_SOURCE_H

#include "support/text.h"

struct range {
  size_t begin, end; /* offsets in the preprocessed text */
};

static inline bool in_range(struct range range, size_t offset) {
  return offset >= range.begin && offset < range.end;
}

enum line_kind {
  LINE_CODE,
  LINE_BLANK,
  LINE_MARKER, /* # 12 "file.c" */
  LINE_MACRO,  /* #define, #undef */
  LINE_KPAR,
  LINE_OPENMP,
  LINE_OPENACC,
  LINE_HINT, /* a loop hint in a vendor's spelling */
  LINE_OTHER
};

struct hints {
  bool unroll, independent, vectorize;
  long unroll_count; /* 0: the compiler's choice */
};

struct line {
  struct range range; /* without the newline */
  enum line_kind kind;
  const char *file;
  unsigned number;
  bool system;
  bool nests;                         /* a marker that enters or leaves an included file */
  bool dropped;                       /* left out of the host output */
  const char *words;                  /* of a pragma, after the word `pragma` */
  const struct omp_directive *openmp; /* of OpenMP and OpenACC, once the parser has met it */
  size_t next_code;                   /* of a pragma: where the code that it stands before begins */
};

struct source {
  const char *text;
  size_t size;
  const char *main_file;
  LIST(struct line) lines;
};

struct source source_read(const char *text, size_t size);
struct line *source_line(const struct source *source, size_t offset);

/* The pragmas between the code at this offset and the code before it. */
typedef LIST(struct line *) line_list;
line_list pragmas_before(const struct source *source, size_t offset);

/* The code of a range on one line, without markers and pragmas. */
const char *source_code(const struct source *source, struct range range);

/* Whether a pragma begins with these words, and if so what follows them. */
const char *after_words(const char *pragma, const char *words);

/* Adds what a LINE_HINT asks for. */
void add_vendor_hint(struct hints *hints, const struct line *line);

#endif
