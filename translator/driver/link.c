/* Links, with kpar's runtime and OpenMP if the inputs call the runtime, and otherwise as cc does.
 *
 * --as-needed cannot decide this: the runtime defines malloc, so nearly every program needs it. */
#include "link.h"

#include "files.h"
#include "host.h"
#include "symbols.h"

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

/* A -x stays only with the input that it is for, since an object may now stand where its source
 * did.
 */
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
  if (!switched_on(arguments, ROLE_OPENMP)) words_push(&command, "-fopenmp");
  return run_host(request, command, (Plumbing){.diagnostics = diagnostics});
}

static int link_static(const Request *request, Arguments arguments) {
  Text diagnostics = {0};
  int status = link_plain(request, arguments, &diagnostics);
  if (status && text_find(diagnostics, "kpar"))
    fail("kpar's runtime is a shared library, so a program that uses it cannot be linked with %s",
         last_with(arguments, ROLE_STATIC)->word);
  show_diagnostics(diagnostics);
  return status;
}

int link_program(const Request *request, Arguments arguments) {
  RuntimeUse use = last_with(arguments, ROLE_PARTIAL_LINK) ? USE_NONE : use_by_inputs(arguments);
  if (use == USE_NONE) return link_plain(request, arguments, NULL);
  if (last_with(arguments, ROLE_STATIC)) return link_static(request, arguments);

  const Argument *option = last_with(arguments, ROLE_OUTPUT);
  const char *output = option ? option->value : "a.out";
  Text diagnostics = {0};
  int status = link_with_runtime(request, arguments, &diagnostics);
  /* The linker may have left out every member of an archive that calls the runtime. */
  if (!status && use == USE_POSSIBLE && is_regular_file(output) && !runtime_use(output))
    return link_plain(request, arguments, NULL);
  show_diagnostics(diagnostics);
  return status;
}
