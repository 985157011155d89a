/* Splits a cc command line into compilations and a link, or leaves it to the host compiler. */
#include "build.h"

#include "classify.h"
#include "compile.h"
#include "detect.h"
#include "files.h"
#include "link.h"
#include "temporary.h"
#include "whole_program.h"

static bool reads_macros(Arguments arguments) {
  return has_word(arguments, "-") || has_input(arguments, INPUT_C) ||
         has_input(arguments, INPUT_HEADER) || has_input(arguments, INPUT_OTHER_WITH_MACROS);
}

/* An option at the end that lacks its value would take one of kpar's words for it. */
static bool lacks_last_value(Arguments arguments) {
  const Argument *last = arguments.count ? &arguments.items[arguments.count - 1] : NULL;
  return last && !last->next && takes_next_word(last->word);
}

static int run_whole(const Request *request, bool with_definitions) {
  Arguments arguments = request->arguments;
  Words command = {0};
  for (size_t i = 0; i < arguments.count; i++) add_argument(&command, &arguments.items[i]);
  if (with_definitions && !lacks_last_value(arguments)) add_kpar_definitions(&command, request);
  return run_host(request, command, (Plumbing){0});
}

/* What is left of a command that does not link, once its sources are compiled: headers to
 * precompile, and linker inputs to warn of. */
static int run_without_sources(const Request *request) {
  Arguments arguments = request->arguments;
  bool headers = has_input(arguments, INPUT_HEADER);
  if (!headers && !has_input(arguments, INPUT_LINKER)) return 0;
  Request rest = *request;
  rest.arguments = (Arguments){allocate(arguments.count * sizeof(Argument)), 0};
  for (size_t i = 0; i < arguments.count; i++)
    if (!is_source(&arguments.items[i]))
      rest.arguments.items[rest.arguments.count++] = arguments.items[i];
  return run_whole(&rest, headers);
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
  if (!stop)
    return (Job){request, source, .stop = "-c", .output = temporary(format("%s.o", stem)),
                 .linked = true};
  Job job = {request, source, .stop = stop};
  if (equal(stop, "-fsyntax-only")) return job;
  bool llvm = has_word(request->arguments, "-emit-llvm");
  const char *suffix = equal(stop, "-S") ? (llvm ? "ll" : "s") : (llvm ? "bc" : "o");
  const char *usual = format("%s%s.%s", stem[0] == '-' ? "./" : "", stem, suffix);
  job.output = last_value(request->arguments, ROLE_OUTPUT, usual);
  return job;
}

/* Each source is compiled by itself, since only translated ones may get -fopenmp. Like cc, goes on
 * after a source that fails. */
static int compile_and_link(const Request *request) {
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
  if (stop_option(arguments)) return run_without_sources(request);
  status = complete_objects(request, objects);
  return status ? status : link_program(request, objects);
}

/* Commands that can make no kernel, and those that the host compiler is going to refuse. */
static bool is_for_host_alone(Arguments arguments) {
  const char *stop = stop_option(arguments);
  if (last_with(arguments, ROLE_PASS_THROUGH)) return true;
  size_t sources = count_where(arguments, is_source);
  if (!stop) return !sources && has_input(arguments, INPUT_HEADER);
  if (!count_where(arguments, is_c_source)) return true;
  return sources > 1 && last_with(arguments, ROLE_OUTPUT) && !equal(stop, "-fsyntax-only");
}

/* The program is right without them, but not parallel, which its author would not expect. */
static void warn_of_ignored_directives(Arguments arguments) {
  Text text = {0};
  for (size_t i = 0; i < arguments.count; i++) {
    const Argument *source = &arguments.items[i];
    if (source->kind == INPUT_OTHER_WITH_MACROS && read_file(source->word, &text) &&
        has_directive(text))
      report("warning",
             "%s is not C, so its kpar directives are ignored; move the loops to a C file",
             source->word);
  }
}

int build(const Request *request) {
  Arguments arguments = request->arguments;
  if (request->emit && !count_where(arguments, is_c_source)) fail("--kpar-emit needs a C source");
  if (!last_with(arguments, ROLE_PASS_THROUGH) && !has_word(arguments, "-w"))
    warn_of_ignored_directives(arguments);
  if (request->emit || !is_for_host_alone(arguments)) return compile_and_link(request);
  return run_whole(request, reads_macros(arguments));
}

int pass_on(const Request *request) { return run_whole(request, false); }
