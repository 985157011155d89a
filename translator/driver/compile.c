/* Compiles one source: as it stands if it has no directive, else through the translator.
 *
 * Only preprocessing tells for sure whether there is a directive, but it would add a third to an
 * unoptimised build. So a source that shows no sign of one is compiled on trial, with its messages
 * held back. If the headers that it read show none either, the result stands. */
#include "compile.h"

#include "detect.h"
#include "files.h"
#include "rule.h"
#include "translate.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
  bool made, stands;
  int status;
  Text diagnostics;
} Trial;

static bool is_pipe(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISFIFO(status.st_mode);
}

/* A stream can be read only once, and several steps may need it. */
static void save_stream(Job *job) {
  const char *path = job->source.word;
  if (!equal(path, "-") && !is_pipe(path)) return;
  int descriptor = equal(path, "-") ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
  Text text = {0};
  bool whole = descriptor >= 0 && read_descriptor(descriptor, &text);
  stop_if_signalled();
  if (!whole) fail("cannot read %s: %s", path, strerror(errno));
  if (!job->source.language) job->source.language = "c";
  job->input = temporary("input");
  write_file(job->input, text);
}

static Words plain_command(const Job *job) {
  Words command = source_command(job, TO_PLAIN);
  add_output(&command, job);
  return command;
}

static int compile_plain(const Job *job) {
  return run_host(job->request, plain_command(job), (Plumbing){.input = job->input});
}

static bool can_be_rewritten(const char *path) {
  if (!path || equal(path, "/dev/null")) return true;
  return !equal(path, "-") && !starts_with(path, "/dev/std") && !is_pipe(path);
}

/* Whether the command changes which headers count as the system's. */
static bool moves_system_headers(Arguments arguments) {
  for (size_t i = 0; i < arguments.count; i++) {
    const Argument *argument = &arguments.items[i];
    if (argument->role == ROLE_HEADER_FOLDER && is_system_header(format("%s/", argument->value)))
      return true;
  }
  return last_with(arguments, ROLE_SYSTEM_FOLDER) || environment("C_INCLUDE_PATH");
}

static bool lists_user_headers(const Job *job) { return has_word(job->request->arguments, "-MMD"); }

/* A trial needs a list of every header, and must leave nothing that cannot be taken back. */
static bool allows_trial(const Job *job) {
  Arguments arguments = job->request->arguments;
  if (!dependency_file(job) &&
      (last_with(arguments, ROLE_DEPENDENCY_FILE) || last_with(arguments, ROLE_DEPENDENCY_TARGET)))
    return false;
  if (lists_user_headers(job) && (job->input || moves_system_headers(arguments))) return false;
  return job->source.kind == INPUT_C && !last_with(arguments, ROLE_OPAQUE) &&
         !environment("DEPENDENCIES_OUTPUT") && !environment("SUNPRO_DEPENDENCIES") &&
         can_be_rewritten(job->output) && can_be_rewritten(dependency_file(job));
}

static unsigned clues_in_definitions(Arguments arguments) {
  Text text = {0};
  for (size_t i = 0; i < arguments.count; i++) {
    const Argument *argument = &arguments.items[i];
    if (argument->role == ROLE_DEFINE)
      text_append(&text, argument->value, strlen(argument->value) + 1);
  }
  return clues_in(text);
}

static const char *first_header(const Job *job, Text source) {
  const Argument *forced = last_with(job->request->arguments, ROLE_FORCED_HEADER);
  return forced ? forced->value : first_included(source);
}

/* Makes the command list every header, and returns where. -MMD would leave out the system's. */
static const char *ask_for_headers(Words *command, const Job *job) {
  if (dependency_file(job) && !lists_user_headers(job)) return dependency_file(job);
  for (size_t i = 0; i < command->count; i++)
    if (equal(command->items[i], "-MMD")) command->items[i] = "-MD";
  const char *path = temporary("headers.d");
  WORDS_ADD(command, "-MD", "-MF", path);
  return path;
}

static Trial try_plain(const Job *job, Text source) {
  Arguments arguments = job->request->arguments;
  unsigned clues = clues_in(source) | clues_in_definitions(arguments);
  if (may_have_directive(clues) || !allows_trial(job)) return (Trial){0};
  Words command = plain_command(job);
  const char *list = ask_for_headers(&command, job);
  Trial trial = {.made = true};
  set_unfinished(job->output);
  trial.status = run_host(job->request, command,
                          (Plumbing){.input = job->input, .diagnostics = &trial.diagnostics});
  if (trial.status) return trial;
  Rule rule = read_rule(list);
  trial.stands = !may_have_directive(clues | clues_in_files(rule.paths, first_header(job, source)));
  if (trial.stands && lists_user_headers(job))
    write_user_rule(dependency_file(job), rule, has_word(arguments, "-MP"));
  return trial;
}

static int accept_trial(const Trial *trial) {
  show_diagnostics(trial->diagnostics);
  return trial->status;
}

static int compile_c(const Job *job) {
  Text source = {0};
  if (job->request->emit) return translate(job, preprocess(job));
  if (!read_file(job->input ? job->input : job->source.word, &source)) return compile_plain(job);
  if (job->source.kind == INPUT_PREPROCESSED_C && !has_directive(source)) return compile_plain(job);

  Trial trial = try_plain(job, source);
  if (trial.stands) return accept_trial(&trial);
  Preprocessed flat = preprocess(job);
  if (flat.status || has_directive(flat.text)) {
    int status = translate(job, flat);
    if (status) remove_unfinished(); /* the trial's, which ignored the directives */
    return status;
  }
  return trial.made ? accept_trial(&trial) : compile_plain(job);
}

/* The compiler would refuse this, but no step shows it both names. */
static void check_output_is_not_source(const Job *job) {
  const Argument *option = last_with(job->request->arguments, ROLE_OUTPUT);
  struct stat source, output;
  if (option && stat(job->source.word, &source) == 0 && S_ISREG(source.st_mode) &&
      stat(option->value, &output) == 0 && source.st_dev == output.st_dev &&
      source.st_ino == output.st_ino)
    fail("input file '%s' is the same as output file", job->source.word);
}

int compile(Job job) {
  check_output_is_not_source(&job);
  if (job.source.kind != INPUT_C && job.source.kind != INPUT_PREPROCESSED_C)
    return job.request->emit ? 0 : compile_plain(&job);
  save_stream(&job);
  int status = compile_c(&job);
  set_unfinished(NULL);
  return status;
}
