/* Prints messages at the user's own lines and columns, which the preprocessor did not keep. */
#include "report.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct message *report_add(struct report *report, struct message message) {
  struct message *kept = NEW(struct message);
  *kept = message;
  kept->number = report->messages.count;
  report->errors += !message.is_warning;
  return *APPEND(report->messages) = kept;
}

struct message *add_note(struct message *message, size_t offset, const char *text) {
  *APPEND(message->notes) = (struct note){offset, text};
  return message;
}

struct position {
  unsigned line;
  const char *text;
  size_t column; /* from 0, in bytes */
};

static bool is_name_part(unsigned char c) { return isalnum(c) || c == '_' || c > 127; }

/* The next place where `token` stands by itself; null if there is none. */
static const char *find_token(const char *text, const char *token, const char *from) {
  for (const char *at; (at = strstr(from, token)) != NULL; from = at + 1) {
    bool joined = (at > text && is_name_part(at[-1])) || is_name_part(at[strlen(token)]);
    if (!is_name_part(token[0]) || !joined) return at;
  }
  return NULL;
}

static bool is_continued(const char *line, size_t length) {
  while (length && (line[length - 1] == '\n' || line[length - 1] == '\r')) length--;
  return length && line[length - 1] == '\\';
}

/* The line of the user's file, with those that continue it; empty if it cannot be read. */
static const char *original_line(const struct line *wanted) {
  struct stat status;
  struct text text = {0};
  FILE *file =
      stat(wanted->file, &status) || !S_ISREG(status.st_mode) ? NULL : fopen(wanted->file, "r");
  if (!file) return "";
  char *line = NULL;
  size_t room = 0;
  ssize_t length;
  for (unsigned number = 1; (length = getline(&line, &room, file)) > 0; number++) {
    if (number < wanted->number) continue;
    text_add(&text, "%s", line + (number == 1 && strncmp(line, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0));
    if (!is_continued(line, (size_t)length)) break;
  }
  free(line);
  (void)fclose(file);
  return text_string(&text);
}

static const char *without_comments(const char *text) {
  char *code = (char *)copy_string(text, strlen(text)), quote = 0;
  for (char *at = code; *at; at++) {
    if (quote && *at == '\\' && at[1]) {
      at++;
    } else if (quote ? *at == quote : *at == '"' || *at == '\'') {
      quote = quote ? 0 : *at;
    } else if (!quote && at[0] == '/' && (at[1] == '/' || at[1] == '*')) {
      const char *end = at[1] == '*' ? strstr(at + 2, "*/") : NULL;
      memset(at, ' ', end ? (size_t)(end + 2 - at) : strlen(at));
    }
  }
  return code;
}

/* Looks for the same occurrence of the same token. One that a macro made is not there. */
static size_t offset_in_original(struct position flat, const char *original) {
  const char *code = without_comments(original), *start = flat.text + flat.column;
  size_t length = 0;
  while (is_name_part(start[length])) length++;
  if (!*start) {
    length = strlen(code);
    while (length && isspace((unsigned char)code[length - 1])) length--;
    return length;
  }
  const char *token = copy_string(start, length ? length : 1), *at = find_token(code, token, code);
  for (const char *seen = find_token(flat.text, token, flat.text); at && seen && seen < start;
       seen = find_token(flat.text, token, seen + 1))
    at = find_token(code, token, at + 1);
  return at ? (size_t)(at - code) : strspn(original, " \t");
}

static struct position in_original(struct position flat, const char *original) {
  struct position found = {flat.line, original, offset_in_original(flat, original)};
  for (const char *end; (end = memchr(found.text, '\n', found.column)) != NULL; found.line++) {
    found.column -= (size_t)(end + 1 - found.text);
    found.text = end + 1;
  }
  found.text = copy_string(found.text, strcspn(found.text, "\r\n"));
  return found;
}

static const char *with_caret(struct position position) {
  const size_t reach = 160;
  size_t start = position.column > reach ? position.column - reach / 2 : 0;
  struct text text = {0};
  text_add(&text, "%5u | %.*s\n      | ", position.line, (int)(reach + reach / 2),
           position.text + start);
  for (size_t i = start; i < position.column && position.text[i]; i++)
    if ((position.text[i] & 0xC0) != 0x80) text_add(&text, position.text[i] == '\t' ? "\t" : " ");
  text_add(&text, "^");
  return text.data;
}

static void print_line(FILE *out, const struct source *source, const char *severity, size_t offset,
                       const char *text) {
  const struct line *line = source_line(source, offset);
  size_t length = line->range.end - line->range.begin;
  struct position position = {line->number, copy_string(source->text + line->range.begin, length),
                              smaller(offset - line->range.begin, length)};
  const char *original = original_line(line);
  if (original[strspn(original, " \t\r\n")]) position = in_original(position, original);
  (void)fprintf(out, "%s:%u:%zu: %s: %s\n%s\n", line->file, position.line, position.column + 1,
                severity, text, with_caret(position));
}

static int by_place(const struct message *a, const struct message *b) {
  return a->offset != b->offset ? (a->offset < b->offset ? -1 : 1) : strcmp(a->text, b->text);
}

static int message_order(const void *left, const void *right) {
  const struct message *a = *(struct message *const *)left, *b = *(struct message *const *)right;
  return by_place(a, b) ? by_place(a, b) : a->number < b->number ? -1 : 1;
}

void report_print(struct report *report, const struct source *source, bool with_warnings,
                  FILE *out) {
  const size_t most = 200;
  size_t distinct = 0;
  struct message **messages = report->messages.items;
  if (messages) qsort((void *)messages, report->messages.count, sizeof *messages, message_order);
  for (size_t i = 0; messages && i < report->messages.count; i++) {
    const struct message *message = messages[i];
    if (message->is_warning && !with_warnings) continue;
    if ((i && !by_place(messages[i - 1], message)) || distinct++ >= most) continue;
    print_line(out, source, message->is_warning ? "warning" : "error", message->offset,
               message->text);
    EACH (note, message->notes) print_line(out, source, "note", note->offset, note->text);
  }
  if (distinct > most)
    (void)fprintf(out, "kpar: %zu more messages are not shown\n", distinct - most);
}
