/* kpar-translate: one preprocessed file in, host and device source out. kparcc runs it. */
#include "emit/emit.h"
#include "pipeline.h"
#include "rewrite/rewrite.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct command {
  struct options options;
  bool clang_host;
  const char *input, *host_out, *device_out, *calls_out;
  string_list imports;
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
  struct options *options = &command->options;
  const char *import;
  if (takes_value(word, "--import=", &import)) {
    *APPEND(command->imports) = import;
    return;
  }
  if (sets_flag(word, "--cuda", &options->cuda) ||
      sets_flag(word, "--explain", &options->explain) ||
      sets_flag(word, "--openmp", &options->openmp) ||
      sets_flag(word, "--openmp=simd", &options->openmp_simd) ||
      sets_flag(word, "--adopt-openmp", &options->adopts_openmp) ||
      sets_flag(word, "--adopt-openacc", &options->adopts_openacc) ||
      sets_flag(word, "--verify", &options->verify) ||
      sets_flag(word, "--host=clang", &command->clang_host) || strcmp(word, "--host=gcc") == 0 ||
      takes_value(word, "--dump=", &options->dump) ||
      takes_value(word, "--calls-out=", &command->calls_out) ||
      takes_value(word, "--host-out=", &command->host_out) ||
      takes_value(word, "--device-out=", &command->device_out))
    return;
  if (strncmp(word, "--", 2) == 0 || command->input) refuse(2, format("unknown option '%s'", word));
  command->input = word;
}

static void read_command(const char *const *words, struct command *command) {
  struct options *options = &command->options;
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

/* Writes no file if the source is best compiled as it stands. */
static void *run(void *given) {
  const struct command *command = given;
  struct input input = {.source = read_source(command->input), .options = command->options};
  input.host = semantics_read(&input.source, command->clang_host, command->host_options,
                              command->host_option_count);
  if (semantics_problem(&input.host))
    refuse(1, format("%s: %s", input.source.main_file, semantics_problem(&input.host)));
  EACH (path, command->imports) *APPEND(input.others) = read_source(*path);
  struct translation translation = rewrite_and_translate(&input);
  struct unit *unit = translation.unit;
  if (unit && unit->report.errors) exit(1);
  if (input.options.explain)
    fprintf(stderr, "%s%s", unit ? explain(unit) : "", translation.explanation);
  if (translation.calls_out) write_file(command->calls_out, "");
  if (!unit) return NULL;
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
