/* kpar-translate: one preprocessed file in, host and device source out. kparcc runs it. */
#include "emit/emit.h"
#include "pipeline.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct command {
  struct unit unit;
  const char *input, *host_out, *device_out;
  const char *const *host_options; /* of the compiler proper */
  size_t host_option_count;
};

static _Noreturn void refuse(int status, const char *problem) {
  fprintf(stderr, "kpar: error: %s\n", problem);
  exit(status);
}

static bool takes_value(const char *word, const char *option, const char **value) {
  bool matches = strncmp(word, option, strlen(option)) == 0;
  if (matches) *value = word + strlen(option);
  return matches;
}

static bool sets_flag(const char *word, const char *option, bool *flag) {
  *flag |= strcmp(word, option) == 0;
  return strcmp(word, option) == 0;
}

static void read_option(const char *word, struct command *command) {
  struct options *options = &command->unit.options;
  if (sets_flag(word, "--cuda", &options->cuda) ||
      sets_flag(word, "--explain", &options->explain) ||
      sets_flag(word, "--openmp", &options->openmp) ||
      sets_flag(word, "--openmp=simd", &options->openmp_simd) ||
      sets_flag(word, "--verify", &options->verify) ||
      sets_flag(word, "--host=clang", &command->unit.clang_host) ||
      strcmp(word, "--host=gcc") == 0 || takes_value(word, "--dump=", &options->dump) ||
      takes_value(word, "--host-out=", &command->host_out) ||
      takes_value(word, "--device-out=", &command->device_out))
    return;
  if (strncmp(word, "--", 2) == 0 || command->input) refuse(2, format("unknown option '%s'", word));
  command->input = word;
}

static void read_command(const char *const *words, struct command *command) {
  struct options *options = &command->unit.options;
  for (; *words && strcmp(*words, "--") != 0; words++) read_option(*words, command);
  options->warnings = true;
  for (command->host_options = words; *words; words++, command->host_option_count++)
    options->warnings &= strcmp(*words, "-w") != 0;
  if (!command->input) refuse(2, "kpar-translate is a part of kparcc; run that instead");
  if (options->dump && other_pass_names(options->dump))
    refuse(2, format("there is no pass '%s'; the passes are %s", options->dump,
                     other_pass_names(options->dump)));
}

static struct source read_source(const char *path) {
  struct text text = {0};
  char block[1 << 16];
  FILE *file = fopen(path, "rb");
  while (file && !feof(file) && !ferror(file))
    text_append(&text, block, fread(block, 1, sizeof block, file));
  if (!file || ferror(file) || fclose(file) != 0)
    refuse(1, format("cannot read %s: %s", path, strerror(errno)));
  return source_read(text_string(&text), text.length);
}

static void write_file(const char *path, const char *text) {
  if (!path) return;
  bool is_stdout = strcmp(path, "-") == 0;
  FILE *file = is_stdout ? stdout : fopen(path, "wb");
  if (!file || fputs(text, file) < 0 || (is_stdout ? fflush(file) : fclose(file)) != 0)
    refuse(1, format("cannot write %s: %s", path, strerror(errno)));
}

static void *run(void *given) {
  struct command *command = given;
  struct unit *unit = &command->unit;
  unit->source = read_source(command->input);
  struct semantics host = semantics_read(&unit->source, unit->clang_host, command->host_options,
                                         command->host_option_count);
  if (semantics_problem(&host))
    refuse(1, format("%s: %s", unit->source.main_file, semantics_problem(&host)));
  unit->semantics = semantics_by_offset(&unit->source, host);
  bool is_translated = translate(unit);
  report_print(&unit->report, &unit->source, stderr);
  if (!is_translated) exit(1);
  if (unit->options.explain) fputs(explain(unit), stderr);
  const char *device_text = unit->has_device_code ? emit_cuda(unit) : NULL;
  write_file(command->host_out, emit_host(unit));
  if (device_text) write_file(command->device_out, device_text);
  return NULL;
}

int main(int argc, char **argv) {
  static struct command command;
  pthread_attr_t roomy;
  pthread_t thread;
  (void)argc;
  read_command((const char *const *)argv + 1, &command);
  /* Clang and the passes recurse over expressions, which generated code can make very deep. */
  pthread_attr_init(&roomy);
  pthread_attr_setstacksize(&roomy, (size_t)1 << 30);
  int failure = pthread_create(&thread, &roomy, run, &command);
  if (failure) refuse(1, format("cannot start: %s", strerror(failure)));
  return pthread_join(thread, NULL);
}
