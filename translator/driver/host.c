/* Commands for the host compiler. */
#include "host.h"

#include "files.h"
#include "response.h"
#include "temporary.h"

#include <stdlib.h>
#include <string.h>

/* Well below what Linux allows for arguments and environment together. */
enum { LONGEST_COMMAND = 64 * 1024 };

static long macro_value(Text macros, const char *name) {
  const char *definition = format("#define %s ", name);
  const char *found = text_find(macros, definition);
  return found ? strtol(found + strlen(definition), NULL, 10) : 0;
}

Host identify_host(Text macros) {
  long clang = macro_value(macros, "__clang_major__");
  return (Host){.clang = clang != 0,
                .version = clang ? clang : macro_value(macros, "__GNUC__"),
                .avx2 = macro_value(macros, "__AVX2__") && !macro_value(macros, "__AVX512F__")};
}

int run_host(const Request *request, Words arguments, Plumbing plumbing) {
  Words command = {0};
  words_extend(&command, request->compiler.items, request->compiler.count);
  Text joined = join_quoted(arguments.items, arguments.count);
  if (joined.length <= LONGEST_COMMAND) {
    words_extend(&command, arguments.items, arguments.count);
  } else {
    const char *path = temporary("arguments");
    write_file(path, joined);
    words_push(&command, format("@%s", path));
  }
  return run(command, plumbing);
}

/* The compiler's driver lists its commands under -###. That shows each option in one spelling, and
 * also those from a wrapper script, a specs file or a configuration file. A program that lists no
 * such command is taken to add nothing. */
Words effective_options(const Request *request) {
  Words words = {0}, query = {0}, options = {0};
  add_options(&words, request->arguments, TO_GENERATED);
  words_extend(&query, words.items, words.count);
  WORDS_ADD(&query, "-###", "-S", "-x", "c", "/dev/null", "-o", "/dev/null");
  Text listing = {0};
  run_host(request, query, (Plumbing){.diagnostics = &listing});
  Words lines = split_at(listing.data, '\n');
  for (size_t i = 0; i < lines.count; i++)
    if (lines.items[i][0] == ' ' && strstr(lines.items[i], "cc1"))
      words = split_quoted(lines.items[i]);
  for (size_t i = 0; i < words.count; i++)
    if (words.items[i][0] == '-') words_push(&options, words.items[i]);
  return options;
}

void add_kpar_definitions(Words *command, const Request *request) {
  WORDS_ADD(command, "-D__KPAR__", "-isystem", request->headers);
  if (request->openacc)
    WORDS_ADD(command, "-U_OPENACC", "-D_OPENACC=201711", "-isystem",
              format("%s/kpar/openacc", request->headers));
  if (request->check) words_push(command, "-D__KPAR_CHECK__");
}

void add_openmp(Words *command, Arguments arguments) {
  if (!switched_on(arguments, ROLE_OPENMP)) words_push(command, "-fopenmp");
}

const char *dependency_file(const Job *job) {
  Arguments arguments = job->request->arguments;
  if (!last_with(arguments, ROLE_DEPENDENCIES)) return NULL;
  const char *output = last_value(arguments, ROLE_OUTPUT, base_name(job->source.word));
  return last_value(arguments, ROLE_DEPENDENCY_FILE, format("%s.d", without_suffix(output)));
}

/* The compiler would derive both names from the -o of the step, which may be a temporary file. */
static void name_dependencies(Words *command, const Job *job) {
  Arguments arguments = job->request->arguments;
  const char *output =
      last_value(arguments, ROLE_OUTPUT, format("%s.o", stem_of(job->source.word)));
  if (!last_with(arguments, ROLE_DEPENDENCY_FILE)) WORDS_ADD(command, "-MF", dependency_file(job));
  if (!last_with(arguments, ROLE_DEPENDENCY_TARGET)) WORDS_ADD(command, "-MQ", output);
}

Words source_command(const Job *job, unsigned step) {
  const Argument *source = &job->source;
  Words command = {0};
  add_options(&command, job->request->arguments, step);
  if (source->kind == INPUT_C || source->kind == INPUT_OTHER_WITH_MACROS) {
    add_kpar_definitions(&command, job->request);
    if (dependency_file(job)) name_dependencies(&command, job);
  }
  if (source->language) WORDS_ADD(&command, "-x", source->language);
  words_push(&command, job->input ? "-" : source->word);
  return command;
}

static Host ask_host(const Request *request) {
  Words command = {0};
  WORDS_ADD(&command, "-E", "-dM", "-x", "c", "/dev/null");
  const char *path = temporary("macros");
  Text macros = {0};
  if (run_host(request, command, (Plumbing){.output = path}) == 0) read_file(path, &macros);
  return identify_host(macros);
}

/* Coverage notes and the like belong beside the program, under the names that the compiler gives
 * them when it compiles and links in one command. */
const char *side_file_prefix(const Job *job) {
  Host host = ask_host(job->request);
  if (host.version < (host.clang ? 17 : 11)) return NULL; /* no such -dumpdir */
  Arguments arguments = job->request->arguments;
  const char *output = last_value(arguments, ROLE_OUTPUT, "a.out");
  const char *program = equal(output, "a.out") ? "a" : output;
  size_t inputs = 0;
  for (size_t i = 0; i < arguments.count; i++) inputs += arguments.items[i].role == ROLE_INPUT;
  const char *name = base_name(program);
  if (host.clang || inputs > 1 || !equal(name, stem_of(job->source.word)))
    return format("%s-", program);
  return name > program ? format("%.*s", (int)(name - program), program) : "./";
}

void add_output(Words *command, const Job *job) {
  words_push(command, job->stop);
  if (job->output) WORDS_ADD(command, "-o", job->output);
  bool has_side_files = job->linked && last_with(job->request->arguments, ROLE_SIDE_FILES);
  const char *prefix = has_side_files ? side_file_prefix(job) : NULL;
  if (prefix) WORDS_ADD(command, "-dumpdir", prefix);
}

Words plain_command(const Job *job) {
  Words command = source_command(job, TO_PLAIN);
  add_output(&command, job);
  return command;
}

int compile_plain(const Job *job) {
  return run_host(job->request, plain_command(job), (Plumbing){.input = job->input});
}
