/* kparcc: does what cc would do with its arguments, and translates the C files with directives. */
#include "compile.h"
#include "files.h"
#include "link.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Counts the runs of kparcc above this one. */
#define DEPTH_VARIABLE "KPAR_DRIVER_DEPTH"
enum { MAX_DEPTH = 4 };

/* ROOT/bin/kparcc, after every symbolic link. */
static const char *find_root(void) {
  char *path = realpath("/proc/self/exe", NULL);
  if (!path) fail("cannot find kparcc's own folder: %s", strerror(errno));
  for (int i = 0; i < 2 && strrchr(path, '/'); i++) *strrchr(path, '/') = '\0';
  const char *root = format("%s", path);
  free(path);
  return root;
}

/* The host compiler may lead back to kparcc, as mpicc does with OMPI_CC=kparcc. The outermost run
 * then does the work, and the others only pass its commands on. */
static bool is_nested(const Request *request) {
  const char *text = environment(DEPTH_VARIABLE);
  long depth = text ? strtol(text, NULL, 10) : 0;
  if (depth >= MAX_DEPTH)
    fail("the host compiler '%s' is kparcc itself; name GCC or Clang with --kpar-cc",
         request->compiler.items[0]);
  setenv(DEPTH_VARIABLE, format("%ld", depth + 1), 1);
  return depth > 0;
}

static size_t count_inputs(Arguments arguments, InputKind kind) {
  size_t count = 0;
  for (size_t i = 0; i < arguments.count; i++)
    count += arguments.items[i].role == ROLE_INPUT && arguments.items[i].kind == kind;
  return count;
}

static size_t count_sources(Arguments arguments) {
  size_t count = 0;
  for (size_t i = 0; i < arguments.count; i++) count += is_source(&arguments.items[i]);
  return count;
}

static bool reads_macros(Arguments arguments) {
  return has_word(arguments, "-") || count_inputs(arguments, INPUT_C) ||
         count_inputs(arguments, INPUT_HEADER) || count_inputs(arguments, INPUT_OTHER_WITH_MACROS);
}

/* Runs the user's command, or what is left of it once its sources are compiled. */
static int pass_through(const Request *request, bool with_sources, bool with_environment) {
  Arguments arguments = request->arguments;
  Words command = {0};
  const Argument *last = arguments.count ? &arguments.items[arguments.count - 1] : NULL;
  bool lacks_value = last && !last->next && takes_next_word(last->word);
  for (size_t i = 0; i < arguments.count; i++)
    if (with_sources || !is_source(&arguments.items[i]))
      add_argument(&command, &arguments.items[i]);
  if (with_environment && !lacks_value) add_kpar_environment(&command, request);
  return run_host(request, command, (Plumbing){0});
}

/* Of several, the one that stops earliest. Null if the command links. */
static const char *stop_option(Arguments arguments) {
  const char *stop = NULL;
  for (size_t i = 0; i < arguments.count; i++) {
    const char *word = arguments.items[i].word;
    if (arguments.items[i].role != ROLE_STOP) continue;
    if (equal(word, "-fsyntax-only")) return word;
    if (equal(word, "-S") || equal(word, "--assemble")) stop = "-S";
    if (!stop) stop = "-c";
  }
  return stop;
}

static Job plan_job(const Request *request, Argument source) {
  const char *stop = stop_option(request->arguments);
  const char *stem = stem_of(source.word);
  if (!stop) return (Job){request, source, NULL, "-c", temporary(format("%s.o", stem)), true};
  Job job = {request, source, .stop = stop};
  if (equal(stop, "-fsyntax-only")) return job;
  const Argument *output = last_with(request->arguments, ROLE_OUTPUT);
  bool llvm = has_word(request->arguments, "-emit-llvm");
  const char *suffix = equal(stop, "-S") ? (llvm ? "ll" : "s") : (llvm ? "bc" : "o");
  job.output = output ? output->value : format("%s%s.%s", stem[0] == '-' ? "./" : "", stem, suffix);
  return job;
}

/* Each source is compiled by itself, since only translated ones may get -fopenmp. Like cc, goes on
 * after a source that fails. */
static int build(const Request *request) {
  Arguments arguments = request->arguments;
  Arguments objects = {allocate(arguments.count * sizeof(Argument)), arguments.count};
  int status = 0;
  for (size_t i = 0; i < arguments.count; i++) {
    objects.items[i] = arguments.items[i];
    if (!is_source(&arguments.items[i])) continue;
    Job job = plan_job(request, arguments.items[i]);
    int result = compile(job);
    if (result > status) status = result;
    objects.items[i] = (Argument){.word = job.output, .role = ROLE_INPUT};
  }
  if (status || request->emit) return status;
  if (!stop_option(arguments)) return link_program(request, objects);
  size_t headers = count_inputs(arguments, INPUT_HEADER);
  return headers || count_inputs(arguments, INPUT_LINKER) ? pass_through(request, false, headers)
                                                          : 0;
}

/* Commands that can make no kernel, and those that the host compiler is going to refuse. */
static bool is_for_host_alone(Arguments arguments) {
  size_t c_sources =
      count_inputs(arguments, INPUT_C) + count_inputs(arguments, INPUT_PREPROCESSED_C);
  const char *stop = stop_option(arguments);
  if (last_with(arguments, ROLE_PASS_THROUGH)) return true;
  if (!stop) return !count_sources(arguments) && count_inputs(arguments, INPUT_HEADER);
  return !c_sources || (count_sources(arguments) > 1 && last_with(arguments, ROLE_OUTPUT) &&
                        !equal(stop, "-fsyntax-only"));
}

static int serve(const Request *request) {
  Arguments arguments = request->arguments;
  if (is_nested(request)) return pass_through(request, true, false);
  if (request->emit && !count_inputs(arguments, INPUT_C) &&
      !count_inputs(arguments, INPUT_PREPROCESSED_C))
    fail("--kpar-emit needs a C source");
  if (!request->emit && is_for_host_alone(arguments))
    return pass_through(request, true, reads_macros(arguments));
  return build(request);
}

int main(int argc, char **argv) {
  Words words = {0};
  for (int i = 1; i < argc; i++) words_push(&words, argv[i]);
  Request request = read_request(words);
  if (request.help) print_help();
  if (request.version) puts("kparcc " KPAR_VERSION);
  if (request.help || request.version) return 0;
  request.root = find_root();
  start_processes(request.verbose);
  int status = serve(&request);
  stop_if_signalled();
  return status;
}
