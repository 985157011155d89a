/* What the command line and the environment say of tool libraries. */
#include "tools/options.h"

#include "core/settings.h"
#include "support/error.h"
#include "support/text.h"

#include <errno.h>
#include <string.h>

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

static void take_flag(struct kpar_tool_options *options, const char *flag, const char **arguments) {
  const char *libraries = kpar_text_after(flag, "libs=");
  if (!libraries) libraries = kpar_text_after(flag, "library=");
  if (libraries)
    options->libraries = libraries;
  else if (kpar_text_after(flag, "args="))
    *arguments = kpar_text_after(flag, "args=");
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
  if (argc && argv && *argc > 0) options.executable = argv[0];
  for (const char *flag; (flag = kpar_argument_take(argc, argv, "--kokkos-tools-"));)
    take_flag(&options, flag, &arguments);
  if (!options.libraries) options.libraries = libraries_of_environment();
  make_arguments(&options, arguments);
  return options;
}
