/* Prints what device code has recorded, with the host's C library. */
#include "gpu/reports.h"

#include "core/settings.h"
#include "gpu/pool.h"
#include "gpu/session.h"
#include "support/allocate.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

/* glibc's assert.h hides it under NDEBUG. */
_Noreturn void __assert_fail(const char *expression, const char *file, unsigned line,
                             const char *function);

typedef unsigned long long word;

enum { DEFAULT_MIB = 64 };

static struct kpar_channel *_Atomic channel;
static unsigned channel_resets;
static pthread_mutex_t take_lock = PTHREAD_MUTEX_INITIALIZER;

static bool has_channel(void) { return channel && channel_resets == kpar_gpu.resets; }

struct kpar_channel *kpar_reports_channel(bool output) {
  if (!has_channel()) channel = kpar_gpu_pinned(sizeof *channel);
  channel_resets = kpar_gpu.resets;
  if (output && !channel->output) {
    size_t bytes = kpar_max((size_t)kpar_setting_number("KPAR_PRINT_MIB", DEFAULT_MIB), 1) << 20;
    channel->output = kpar_gpu_pinned(bytes);
    channel->capacity = bytes / sizeof(word);
  }
  return channel;
}

struct reader {
  const word *arguments;
  unsigned count;
  const word *strings;
};

static struct reader read_record(const struct kpar_record *record) {
  const word *arguments = (const word *)(record + 1);
  return (struct reader){arguments, record->argument_count, arguments + record->argument_count};
}

static const void *next_string(struct reader *reader, unsigned size) {
  const void *text = reader->strings;
  reader->strings += (size == 1 ? strlen(text) : size * wcslen(text)) / sizeof(word) + 1;
  return text;
}

/* The conversion, with its width and precision as arguments, and with `length` as its length. */
static void respell(char *spelling, size_t size, const struct kpar_conversion *found,
                    const char *length) {
  snprintf(spelling, size, "%%%.*s*.*%s%c", (int)kpar_min(found->flags_end - found->flags, 32),
           found->flags, length, found->end[-1]);
}

static void print_conversion(FILE *file, const struct kpar_conversion *found,
                             struct reader *reader) {
  char letter = found->end[-1], spelling[48];
  bool has_width = found->width.argument >= 0 || found->width.literal >= 0;
  int width = has_width ? kpar_amount_of(found->width, reader->arguments, reader->count) : 0;
  int precision = kpar_amount_of(found->precision, reader->arguments, reader->count);
  word value = reader->arguments[found->argument];
  bool wide = kpar_one_of(*found->length, "lLqjzZt");
  if (kpar_one_of(letter, "sSp")) {
    unsigned size = kpar_character_size(found, reader->arguments, reader->count);
    respell(spelling, sizeof spelling, found, wide && letter == 's' ? "l" : "");
    fprintf(file, spelling, width, precision,
            size ? next_string(reader, size) : kpar_pointer(value));
  } else if (kpar_one_of(letter, "eEfFgGaA")) {
    double real;
    memcpy(&real, &value, sizeof real);
    respell(spelling, sizeof spelling, found, "");
    fprintf(file, spelling, width, precision, real);
  } else if (wide && letter != 'c') {
    respell(spelling, sizeof spelling, found, "ll");
    fprintf(file, spelling, width, precision, value);
  } else {
    bool half = *found->length == 'h';
    respell(spelling, sizeof spelling, found,
            wide                      ? "l"
            : !half                   ? ""
            : found->length[1] == 'h' ? "hh"
                                      : "h");
    fprintf(file, spelling, width, precision, (int)value);
  }
}

/* Returns false at a %n, whose target is gone by now. */
static bool print_record(FILE *file, const struct kpar_record *record) {
  struct reader reader = read_record(record);
  const char *text = next_string(&reader, 1);
  struct kpar_conversion found;
  for (int next = 0; kpar_next_conversion(text, &next, &found); text = found.end) {
    fwrite(text, 1, (size_t)(found.start - text), file);
    if (found.end[-1] == 'n') return false;
    if ((unsigned)found.argument < reader.count)
      print_conversion(file, &found, &reader);
    else if (found.end[-1] == '%')
      fputc('%', file);
    else
      fwrite(found.start, 1, (size_t)(found.end - found.start), file);
  }
  fputs(text, file);
  return true;
}

struct kpar_output kpar_reports_take(void) {
  if (!has_channel()) return (struct kpar_output){0};
  pthread_mutex_lock(&take_lock);
  size_t count = kpar_min(channel->used, channel->capacity), bytes = count * sizeof(word);
  struct kpar_output output = {count ? kpar_resized(NULL, bytes, 1) : NULL, count,
                               count < channel->used};
  if (count) memcpy(output.words, channel->output, bytes), memset(channel->output, 0, bytes);
  channel->used = 0;
  pthread_mutex_unlock(&take_lock);
  return output;
}

const char *kpar_reports_print(struct kpar_output output) {
  bool valid = true;
  kpar_defer_cancellation();
  for (size_t at = 0; at < output.count && valid;) {
    const struct kpar_record *record = (const struct kpar_record *)(output.words + at);
    if (record->ready != KPAR_RECORD_READY) {
      at++;
      continue;
    }
    FILE *file = record->kind == KPAR_RECORD_STDERR ? stderr : stdout;
    flockfile(file);
    valid = print_record(file, record);
    funlockfile(file);
    at += record->words;
  }
  free(output.words);
  kpar_allow_cancellation();
  if (!valid) return "%n does not work in printf on a GPU";
  return output.overflowed ? "it printed more than fits the GPU's output buffer, and the rest is "
                             "lost; raise KPAR_PRINT_MIB"
                           : NULL;
}

const char *kpar_reports_obey(const void **kernel) {
  static char message[2048];
  if (!has_channel() || !channel->stopped) return NULL;
  *kernel = channel->kernel;
  const struct kpar_record *record = (const struct kpar_record *)channel->stop;
  struct reader reader = read_record(record);
  if (record->kind == KPAR_RECORD_EXIT) exit((int)reader.arguments[0]);
  if (record->kind == KPAR_RECORD_ABORT) abort();
  if (record->kind == KPAR_RECORD_ASSERT) {
    next_string(&reader, 1);
    const char *expression = next_string(&reader, 1);
    const char *file = next_string(&reader, 1);
    const char *function = reader.arguments[3] ? next_string(&reader, 1) : NULL;
    __assert_fail(expression, file, (unsigned)reader.arguments[2], function);
  }
  FILE *file = fmemopen(message, sizeof message - 1, "w");
  if (!file) return "it stopped";
  print_record(file, record);
  fclose(file);
  return message;
}
