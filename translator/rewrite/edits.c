/* Applies edits to a preprocessed file. Line markers keep every piece at its place. */
#include "edits.h"

#include <stdlib.h>
#include <string.h>

/* At one offset, what closes earlier code comes first, and a replacement last. */
static void add_edit(struct edits *edits, struct range range, const char *text, long rank) {
  *APPEND(edits->list) = (struct edit){.range = range, .text = text, .rank = rank};
}

void edit_replace(struct edits *edits, struct range range, const char *text) {
  add_edit(edits, range, text, 1L << 40);
}

void edit_before(struct edits *edits, size_t offset, const char *text) {
  add_edit(edits, (struct range){offset, offset}, text, (long)edits->list.count + 1);
}

void edit_after(struct edits *edits, size_t offset, const char *text) {
  add_edit(edits, (struct range){offset, offset}, text, -(long)edits->list.count - 1);
}

void edit_add(struct edits *edits, const struct edit *edit) {
  if (edit->range.end > edit->range.begin)
    edit_replace(edits, edit->range, edit->text);
  else
    (edit->rank < 0 ? edit_after : edit_before)(edits, edit->range.begin, edit->text);
}

static void mark(struct text *out, const struct line *line, bool system) {
  if (out->length && out->data[out->length - 1] != '\n') text_add(out, "\n");
  text_add(out, "# %u %s%s\n", line->number, quoted(line->file), system ? " 3" : "");
}

const char *repeated_text(const struct source *source, struct range range) {
  struct text out = {0};
  text_add(&out, "\n");
  for (const struct line *line = source_line(source, range.begin); range.begin < range.end;
       line++) {
    size_t end = smaller(line->range.end, range.end);
    if (line->kind == LINE_CODE || line->words) {
      mark(&out, line, true);
      text_append(&out, source->text + range.begin, end - range.begin);
    }
    range.begin = end + 1;
  }
  text_add(&out, "\n");
  return out.data;
}

/* Each line counts as the anchor, unless a marker of its own stands before it. */
static void add_lines(struct text *out, const char *text, const struct line *anchor) {
  for (bool is_marked = false; *text; text += *text == '\n') {
    size_t length = strcspn(text, "\n");
    bool is_marker = strncmp(text, "# ", 2) == 0;
    if (length && !is_marked) mark(out, anchor, true);
    if (length) text_add(out, "%.*s\n", (int)length, text);
    is_marked = is_marker;
    text += length;
  }
}

static void resume(struct text *out, const struct source *source, size_t offset) {
  const struct line *line = source_line(source, offset);
  size_t column = offset - line->range.begin;
  mark(out, line, line->system);
  if (line->kind == LINE_CODE && column < 200) text_add(out, "%*s", (int)column, "");
}

static int edit_order(const void *left, const void *right) {
  const struct edit *a = left, *b = right;
  if (a->range.begin != b->range.begin) return a->range.begin < b->range.begin ? -1 : 1;
  return (a->rank > b->rank) - (a->rank < b->rank);
}

static void sort_edits(struct edits *edits) {
  if (edits->list.count)
    qsort(edits->list.items, edits->list.count, sizeof *edits->list.items, edit_order);
}

const char *edited_text(struct edits *edits, struct range range) {
  struct text out = {0};
  sort_edits(edits);
  EACH (edit, edits->list) {
    text_add(&out, "%s%s",
             repeated_text(edits->source, (struct range){range.begin, edit->range.begin}),
             edit->text);
    range.begin = edit->range.end;
  }
  return format("%s%s", text_string(&out), repeated_text(edits->source, range));
}

struct source apply_edits(struct edits *edits) {
  const struct source *source = edits->source;
  struct text out = {0};
  size_t at = 0;
  sort_edits(edits);
  EACH (edit, edits->list) {
    const struct line *line = source_line(source, edit->range.begin);
    if (edit->range.begin > at) text_append(&out, source->text + at, edit->range.begin - at);
    at = larger(at, edit->range.end);
    edit->now.begin = out.length;
    if (strchr(edit->text, '\n') || at > line->range.end) {
      add_lines(&out, edit->text, line);
      resume(&out, source, at);
    } else {
      text_add(&out, "%s", edit->text);
    }
    edit->now.end = out.length;
  }
  text_append(&out, source->text + at, source->size - at);
  return source_read(out.data, out.length);
}

size_t offset_before(const struct edits *edits, size_t offset) {
  const struct edit *latest = NULL;
  EACH (edit, edits->list)
    if (edit->now.begin <= offset) latest = edit;
  if (!latest) return offset;
  if (offset >= latest->now.end) return latest->range.end + (offset - latest->now.end);
  return latest->range.begin - (latest->rank < 0); /* a closing text belongs to what it closes */
}
