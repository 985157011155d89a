/* Lets kernels call functions of other files that have no directive.
 *
 * As with link-time optimisation, an object carries what it was made from, in a section that the
 * linker drops. The link translates once more each file whose loops call out, and the translator
 * takes the bodies that it needs from the other objects' sources. */
#include "whole_program.h"

#include "detect.h"
#include "files.h"
#include "response.h"
#include "symbols.h"
#include "temporary.h"

#include <string.h>

/* It holds three strings: whether the file calls out, its command, and its text. */
#define SECTION ".kpar.source"

static bool keeps_sources(const Request *request) {
  return request->cuda && (request->openmp || request->openacc || request->whole_program);
}

static Words command_of(const Job *job) {
  const Request *request = job->request;
  Words words = {0};
  words_extend(&words, request->compiler.items, request->compiler.count);
  words_extend(&words, request->own_options.items, request->own_options.count);
  add_options(&words, request->arguments, TO_GENERATED);
  WORDS_ADD(&words, "-w", format("%s.c", stem_of(job->source.word)));
  return words;
}

/* What is no ELF file, such as Clang's bitcode, goes without. */
void keep_source(const Job *job, Text flat, bool calls_out) {
  if (!keeps_sources(job->request) || !equal(job->stop, "-c") || !is_elf_file(job->output)) return;
  Words words = command_of(job), command = {0};
  Text section = {0}, joined = join_quoted(words.items, words.count);
  text_add(&section, "%d%c%s%c", calls_out, '\0', joined.data, '\0');
  text_append(&section, flat.data, flat.length);
  const char *path = temporary("section");
  write_file(path, section);
  WORDS_ADD(&command, "objcopy", "--add-section", format("%s=%s", SECTION, path),
            "--set-section-flags", format("%s=exclude,readonly", SECTION), job->output);
  if (run(command, (Plumbing){0}) != 0) fail("cannot add its source to %s", job->output);
}

typedef struct {
  Argument *object;
  bool calls_out;
  Words command;
  Preprocessed flat;
} Source;
typedef LIST(Source) Sources;

static void add_source(Sources *sources, Argument *object) {
  Text section = section_of(object->word, SECTION);
  size_t text = section.length > 2 ? 2 + strlen(section.data + 2) + 1 : 0;
  if (!text || text >= section.length) return;
  Source *source = APPEND(*sources);
  *source = (Source){object,
                     section.data[0] == '1',
                     split_quoted(section.data + 2),
                     {.path = temporary("flat.i")}};
  text_append(&source->flat.text, section.data + text, section.length - text);
}

/* The options that may change what a function computes. */
static const char *code_options(Words command) {
  Text text = {0};
  for (size_t i = 0; i < command.count; i++) {
    const char *word = command.items[i];
    if (starts_with(word, "-f") || starts_with(word, "-m") || equal(word, "-Ofast"))
      text_add(&text, "%s ", word);
  }
  return text_string(&text);
}

/* A file with directives of kpar's own may now be refused. Any other is right as it is. */
static int complete(const Request *link, const Source *source, Sources sources) {
  Request request = read_request(source->command);
  request.root = link->root;
  request.headers = link->headers;
  Job job = {.request = &request,
             .source = *last_with(request.arguments, ROLE_INPUT),
             .stop = "-c",
             .output = temporary(base_name(source->object->word))};
  EACH (other, sources)
    if (other != source && equal(code_options(other->command), code_options(source->command)))
      words_push(&job.imports, other->flat.path);
  if (!job.imports.count) return 0;
  int status = translate(&job, source->flat, &(bool){false});
  if (!status && is_regular_file(job.output)) source->object->word = job.output;
  return has_directive(source->flat.text) ? status : 0;
}

/* In a shared library, or under --wrap, a call may reach another function. */
static bool may_redirect_calls(Arguments arguments) {
  for (size_t i = 0; i < arguments.count; i++) {
    const Argument *argument = &arguments.items[i];
    if ((argument->role == ROLE_LINKER_LIST || argument->role == ROLE_LINKER_WORD) &&
        (strstr(argument->value, "-wrap") || strstr(argument->value, "muldefs") ||
         strstr(argument->value, "multiple-definition")))
      return true;
  }
  return has_word(arguments, "-shared");
}

int complete_objects(const Request *request, Arguments arguments) {
  Sources sources = {0};
  bool calls_out = false;
  for (size_t i = 0; i < arguments.count; i++)
    if (arguments.items[i].role == ROLE_INPUT) add_source(&sources, &arguments.items[i]);
  EACH (source, sources) calls_out |= source->calls_out;
  if (!calls_out || may_redirect_calls(arguments)) return 0;
  EACH (source, sources) write_file(source->flat.path, source->flat.text);
  int status = 0;
  EACH (source, sources)
    if (source->calls_out) status |= complete(request, source, sources);
  return status;
}
