/* Finds and loads a Kokkos Tools library. */
#include "tools/library.h"

#include "error.h"
#include "settings.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(sizeof(kpar_tool_settings) == 256, "Kokkos's ToolSettings");
_Static_assert(sizeof(kpar_tool_programming_interface) == 256, "Kokkos's ToolProgrammingInterface");
_Static_assert(sizeof(kpar_variable_info) == 224, "Kokkos's VariableInfo");
_Static_assert(sizeof(kpar_value) == 80, "Kokkos's VariableValue");

#define SYMBOL(name) {"kokkosp_" #name, offsetof(kpar_callbacks, name)}
static const struct {
  const char *name;
  size_t offset;
} symbols[] = {
    SYMBOL(init_library),
    SYMBOL(request_tool_settings),
    SYMBOL(provide_tool_programming_interface),
    SYMBOL(parse_args),
    SYMBOL(print_help),
    SYMBOL(declare_metadata),
    SYMBOL(finalize_library),
    SYMBOL(begin_parallel_for),
    SYMBOL(end_parallel_for),
    SYMBOL(begin_parallel_reduce),
    SYMBOL(end_parallel_reduce),
    SYMBOL(begin_parallel_scan),
    SYMBOL(end_parallel_scan),
    SYMBOL(begin_fence),
    SYMBOL(end_fence),
    SYMBOL(push_profile_region),
    SYMBOL(pop_profile_region),
    SYMBOL(profile_event),
    SYMBOL(create_profile_section),
    SYMBOL(start_profile_section),
    SYMBOL(stop_profile_section),
    SYMBOL(destroy_profile_section),
    SYMBOL(allocate_data),
    SYMBOL(deallocate_data),
    SYMBOL(begin_deep_copy),
    SYMBOL(end_deep_copy),
    SYMBOL(dual_view_sync),
    SYMBOL(dual_view_modify),
    SYMBOL(declare_input_type),
    SYMBOL(declare_output_type),
    SYMBOL(begin_context),
    SYMBOL(request_values),
    SYMBOL(declare_optimization_goal),
    SYMBOL(end_context),
};
enum { SYMBOL_COUNT = sizeof symbols / sizeof *symbols };
_Static_assert(SYMBOL_COUNT == sizeof(kpar_callbacks) / sizeof(void *), "one for each callback");

static const char *libraries_of_environment(void) {
  const char *own = kpar_setting("KPAR_TOOLS_LIBS");
  if (own) return own;
  const char *current = kpar_setting("KOKKOS_TOOLS_LIBS");
  const char *deprecated = kpar_setting("KOKKOS_PROFILE_LIBRARY");
  if (current && deprecated && strcmp(current, deprecated) != 0)
    kpar_fail(
        "KOKKOS_TOOLS_LIBS and KOKKOS_PROFILE_LIBRARY name different tools; unset the second");
  return current ? current : deprecated;
}

static void add_argument(struct kpar_tool_options *options, const char *word, size_t length) {
  KPAR_APPEND(options->arguments) = memcpy(kpar_zeroed(length + 1), word, length);
  KPAR_RESERVE(options->arguments, options->arguments.count + 1);
  options->arguments.items[options->arguments.count] = NULL;
}

static void add_words(struct kpar_tool_options *options, const char *text, const char *end) {
  while ((text += strspn(text, " \t")) < end) {
    size_t length = strcspn(text, " \t");
    if (length > (size_t)(end - text)) length = (size_t)(end - text);
    add_argument(options, text, length);
    text += length;
  }
}

/* As in Kokkos, the flag's words follow the program's name, and the variable's stand alone. */
static void make_arguments(struct kpar_tool_options *options, const char *flag) {
  const char *words = kpar_setting("KPAR_TOOLS_ARGS");
  if (!words) words = kpar_setting("KOKKOS_TOOLS_ARGS");
  if (words && !flag) add_words(options, words, strchr(words, '\0'));
  if (options->arguments.count == 0)
    add_argument(options, options->executable, strlen(options->executable));
  if (!flag) return;
  size_t length = strlen(flag);
  bool quoted = length >= 2 && (*flag == '"' || *flag == '\'') && flag[length - 1] == *flag;
  add_words(options, flag + quoted, flag + length - quoted);
}

static const char *after(const char *text, const char *prefix) {
  size_t length = strlen(prefix);
  return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

static void take_flag(struct kpar_tool_options *options, const char *flag, const char **arguments) {
  const char *libraries = after(flag, "libs=");
  if (!libraries) libraries = after(flag, "library=");
  if (libraries)
    options->libraries = libraries;
  else if (after(flag, "args="))
    *arguments = after(flag, "args=");
  else if (strcmp(flag, "help") == 0)
    options->help = true;
  else
    kpar_fail("unknown argument --kokkos-tools-%s; there are --kokkos-tools-libs=FILE, "
              "--kokkos-tools-args=WORDS and --kokkos-tools-help",
              flag);
}

struct kpar_tool_options kpar_tool_options_take(int *argc, char **argv) {
  struct kpar_tool_options options = {.executable = program_invocation_name};
  const char *arguments = NULL;
  if (argc && argv && *argc > 0) {
    options.executable = argv[0];
    int kept = 1;
    for (int i = 1; i < *argc; i++) {
      const char *flag = after(argv[i], "--kokkos-tools-");
      if (flag)
        take_flag(&options, flag, &arguments);
      else
        argv[kept++] = argv[i];
    }
    if (kept < *argc) argv[kept] = NULL;
    *argc = kept;
  }
  if (!options.libraries) options.libraries = libraries_of_environment();
  make_arguments(&options, arguments);
  return options;
}

/* The sampler of Kokkos Tools takes the interface by pointer, and other tools by value. A struct
 * this large is passed in memory, so a call with both suits either. */
static void (*library_takes_interface)(uint32_t, kpar_tool_programming_interface *,
                                       kpar_tool_programming_interface);

static void provide_interface(uint32_t count, kpar_tool_programming_interface calls) {
  static kpar_tool_programming_interface kept;
  kept = calls;
  library_takes_interface(count, &kept, kept);
}

static bool find_symbols(void *library, kpar_callbacks *callbacks) {
  bool any = false;
  for (size_t i = 0; i < SYMBOL_COUNT; i++) {
    void *address = dlsym(library, symbols[i].name);
    memcpy((char *)callbacks + symbols[i].offset, (void *)&address, sizeof address);
    if (address) any = true;
  }
  if (callbacks->provide_tool_programming_interface) {
    memcpy((void *)&library_takes_interface, (void *)&callbacks->provide_tool_programming_interface,
           sizeof library_takes_interface);
    callbacks->provide_tool_programming_interface = provide_interface;
  }
  return any;
}

void kpar_library_connect(struct kpar_client *client, const char *libraries) {
  if (!libraries || !*libraries) return;
  if (*libraries == ';')
    kpar_fail("the list of tool libraries \"%s\" starts with no name", libraries);
  char *first = kpar_duplicate(libraries);
  char *separator = strchr(first, ';');
  if (separator) {
    /* That is where a chaining tool looks for its successor. */
    setenv("KOKKOS_TOOLS_LIBS", first, 1);
    *separator = '\0';
  }
  void *library = dlopen(first, RTLD_NOW | RTLD_GLOBAL);
  if (!library) kpar_fail("cannot load the tool library %s: %s", first, dlerror());
  if (!find_symbols(library, &client->on))
    kpar_fail("%s is no tool library: it defines no kokkosp_ function", first);
  free(first);
}
