/* Links, with kpar's runtime and OpenMP if the inputs call the runtime, and otherwise as cc does.
 *
 * --as-needed cannot decide this: the runtime defines malloc, so nearly every program needs it. */
#include "link.h"

#include "../../include/kpar/allocator.h"
#include "classify.h"
#include "files.h"
#include "host.h"
#include "symbols.h"
#include "temporary.h"

#include <stdio.h>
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

static RuntimeUse stronger(RuntimeUse a, RuntimeUse b) { return a > b ? a : b; }

Words find_library(const char *name, Words folders) {
  Words found = {0};
  for (size_t i = 0; i < folders.count && !found.count; i++) {
    const char *folder = folders.items[i];
    const char *paths[] = {name[0] == ':' ? format("%s/%s", folder, name + 1)
                                          : format("%s/lib%s.so", folder, name),
                           format("%s/lib%s.a", folder, name)};
    for (size_t j = 0; j < COUNT(paths); j++)
      if (is_regular_file(paths[j])) words_push(&found, paths[j]);
  }
  return found;
}

static RuntimeUse use_by_inputs(const Inputs *inputs) {
  RuntimeUse use = inputs->names_runtime ? USE_CERTAIN : USE_NONE;
  for (size_t i = 0; i < inputs->files.count; i++)
    use = stronger(use, runtime_use(inputs->files.items[i]));
  for (size_t i = 0; i < inputs->libraries.count; i++) {
    Words paths = find_library(inputs->libraries.items[i], inputs->folders);
    if (paths.count) use = stronger(use, runtime_use(paths.items[0]));
  }
  return use;
}

/* The inputs that define malloc. */
typedef struct {
  Words shared;
  bool separate, mingled;
} Allocators;

static bool is_runtime(const char *path) { return equal(base_name(path), "libkpar.so"); }

static Allocators find_allocators(const Inputs *inputs) {
  Words paths = {0};
  words_extend(&paths, inputs->files.items, inputs->files.count);
  for (size_t i = 0; i < inputs->libraries.count; i++) {
    if (equal(inputs->libraries.items[i], "c")) continue;
    Words found = find_library(inputs->libraries.items[i], inputs->folders);
    words_extend(&paths, found.items, found.count);
  }
  Allocators allocators = {0};
  for (size_t i = 0; i < paths.count; i++) {
    Allocator kind = is_runtime(paths.items[i]) ? ALLOCATOR_NONE : allocator_in(paths.items[i]);
    if (kind == ALLOCATOR_SHARED) words_push(&allocators.shared, paths.items[i]);
    allocators.separate |= kind == ALLOCATOR_SEPARATE;
    allocators.mingled |= kind == ALLOCATOR_MINGLED;
  }
  return allocators;
}

static bool is_runtime_file(const Argument *argument) {
  return argument->role == ROLE_INPUT && is_runtime(argument->word);
}

static bool names_runtime(const Argument *argument) {
  return is_runtime_file(argument) ||
         (argument->role == ROLE_LIBRARY && equal(argument->value, "kpar"));
}

/* A -x stays only with the input that it is for: an object may now stand where its source did. */
static void add_user_arguments(Words *command, Arguments arguments, bool but_runtime) {
  for (size_t i = 0; i < arguments.count; i++) {
    const Argument *argument = &arguments.items[i];
    if (but_runtime && names_runtime(argument)) continue;
    if (argument->language)
      WORDS_ADD(command, "-x", argument->language, argument->word, "-x", "none");
    else if (argument->role != ROLE_LANGUAGE)
      add_argument(command, argument);
  }
}

static int link_plain(const Request *request, Arguments arguments, Text *diagnostics) {
  Words command = {0};
  add_user_arguments(&command, arguments, false);
  return run_host(request, command, (Plumbing){.diagnostics = diagnostics});
}

typedef struct {
  const Request *request;
  Arguments arguments;
  const char *output;
  Text diagnostics; /* of the latest attempt */
} Link;

/* They stay even if only a shared library calls the runtime: it sees heap blocks only as a direct
 * dependency of the program. runtime/CMakeLists.txt tells why the linker gets a copy. */
static Words runtime_and(const Request *request, Words libraries) {
  Words words = {0};
  WORDS_ADD(&words, "-Wl,--push-state,--no-as-needed",
            format("%s/libexec/kpar/libkpar.so", request->root));
  words_extend(&words, libraries.items, libraries.count);
  words_push(&words, "-Wl,--pop-state");
  return words;
}

/* A build system that names the runtime's file also sees to the program's search path. */
static int link_between(Link *link, Words before, Words after) {
  const char *folder = format("%s/lib", link->request->root);
  Words command = {0};
  words_extend(&command, before.items, before.count);
  add_user_arguments(&command, link->arguments, true);
  words_extend(&command, after.items, after.count);
  words_push(&command, format("-L%s", folder));
  if (!equal(folder, "/usr/lib") && !count_where(link->arguments, is_runtime_file))
    WORDS_ADD(&command, "-Xlinker", "-rpath", "-Xlinker", folder);
  add_openmp(&command, link->arguments);
  link->diagnostics = (Text){0};
  return run_host(link->request, command, (Plumbing){.diagnostics = &link->diagnostics});
}

static bool tells_linker(Arguments arguments, const char *option) {
  for (size_t i = 0; i < arguments.count; i++) {
    const Argument *argument = &arguments.items[i];
    bool passed_on = argument->role == ROLE_LINKER_LIST || argument->role == ROLE_LINKER_WORD;
    if (passed_on && strstr(argument->value, option)) return true;
  }
  return false;
}

/* LLD exports a wrapped function whatever its visibility, unless a version script forbids it. */
static const char *hiding_option(Words functions) {
  Text script = {0};
  const char *path = temporary("allocator.map");
  text_add(&script, "{ local:");
  for (size_t i = 0; i < functions.count; i++) text_add(&script, " %s;", functions.items[i]);
  text_add(&script, " };\n");
  write_file(path, script);
  return format("--version-script=%s", path);
}

/* See kpar/allocator.h. */
static int link_wrapping(Link *link, Words functions) {
  Text definition = {0};
  Words compile = {0}, before = {0};
  const char *object = temporary("allocator.o");
  text_add(&definition, "-DKPAR_WRAPPED=");
  for (size_t i = 0; i < functions.count; i++) {
    text_add(&definition, "WRAP(%s) ", functions.items[i]);
    words_push(&before, format("-Wl,--wrap=%s", functions.items[i]));
  }
  WORDS_ADD(&compile, "-c", "-w", "-O2", "-fPIC", definition.data, "-o", object, "-x", "c",
            format("%s/kpar/allocator.h", link->request->headers));
  int status = run_host(link->request, compile, (Plumbing){0});
  words_push(&before, object);
  if (!tells_linker(link->arguments, "version-script"))
    WORDS_ADD(&before, "-Xlinker", hiding_option(functions));
  return status ? status : link_between(link, before, runtime_and(link->request, (Words){0}));
}

/* The runtime defines malloc, and must come before any shared allocator to learn its blocks. But
 * there it would keep the linker from taking an allocator out of an archive. So if an input may
 * put one into the program, a first link with the runtime last shows whether it does. */
static int link_with_runtime(Link *link, Allocators allocators) {
#define NAME(result, name, parameters, arguments) #name,
  Words functions = {0}, none = {0};
  WORDS_ADD(&functions, KPAR_ALLOCATOR_FUNCTIONS(NAME));
  if (allocators.separate || allocators.mingled) {
    int status = link_between(link, none, runtime_and(link->request, none));
    Words own = status ? none : defined_by(link->output, functions);
    bool can_wrap = !allocators.mingled && !has_word(link->arguments, "-shared") &&
                    !tells_linker(link->arguments, "-wrap");
    if (status || own.count) return own.count && can_wrap ? link_wrapping(link, own) : status;
  }
  return link_between(link, runtime_and(link->request, allocators.shared), none);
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
    text_add(&explained, "%s", name);
    report("note",
           "a GPU kernel calls %s, of another file; put '#pragma kpar function' before its "
           "definition, and compile that file with --kpar-cuda; or build all with "
           "--kpar-whole-program",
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

/* A kernel's copies of erand48 and its kind leave this mark; see rewrite/library_bodies.c. */
static void check_generators(const char *program) {
  if (!is_regular_file(program) || !mentions(program, "kpar: default multiplier") ||
      !mentions(program, "lcong48"))
    return;
  remove(program);
  fail("the program calls 'lcong48', which a GPU's 'erand48', 'nrand48' and 'jrand48' would not "
       "heed; add on(host) to the kernels that call those, or build their files without "
       "--kpar-cuda");
}

int link_program(const Request *request, Arguments arguments) {
  Inputs inputs = gather_inputs(arguments);
  RuntimeUse use = last_with(arguments, ROLE_PARTIAL_LINK) ? USE_NONE : use_by_inputs(&inputs);
  if (use == USE_NONE) return link_plain(request, arguments, NULL);
  if (last_with(arguments, ROLE_STATIC)) return link_static(request, arguments);

  Link link = {request, arguments, last_value(arguments, ROLE_OUTPUT, "a.out"), {0}};
  int status = link_with_runtime(&link, find_allocators(&inputs));
  /* The linker may have left out every member of an archive that calls the runtime. */
  if (!status && use == USE_POSSIBLE && is_regular_file(link.output) && !runtime_use(link.output))
    return link_plain(request, arguments, NULL);
  show_diagnostics(link.diagnostics);
  if (status)
    explain_failure(link.diagnostics);
  else
    check_generators(link.output);
  return status;
}
