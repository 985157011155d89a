/* kparcc's own options: their meanings, their help, and what to say when one is mistyped. */
#include "options.h"

#include "files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NVCC_ARCHITECTURE "-arch="

/* sm_90, sm_90a, sm_100f */
static bool is_architecture(const char *name) {
  if (!starts_with(name, "sm_")) return false;
  size_t digits = strspn(name + 3, "0123456789");
  const char *rest = name + 3 + digits;
  return (digits == 2 || digits == 3) && (!*rest || equal(rest, "a") || equal(rest, "f"));
}

static void read_architectures(Request *request, const char *list) {
  Words names = split_at(list, ',');
  if (!names.count) words_push(&names, list);
  for (size_t i = 0; i < names.count; i++) {
    const char *name = names.items[i];
    if (!is_architecture(name))
      fail(
          "--kpar-cuda takes architectures such as sm_80,sm_90, not '%s'; without a list, the code "
          "runs on any GPU",
          name);
    names.items[i] += strlen("sm_");
    if (strtol(names.items[i], NULL, 10) < OLDEST_ARCHITECTURE)
      fail("kpar needs a GPU of sm_%d or later, not %s; without --kpar-cuda, kernels run on the "
           "host",
           OLDEST_ARCHITECTURE, name);
  }
  request->architectures = names;
}

static void read_emit(Request *request, const char *value) {
  if (!equal(value, "host") && !equal(value, "cuda"))
    fail("--kpar-emit takes 'host' or 'cuda', not '%s'", value);
  request->emit = equal(value, "host") ? EMIT_HOST : EMIT_CUDA;
}

static void read_cc(Request *request, const char *value) { request->cc = value; }

static void read_keep(Request *request, const char *value) { request->keep = value; }

static void read_dump(Request *request, const char *value) { request->dump = value; }

static void read_nvcc_flag(Request *request, const char *value) {
  words_push(&request->nvcc_flags, value);
}

#define FLAG(member) offsetof(Request, member)

/* An option sets a flag, or reads a value, or both; then the value may be left out. */
static const struct Option {
  const char *name, *value, *help;
  size_t flag; /* 0: none */
  void (*read)(Request *request, const char *value);
} options[] = {
    {"--kpar-cuda", "[=sm_80,sm_90]", "also generate device code; by default for any GPU",
     FLAG(cuda), read_architectures},
    {"--kpar-openmp", "", "make kernels of OpenMP loops; implies -fopenmp", FLAG(openmp), NULL},
    {"--kpar-openacc", "", "make kernels of OpenACC loops", FLAG(openacc), NULL},
    {"--kpar-whole-program", "", "let kernels call any function of the other files",
     FLAG(whole_program), NULL},
    {"--kpar-cc", "=PROGRAM", "the host compiler, GCC or Clang; by default cc", 0, read_cc},
    {"--kpar-emit", "=host|cuda", "print the generated source and stop", 0, read_emit},
    {"--kpar-keep", "=DIR", "keep the generated files", 0, read_keep},
    {"--kpar-explain", "", "describe each kernel", FLAG(explain), NULL},
    {"--kpar-dump", "=PASS", "print the translator's IR after that pass", 0, read_dump},
    {"--kpar-check", "", "check view bounds, and run as under KPAR_CHECK=1", FLAG(check), NULL},
    {"--kpar-nvcc-flag", "=FLAG", "pass a flag to the device compiler", 0, read_nvcc_flag},
    {"--kpar-verbose", "", "print each command that kparcc runs", FLAG(verbose), NULL},
    {"--kpar-version", "", "print kpar's version", FLAG(version), NULL},
    {"--kpar-help", "", "print this text", FLAG(help), NULL},
};

/* The built program takes these, and they look like kparcc's. */
static const struct {
  const char *name, *variable;
} runtime_options[] = {
    {"--kpar-backend", "KPAR_BACKEND"},
    {"--kpar-device", "KPAR_DEVICE"},
    {"--kpar-print-mib", "KPAR_PRINT_MIB"},
    {"--kpar-profile", "KPAR_PROFILE"},
    {"--kpar-tools-args", "KPAR_TOOLS_ARGS"},
    {"--kpar-tools-libs", "KPAR_TOOLS_LIBS"},
    {"--kpar-tune", "KPAR_TUNE"},
};

void print_help(void) {
  puts("Usage: kparcc [kpar options] [compiler] arguments of cc...\n\n"
       "Does what cc would do, and translates the C files that hold #pragma kpar.\n");
  for (const struct Option *option = options; option < options + COUNT(options); option++)
    printf("  %-26s %s\n", format("%s%s", option->name, option->value), option->help);
  puts("\nEnvironment: KPAR_FLAGS (more of these options), KPAR_CC (the host compiler),\n"
       "KPAR_NVCC (the device compiler).");
}

/* Whether changing, adding or dropping at most `edits` characters makes one text the other. */
static bool is_within(const char *a, const char *b, int edits) {
  while (*a && *a == *b) a++, b++;
  if (!*a && !*b) return true;
  if (!edits--) return false;
  return (*a && is_within(a + 1, b, edits)) || (*b && is_within(a, b + 1, edits)) ||
         (*a && *b && is_within(a + 1, b + 1, edits));
}

static _Noreturn void refuse_unknown(const char *word, const char *name) {
  if (starts_with(word, NVCC_ARCHITECTURE))
    fail("%s is an option of nvcc; write --kpar-cuda=%s", word, word + strlen(NVCC_ARCHITECTURE));
  for (size_t i = 0; i < COUNT(runtime_options); i++)
    if (equal(name, runtime_options[i].name))
      fail("%s is not for compiling; set %s when you run the program", name,
           runtime_options[i].variable);
  for (int edits = 1; edits <= 2; edits++)
    for (size_t i = 0; i < COUNT(options); i++)
      if (is_within(name, options[i].name, edits))
        fail("unknown option '%s'; did you mean '%s'?", name, options[i].name);
  fail("unknown option '%s'; --kpar-help lists kpar's options", word);
}

/* As in --kpar-cuda sm_90, which would end in a linker's search for a file of that name. */
static void refuse_detached_architectures(const char *next) {
  Words names = split_at(next, ',');
  if (names.count && is_architecture(names.items[0]) && !is_regular_file(next))
    fail("join the architectures to the option: --kpar-cuda=%s", next);
}

bool is_own_option(const char *word) {
  return starts_with(word, "--kpar") || starts_with(word, "-kpar") ||
         starts_with(word, NVCC_ARCHITECTURE "sm_");
}

void read_own_option(Request *request, const char *word, const char *next) {
  const char *equals = strchrnul(word, '=');
  const char *name = format("%.*s", (int)(equals - word), word);
  const struct Option *option = options;
  while (!equal(option->name, name))
    if (++option == options + COUNT(options)) refuse_unknown(word, name);

  if (*equals && !option->read) fail("%s takes no value", name);
  if (*equals ? !equals[1] : !option->flag)
    fail("%s needs a value, joined to it: %s%s", name, name, option->value);
  words_push(&request->own_options, word);
  if (option->flag) *(bool *)((char *)request + option->flag) = true;
  if (*equals)
    option->read(request, equals + 1);
  else if (option->read == read_architectures)
    refuse_detached_architectures(next);
}
