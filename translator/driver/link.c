/* Links, with kpar's runtime and OpenMP if the inputs call the runtime, and otherwise as cc does.
 *
 * --as-needed cannot decide this: the runtime defines malloc, so nearly every program needs it. */
#include "link.h"

#include "classify.h"
#include "files.h"
#include "host.h"
#include "symbols.h"

#include <string.h>

typedef struct {
  Words files, libraries, folders;
  bool names_runtime; /* -lkpar */
} Inputs;

static void note_argument(Inputs *inputs, const Argument *argument) {
  if (argument->role == ROLE_INPUT) words_push(&inputs->files, argument->word);
  if (argument->role == ROLE_LIBRARY_FOLDER) words_push(&inputs->folders, argument->value);
  if (argument->role == ROLE_LIBRARY) {
    words_push(&inputs->libraries, argument->value);
    inputs->names_runtime |= equal(argument->value, "kpar");
  }
}

static Inputs gather_inputs(Arguments arguments) {
  Inputs inputs = {0};
  Words for_linker = {0};
  for (size_t i = 0; i < arguments.count; i++) {
    const Argument *argument = &arguments.items[i];
    note_argument(&inputs, argument);
    if (argument->role == ROLE_LINKER_WORD) words_push(&for_linker, argument->value);
    if (argument->role == ROLE_LINKER_LIST) {
      Words list = split_at(argument->value, ',');
      words_extend(&for_linker, list.items, list.count);
    }
  }
  /* The linker spells files, -l and -L as the compiler does. */
  Arguments hidden = classify(for_linker);
  for (size_t i = 0; i < hidden.count; i++)
    if (hidden.items[i].role != ROLE_INPUT || !i || !ends_with(hidden.items[i - 1].word, "soname"))
      note_argument(&inputs, &hidden.items[i]);

  Words more = split_at(environment("LIBRARY_PATH"), ':');
  words_extend(&inputs.folders, more.items, more.count);
  WORDS_ADD(&inputs.folders, format("/usr/lib/%s", KPAR_MULTIARCH), "/usr/lib64", "/usr/lib",
            "/usr/local/lib64", "/usr/local/lib");
  return inputs;
}

static RuntimeUse larger(RuntimeUse a, RuntimeUse b) { return a > b ? a : b; }

static RuntimeUse use_by_library(const char *name, Words folders) {
  for (size_t i = 0; i < folders.count; i++) {
    const char *folder = folders.items[i];
    const char *path =
        name[0] == ':' ? format("%s/%s", folder, name + 1) : format("%s/lib%s.so", folder, name);
    if (!is_regular_file(path)) path = format("%s/lib%s.a", folder, name);
    if (is_regular_file(path)) return runtime_use(path);
  }
  return USE_NONE;
}

static RuntimeUse use_by_inputs(Arguments arguments) {
  Inputs inputs = gather_inputs(arguments);
  RuntimeUse use = inputs.names_runtime ? USE_CERTAIN : USE_NONE;
  for (size_t i = 0; i < inputs.files.count; i++)
    use = larger(use, runtime_use(inputs.files.items[i]));
  for (size_t i = 0; i < inputs.libraries.count; i++)
    use = larger(use, use_by_library(inputs.libraries.items[i], inputs.folders));
  return use;
}

/* A -x stays only with the input that it is for: an object may now stand where its source did. */
static void add_user_arguments(Words *command, Arguments arguments) {
  for (size_t i = 0; i < arguments.count; i++) {
    const Argument *argument = &arguments.items[i];
    if (argument->language)
      WORDS_ADD(command, "-x", argument->language, argument->word, "-x", "none");
    else if (argument->role != ROLE_LANGUAGE)
      add_argument(command, argument);
  }
}

static int link_plain(const Request *request, Arguments arguments, Text *diagnostics) {
  Words command = {0};
  add_user_arguments(&command, arguments);
  return run_host(request, command, (Plumbing){.diagnostics = diagnostics});
}

/* The runtime comes first, ahead of any allocator, and stays even if only a shared library calls
 * it: it sees heap blocks only as a direct dependency of the program. */
static int link_with_runtime(const Request *request, Arguments arguments, Text *diagnostics) {
  const char *folder = format("%s/lib", request->root);
  Words command = {0};
  WORDS_ADD(&command, "-Wl,--push-state,--no-as-needed", format("%s/libkpar.so", folder),
            "-Wl,--pop-state");
  add_user_arguments(&command, arguments);
  words_push(&command, format("-L%s", folder));
  if (!equal(folder, "/usr/lib")) WORDS_ADD(&command, "-Xlinker", "-rpath", "-Xlinker", folder);
  add_openmp(&command, arguments);
  return run_host(request, command, (Plumbing){.diagnostics = diagnostics});
}

static int link_static(const Request *request, Arguments arguments) {
  Text diagnostics = {0};
  int status = link_plain(request, arguments, &diagnostics);
  if (status && (text_find(diagnostics, "kpar_") || text_find(diagnostics, "-lkpar")))
    fail("kpar's runtime is a shared library, so a program that uses it cannot be linked with %s; "
         "leave that out, and put -Wl,-Bstatic and -Wl,-Bdynamic round the libraries that must be "
         "static",
         last_with(arguments, ROLE_STATIC)->word);
  show_diagnostics(diagnostics);
  return status;
}

/* A kernel that calls NAME of another file refers to NAME_needs_pragma_kpar_function. */
static void explain_unmarked_functions(Text diagnostics) {
  static const char mark[] = "_needs_pragma_kpar_function";
  Text explained = {0};
  for (const char *end = text_find(diagnostics, mark); end; end = strstr(end + 1, mark)) {
    const char *start = end;
    while (start > diagnostics.data && is_name_character(start[-1])) start--;
    const char *name = format("'%.*s'", (int)(end - start), start);
    if (text_find(explained, name)) continue;
    text_add(&explained, name);
    report("note",
           "a GPU kernel calls %s, of another file; put '#pragma kpar function' before its "
           "definition, and compile that file with --kpar-cuda",
           name);
  }
}

static void explain_failure(Text diagnostics) {
  explain_unmarked_functions(diagnostics);
  if (text_find(diagnostics, "-lomp"))
    report("note", "host kernels need Clang's OpenMP library; install it (libomp-dev on Debian), "
                   "or build with --kpar-cc=gcc");
  if (text_find(diagnostics, "__kmpc_"))
    report("note", "an input was compiled by Clang, and calls its OpenMP library; link with "
                   "--kpar-cc=clang too");
}

int link_program(const Request *request, Arguments arguments) {
  RuntimeUse use = last_with(arguments, ROLE_PARTIAL_LINK) ? USE_NONE : use_by_inputs(arguments);
  if (use == USE_NONE) return link_plain(request, arguments, NULL);
  if (last_with(arguments, ROLE_STATIC)) return link_static(request, arguments);

  const char *output = last_value(arguments, ROLE_OUTPUT, "a.out");
  Text diagnostics = {0};
  int status = link_with_runtime(request, arguments, &diagnostics);
  /* The linker may have left out every member of an archive that calls the runtime. */
  if (!status && use == USE_POSSIBLE && is_regular_file(output) && !runtime_use(output))
    return link_plain(request, arguments, NULL);
  show_diagnostics(diagnostics);
  if (status) explain_failure(diagnostics);
  return status;
}
