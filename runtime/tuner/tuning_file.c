/* Reads and writes the tuning file.
 *
 *   file    = "kpar-tuning 1" NL problem* "end" NL
 *   problem = "problem" word word word* "->" word+ NL (chosen | tried*)
 *   chosen  = "chosen" word+ NL
 *   tried   = "tried" samples score word+ NL
 */
#include "tuner/tuning_file.h"

#include "support/error.h"
#include "support/quote.h"
#include "tuner/replace.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define MAGIC "kpar-tuning "
#define VERSION "1"

size_t kpar_tuning_word_length(const char *at) {
  size_t length = 0;
  bool quoted = false;
  for (; at[length] && (quoted || at[length] != ' '); length++) {
    if (at[length] == '"')
      quoted = !quoted;
    else if (at[length] == '\\' && quoted && at[length + 1])
      length++;
  }
  return quoted ? 0 : length;
}

static void clear_records(struct kpar_dictionary *records) {
  for (size_t i = 0; i < records->entries.count; i++) {
    struct kpar_record *record = records->entries.items[i].value;
    free(record->chosen);
    kpar_dictionary_clear(&record->tried);
  }
  kpar_dictionary_clear(records);
}

/* Reading. */

struct reader {
  struct kpar_dictionary *records;
  struct kpar_record *record; /* of the last problem line */
  size_t outputs;             /* likewise */
  bool ended;
};

/* The number of words, or with `after_arrow` of those after "->". 0 for a malformed list. */
static size_t count_words(const char *at, bool after_arrow) {
  size_t count = 0;
  for (;; at++) {
    size_t length = kpar_tuning_word_length(at);
    if (!length) return 0;
    if (!after_arrow) count++;
    if (length == 2 && strncmp(at, "->", 2) == 0) after_arrow = false;
    at += length;
    if (!*at) return count;
  }
}

static bool read_problem(struct reader *reader, const char *words) {
  reader->outputs = count_words(words, true);
  if (!reader->outputs || kpar_dictionary_find(reader->records, words)) return false;
  reader->record = kpar_dictionary_get(reader->records, words, sizeof *reader->record);
  return true;
}

static bool read_chosen(struct reader *reader, const char *words) {
  if (count_words(words, false) != reader->outputs) return false;
  reader->record->chosen = kpar_duplicate(words);
  return true;
}

static bool read_tried(struct reader *reader, const char *words) {
  if (count_words(words, false) != reader->outputs + 2) return false;
  char *end = NULL;
  unsigned long samples = strtoul(words, &end, 10);
  if (*end != ' ' || samples == 0 || samples > INT_MAX) return false;
  double score = kpar_text_to_double(end + 1, &end);
  if (*end != ' ' || !isfinite(score)) return false;
  struct kpar_measurement *tried =
      kpar_dictionary_get(&reader->record->tried, end + 1, sizeof *tried);
  *tried = (struct kpar_measurement){(unsigned)samples, score};
  return true;
}

static bool read_line(struct reader *reader, const char *line) {
  if (reader->ended) return false;
  if (strcmp(line, "end") == 0) {
    reader->ended = true;
    return true;
  }
  const char *words = kpar_text_after(line, "problem ");
  if (words) return read_problem(reader, words);
  if (!reader->record || reader->record->chosen) return false;
  words = kpar_text_after(line, "chosen ");
  if (words) return read_chosen(reader, words);
  words = kpar_text_after(line, "tried ");
  return words && read_tried(reader, words);
}

static bool refuse(const char *path, const char *reason) {
  kpar_warn("the tuning file %s %s; it is left untouched, and this run's choices are not kept",
            path, reason);
  return false;
}

static bool refuse_for(const char *path, const char *action, int error) {
  char reason[200];
  (void)snprintf(reason, sizeof reason, "cannot be %s (%s)", action, strerror(error));
  return refuse(path, reason);
}

/* Returns false at the end of the file. A line that holds a zero byte comes back empty. */
static bool next_line(FILE *file, char **line, size_t *capacity) {
  ssize_t length = feof(file) || ferror(file) ? -1 : getline(line, capacity, file);
  if (length < 0) return false;
  if (strlen(*line) != (size_t)length) length = 0;
  while (length && strchr("\r\n", (*line)[length - 1])) length--;
  (*line)[length] = '\0';
  return true;
}

/* Leaves `reason` empty if the file is sound. */
static void read_lines(FILE *file, struct kpar_dictionary *records, struct kpar_text *reason) {
  char *line = NULL;
  size_t capacity = 0;
  if (!next_line(file, &line, &capacity) || !kpar_text_after(line, MAGIC)) {
    kpar_text_put(reason, "does not start with \"" MAGIC VERSION "\"");
  } else if (strcmp(line, MAGIC VERSION) != 0) {
    line[strnlen(line, 40)] = '\0';
    kpar_text_put(reason, "is of version ");
    kpar_text_quote(reason, line + strlen(MAGIC), KPAR_FOR_TERMINAL);
    kpar_text_put(reason, ", and this kpar knows version " VERSION);
  }
  struct reader reader = {.records = records};
  for (size_t number = 2; !reason->length && next_line(file, &line, &capacity); number++)
    if (!read_line(&reader, line)) kpar_text_print(reason, "is damaged at line %zu", number);
  if (!reason->length && !reader.ended) kpar_text_put(reason, "is damaged: its end is missing");
  free(line);
}

bool kpar_tuning_file_read(const char *path, struct kpar_dictionary *records) {
  struct stat status;
  if (stat(path, &status) != 0) return errno == ENOENT || refuse_for(path, "read", errno);
  if (!S_ISREG(status.st_mode)) return refuse(path, "is not a regular file");
  if (status.st_size == 0) return true;
  FILE *file = fopen(path, "re");
  if (!file) return refuse_for(path, "read", errno);
  struct kpar_text reason = {0};
  read_lines(file, records, &reason);
  (void)fclose(file);
  bool sound = !reason.length || refuse(path, reason.bytes);
  if (!sound) clear_records(records);
  kpar_text_free(&reason);
  return sound;
}

/* Writing. */

static void add_record(struct kpar_text *text, const char *problem,
                       const struct kpar_record *record) {
  kpar_text_print(text, "problem %s\n", problem);
  if (record->chosen) kpar_text_print(text, "chosen %s\n", record->chosen);
  for (size_t i = 0; !record->chosen && i < record->tried.entries.count; i++) {
    const struct kpar_entry *entry = &record->tried.entries.items[i];
    const struct kpar_measurement *tried = entry->value;
    kpar_text_print(text, "tried %u %.17g %s\n", tried->samples, tried->score, entry->key);
  }
}

/* Where two processes worked on one problem, a settled record beats an open one; else ours wins. */
static void add_merged(struct kpar_text *text, const struct kpar_dictionary *stored,
                       const struct kpar_dictionary *own) {
  kpar_text_put(text, MAGIC VERSION "\n");
  for (size_t i = 0; i < stored->entries.count; i++) {
    const struct kpar_record *theirs = stored->entries.items[i].value;
    const struct kpar_record *ours = kpar_dictionary_find(own, stored->entries.items[i].key);
    bool replace = ours && ours->changed && (ours->chosen || !theirs->chosen);
    add_record(text, stored->entries.items[i].key, replace ? ours : theirs);
  }
  for (size_t i = 0; i < own->entries.count; i++) {
    const struct kpar_record *ours = own->entries.items[i].value;
    if (ours->changed && !kpar_dictionary_find(stored, own->entries.items[i].key))
      add_record(text, own->entries.items[i].key, ours);
  }
  kpar_text_put(text, "end\n");
}

bool kpar_tuning_file_update(const char *path, const struct kpar_dictionary *records) {
  char *resolved = realpath(path, NULL); /* a symbolic link stays one */
  const char *target = resolved ? resolved : path;
  int folder = kpar_folder_lock(target);
  struct kpar_dictionary stored = {0};
  bool done = kpar_tuning_file_read(target, &stored);
  if (done) {
    struct kpar_text text = {0};
    add_merged(&text, &stored, records);
    int error = kpar_file_replace(target, &text);
    if (error) done = refuse_for(path, "written", error);
    kpar_text_free(&text);
  }
  kpar_folder_unlock(folder);
  clear_records(&stored);
  free(resolved);
  return done;
}
