/* Splits the preprocessed file into lines and classifies them. */
#include "source.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const struct vendor_hint {
  const char *words;
  struct hints hints;
} vendor_hints[] = {
    {"unroll", {.unroll = true}},
    {"GCC unroll", {.unroll = true}},
    {"nounroll", {.unroll = true, .unroll_count = 1}},
    {"ivdep", {.independent = true}},
    {"GCC ivdep", {.independent = true}},
    {"vector always", {.vectorize = true}},
    {"simd", {.independent = true, .vectorize = true}},
    {"loop count", {0}},
    {"loop_count", {0}},
};

static const char *skip_blanks(const char *at) { return at + strspn(at, " \t\r\f\v"); }

const char *after_words(const char *pragma, const char *words) {
  const char *at = skip_blanks(pragma);
  for (; *words; words++) {
    if (*words == ' ' && isblank((unsigned char)*at))
      at = skip_blanks(at);
    else if (*words == *at)
      at++;
    else
      return NULL;
  }
  return isalnum((unsigned char)*at) || *at == '_' ? NULL : skip_blanks(at);
}

static const struct vendor_hint *find_vendor_hint(const char *pragma) {
  for (size_t i = 0; i < sizeof vendor_hints / sizeof *vendor_hints; i++)
    if (after_words(pragma, vendor_hints[i].words)) return &vendor_hints[i];
  return NULL;
}

void add_vendor_hint(struct hints *hints, const struct line *line) {
  const struct vendor_hint *hint = find_vendor_hint(line->words);
  hints->independent |= hint->hints.independent;
  hints->vectorize |= hint->hints.vectorize;
  if (!hint->hints.unroll) return;
  /* A count that is not a literal is left to the compiler: a hint never changes a result. */
  const char *count = after_words(line->words, hint->words);
  count += strspn(count, "( ");
  hints->unroll = true;
  hints->unroll_count = hint->hints.unroll_count;
  if (isdigit((unsigned char)*count)) {
    long asked = strtol(count, NULL, 0);
    hints->unroll_count = asked > 0 ? asked : 1;
  }
}

/* The inverse of the preprocessor's quoting; `*at` moves from the opening quote past the closing.
 */
static const char *read_file_name(const char **at) {
  struct text name = {0};
  const char *p = *at + 1;
  while (*p && *p != '"' && *p != '\n') {
    char c = *p++;
    if (c == '\\' && strspn(p, "01234567") >= 3) {
      c = (char)((p[0] - '0') * 64 + (p[1] - '0') * 8 + (p[2] - '0'));
      p += 3;
    } else if (c == '\\' && *p) {
      c = *p++;
      if (c == 'n') c = '\n';
      if (c == 't') c = '\t';
    }
    text_append(&name, &c, 1);
  }
  *at = p + (*p == '"');
  return text_string(&name);
}

/* marker = "#" ["line"] number [file {flag}] */
static void read_marker(const char *at, struct line *marker, struct line *next) {
  char *end;
  next->number = (unsigned)strtoul(at, &end, 10);
  at = skip_blanks(end);
  if (*at != '"') return;
  next->file = read_file_name(&at);
  next->system = memchr(at, '3', strcspn(at, "\n")) != NULL;
  marker->nests = strcspn(at, "12\n") < strcspn(at, "\n");
}

static enum line_kind pragma_kind(const char *words) {
  if (after_words(words, "kpar")) return LINE_KPAR;
  if (after_words(words, "omp")) return LINE_OPENMP;
  if (after_words(words, "acc")) return LINE_OPENACC;
  return find_vendor_hint(words) ? LINE_HINT : LINE_OTHER;
}

/* `next` describes the line after this one. */
static void classify(const char *text, struct line *line, struct line *next) {
  const char *at = skip_blanks(text + line->range.begin), *rest;
  next->number++;
  if (*at != '#') {
    line->kind = at >= text + line->range.end ? LINE_BLANK : LINE_CODE;
    return;
  }
  at = skip_blanks(at + 1);
  if ((rest = after_words(at, "line")) != NULL) at = rest;
  if (isdigit((unsigned char)*at)) {
    line->kind = LINE_MARKER;
    read_marker(at, line, next);
  } else if (after_words(at, "define") || after_words(at, "undef")) {
    line->kind = LINE_MACRO;
  } else if ((rest = after_words(at, "pragma")) != NULL) {
    line->words = copy_string(rest, (size_t)(text + line->range.end - rest));
    line->kind = pragma_kind(line->words);
  } else {
    line->kind = LINE_OTHER;
  }
  /* Clang would expand the macros a second time. */
  line->dropped = line->kind == LINE_MACRO || line->kind == LINE_KPAR;
}

static void link_pragmas_to_code(struct source *source) {
  size_t code = source->size;
  for (size_t i = source->lines.count; i-- > 0;) {
    struct line *line = &source->lines.items[i];
    if (line->kind == LINE_CODE)
      code = (size_t)(skip_blanks(source->text + line->range.begin) - source->text);
    line->next_code = code;
  }
}

struct source source_read(const char *text, size_t size) {
  struct source source = {.text = copy_string(text, size), .size = size};
  struct line next = {.file = "<input>", .number = 1};
  for (size_t at = 0; at <= size;) {
    const char *newline = memchr(source.text + at, '\n', size - at);
    struct line *line = APPEND(source.lines);
    *line = next;
    line->range = (struct range){at, newline ? (size_t)(newline - source.text) : size};
    classify(source.text, line, &next);
    if (!source.main_file) source.main_file = next.file;
    at = line->range.end + 1;
  }
  link_pragmas_to_code(&source);
  return source;
}

struct line *source_line(const struct source *source, size_t offset) {
  size_t low = 0, high = source->lines.count;
  while (high - low > 1) {
    size_t middle = low + (high - low) / 2;
    if (source->lines.items[middle].range.begin <= offset)
      low = middle;
    else
      high = middle;
  }
  return &source->lines.items[low];
}

const char *source_code(const struct source *source, struct range range) {
  struct text code = {0};
  for (const struct line *line = source_line(source, range.begin); range.begin < range.end;
       line++) {
    size_t end = line->range.end < range.end ? line->range.end : range.end;
    if (line->kind == LINE_CODE) {
      if (code.length || range.begin == end) text_add(&code, " ");
      text_append(&code, source->text + range.begin, end - range.begin);
    }
    range.begin = end + 1;
  }
  return text_string(&code);
}

line_list pragmas_before(const struct source *source, size_t offset) {
  line_list found = {0};
  struct line *code = source_line(source, offset), *line = code;
  if (code->next_code != offset) return found;
  while (line != source->lines.items && line[-1].kind != LINE_CODE) line--;
  for (; line < code; line++)
    if (line->words) *APPEND(found) = line;
  return found;
}
