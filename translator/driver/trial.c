/* Compiles a source on the guess that it has no directive.
 *
 * Only preprocessing tells for sure whether there is one, but it would add a third to an
 * unoptimised build. So a source that shows no sign of one is compiled on trial, with its messages
 * held back. If the headers that it read show none either, the result stands. */
#include "trial.h"

#include "detect.h"
#include "files.h"
#include "rule.h"
#include "temporary.h"

#include <string.h>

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
  return last_value(job->request->arguments, ROLE_FORCED_HEADER, first_included(source));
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

Trial try_plain(const Job *job, Text source) {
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
