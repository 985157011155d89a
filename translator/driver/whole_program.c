/* Lets kernels call functions of other files that have no directive.
 *
 * As with link-time optimisation, an object carries what it was made from, in a section that the
 * linker drops. The link translates once more each file whose loops call out, and the translator
 * takes the bodies that it needs from the other objects' sources. */
#include "whole_program.h"

#include "detect.h"
#include "files.h"
#include "link.h"
#include "response.h"
#include "symbols.h"
#include "temporary.h"

#include <stdlib.h>
#include <string.h>

/* It holds three strings: CALLS_OUT or an empty one, the file's command, and its text. */
#define SECTION ".kpar.source"
#define CALLS_OUT "kpar: its loops call other files"

static bool keeps_sources(const Request *request) {
  return request->cuda && (request->openmp || request->openacc || request->whole_program);
}

static Words command_of(const Job *job) {
  const Request *request = job->request;
  Words words = {0};
  words_extend(&words, request->compiler.items, request->compiler.count);
  words_extend(&words, request->own_options.items, request->own_options.count);
  add_options(&words, request->arguments, TO_GENERATED);
  WORDS_ADD(&words, "-w", format("./%s.c", stem_of(job->source.word)));
  return words;
}

/* What is no ELF file, such as Clang's bitcode, goes without. */
void keep_source(const Job *job, Text flat, bool calls_out) {
  if (!keeps_sources(job->request) || !equal(job->stop, "-c") || !is_elf_file(job->output)) return;
  /* Coverage notes and the like would belong to the first compilation. */
  calls_out &= !last_with(job->request->arguments, ROLE_SIDE_FILES);
  Words words = command_of(job), command = {0};
  Text section = {0}, joined = join_quoted(words.items, words.count);
  text_add(&section, "%s%c%s%c", calls_out ? CALLS_OUT : "", '\0', joined.data, '\0');
  text_append(&section, flat.data, flat.length);
  const char *path = temporary("section");
  write_file(path, section);
  WORDS_ADD(&command, "objcopy", "--add-section", format("%s=%s", SECTION, path),
            "--set-section-flags", format("%s=exclude,readonly", SECTION), job->output);
  if (run(command, (Plumbing){0}) != 0) fail("cannot add its source to %s", job->output);
}

/* An object of the link. */
typedef struct {
  Argument *input; /* itself, or its archive */
  bool is_member;
  Object object;
  bool calls_out, is_provider;
  bool has_later_rival; /* for callers that come after its archive */
  Words command;
  Preprocessed flat; /* its path is null if the object has no source */
  const char *replacement;
} Part;
typedef LIST(Part) Parts;

/* A partial link may have joined several sections. */
static void read_section(Part *part) {
  Text section = part->object.section;
  const char *end = section.data + section.length;
  const char *command = section.length ? strchr(section.data, '\0') + 1 : end;
  const char *text = command < end ? strchr(command, '\0') + 1 : end;
  if (text >= end || strchr(text, '\0') != end) return;
  part->calls_out = equal(section.data, CALLS_OUT);
  part->command = split_quoted(command);
  part->flat.path = temporary("flat.i");
  text_append(&part->flat.text, text, (size_t)(end - text));
  write_file(part->flat.path, part->flat.text);
}

/* The linker searches the folders of -L before any other. */
static const char *archive_named(const char *name, Arguments arguments) {
  Words folders = {0};
  for (size_t i = 0; i < arguments.count; i++) {
    if (arguments.items[i].role != ROLE_LIBRARY_FOLDER) continue;
    if (strchr("=$", arguments.items[i].value[0])) break; /* it lies under the linker's sysroot */
    words_push(&folders, arguments.items[i].value);
  }
  Words found = find_library(name, folders);
  return found.count && ends_with(found.items[0], ".a") ? found.items[0] : NULL;
}

/* A program's own archives are often named by -l. Their paths mean the same to the linker. */
static void name_archives_by_path(Arguments arguments) {
  for (Argument *each = arguments.items; each < arguments.items + arguments.count; each++) {
    const char *path = each->role == ROLE_LIBRARY ? archive_named(each->value, arguments) : NULL;
    if (path && mentions(path, SECTION))
      *each = (Argument){.word = path, .role = ROLE_INPUT, .kind = INPUT_LINKER};
  }
}

/* Archives that need each other are named several times. */
static bool is_repeated(const Argument *input, Arguments arguments) {
  for (const Argument *earlier = arguments.items; earlier < input; earlier++)
    if (earlier->role == ROLE_INPUT && equal(earlier->word, input->word)) return true;
  return false;
}

static bool names_linker_input(const Argument *argument) {
  if (argument->role != ROLE_LINKER_LIST && argument->role != ROLE_LINKER_WORD) return false;
  Words words = split_at(argument->value, ',');
  for (size_t i = 0; i < words.count; i++) {
    const char *word = words.items[i];
    if (starts_with(word, "-l") || starts_with(word, "--library") || *word == '@' ||
        is_regular_file(word))
      return true;
  }
  return false;
}

static bool is_unseen_library(const Argument *argument) {
  return argument->role == ROLE_LIBRARY
             ? !strstr(" m rt dl pthread gomp ", format(" %s ", argument->value))
             : names_linker_input(argument);
}

/* The linker would leave out a member whose functions have all been brought into their callers. */
static bool runs_unasked(const Part *part) {
  return text_find(part->flat.text, "constructor") || text_find(part->flat.text, "destructor");
}

static Parts read_parts(Arguments arguments) {
  Parts parts = {0};
  bool follows_unseen = false; /* a library that may define the same functions, and so win */
  for (Argument *input = arguments.items; input < arguments.items + arguments.count; input++) {
    bool is_archive = false;
    if (is_repeated(input, arguments)) continue;
    Objects objects =
        input->role == ROLE_INPUT ? objects_in(input->word, SECTION, &is_archive) : (Objects){0};
    EACH (object, objects) {
      Part *part = APPEND(parts);
      *part = (Part){input, is_archive, .object = *object};
      read_section(part);
      part->is_provider =
          part->flat.path && !(is_archive && (follows_unseen || runs_unasked(part)));
    }
    if (input->role == ROLE_INPUT ? objects.count : !is_unseen_library(input)) continue;
    follows_unseen = true;
    EACH (part, parts) part->has_later_rival = part->is_member;
  }
  return parts;
}

static int by_name(const void *left, const void *right) {
  return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static size_t count_in(Words sorted, const char *name) {
  const char **at = sorted.count
                        ? (const char **)bsearch((const void *)&name, (const void *)sorted.items,
                                                 sorted.count, sizeof name, by_name)
                        : NULL;
  if (!at) return 0;
  return 1 + ((at > sorted.items && equal(at[-1], name)) || (at[1] && equal(at[1], name)));
}

static void sort(Words words) {
  if (words.count) qsort((void *)words.items, words.count, sizeof *words.items, by_name);
}

/* The linker may prefer another definition to that of an archive's member. */
static void drop_doubtful_providers(Parts parts) {
  Words all = {0};
  EACH (part, parts)
    words_extend(&all, part->object.definitions.items, part->object.definitions.count);
  sort(all);
  EACH (part, parts)
    EACH (name, part->object.definitions)
      part->is_provider &= !part->is_member || count_in(all, *name) == 1;
}

/* An object may have been changed since it was compiled, or joined with others. */
static bool can_replace(const char *path, Object old) {
  Objects made = objects_in(path, SECTION, &(bool){false});
  if (!made.count) return false;
  sort(made.items[0].definitions);
  EACH (name, old.definitions)
    if (!count_in(made.items[0].definitions, *name) &&
        !strstr(*name, "_needs_pragma_kpar_function"))
      return false;
  return true;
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
static int complete(const Request *link, Part *part, Parts parts) {
  Request request = read_request(part->command);
  request.root = link->root;
  request.headers = link->headers;
  const Argument *source = last_with(request.arguments, ROLE_INPUT);
  if (!source) return 0;
  Job job = {&request, *source, .stop = "-c",
             .output = temporary(format("%s.o", stem_of(source->word)))};
  EACH (other, parts)
    if (other != part && other->is_provider &&
        !(other->has_later_rival && other->input < part->input) &&
        equal(code_options(other->command), code_options(part->command)))
      words_push(&job.imports, other->flat.path);
  if (!job.imports.count) return 0;
  int status = translate(&job, part->flat, &(bool){false});
  if (!status && can_replace(job.output, part->object)) part->replacement = job.output;
  return has_directive(part->flat.text) ? status : 0;
}

/* A copy of the archive, with the new members in the places of the old. */
static int replace_archive(const Argument *archive, Parts parts, Arguments arguments) {
  Words command = {0};
  const char *path = archive->word, *copy = temporary(base_name(path));
  WORDS_ADD(&command, "ar", "qcs", copy);
  EACH (part, parts) {
    if (part->input != archive) continue;
    const char *member = part->replacement ? part->replacement : temporary("member.o");
    if (!part->replacement) write_file(member, part->object.bytes);
    words_push(&command, member);
  }
  for (Argument *each = arguments.items; each < arguments.items + arguments.count; each++)
    if (each->role == ROLE_INPUT && equal(each->word, path)) each->word = copy;
  return run(command, (Plumbing){0});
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
  bool calls_out = false;
  name_archives_by_path(arguments);
  for (size_t i = 0; i < arguments.count; i++)
    calls_out |= arguments.items[i].role == ROLE_INPUT &&
                 !strstr(base_name(arguments.items[i].word), ".so") &&
                 mentions(arguments.items[i].word, CALLS_OUT);
  if (!calls_out || may_redirect_calls(arguments)) return 0;
  Parts parts = read_parts(arguments);
  drop_doubtful_providers(parts);
  int status = 0;
  EACH (part, parts)
    if (part->calls_out) status |= complete(request, part, parts);
  const Argument *replaced = NULL;
  EACH (part, parts) {
    if (!part->replacement || part->input == replaced) continue;
    replaced = part->input;
    if (part->is_member)
      status |= replace_archive(part->input, parts, arguments);
    else
      part->input->word = part->replacement;
  }
  return status;
}
